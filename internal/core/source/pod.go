package source

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

func pod(d *draft, p *corev1.Pod) {
	if p.Status.Phase == corev1.PodSucceeded || p.Status.Phase == corev1.PodFailed {
		// Its address may be another Pod's by now.
		return
	}
	outside, inside := d.annotated(v1alpha1.AnnotationHostname), d.annotated(v1alpha1.AnnotationInternalHostname)
	if len(outside)+len(inside) == 0 {
		inside = d.templated(p)
	}

	if len(outside) > 0 {
		var own []string
		var zone string
		if n := read[*corev1.Node](d, KindNode, "", p.Spec.NodeName); n != nil {
			own, zone = publicAddresses(n, true), zoneOf(n)
		}
		d.point(outside, d.targetsIn(zone, own))
	}
	own := []string{p.Status.PodIP}
	for _, ip := range p.Status.PodIPs {
		own = append(own, ip.IP)
	}
	// Kubernetes copies the Node's label to a Pod that it binds.
	d.point(inside, d.targetsIn(AvailabilityZone(p.Labels), own))
}
