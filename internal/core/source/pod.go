package source

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

func pod(b *builder, p *corev1.Pod) {
	if p.Status.Phase == corev1.PodSucceeded || p.Status.Phase == corev1.PodFailed {
		// Its address may be another Pod's by now.
		return
	}
	outside, inside := b.annotated(v1alpha1.AnnotationHostname), b.annotated(v1alpha1.AnnotationInternalHostname)
	inside = append(inside, b.templated(p, len(outside)+len(inside) > 0)...)
	b.OwnAddresses = len(outside)+len(inside) > 0 && len(b.annotations.override()) == 0

	if len(outside) > 0 {
		var own []string
		var zone string
		if n := read[*corev1.Node](b, KindNode, "", p.Spec.NodeName); n != nil {
			own, zone = publicAddresses(n, true), zoneOf(n)
		}
		b.requestAll(outside, b.targetsIn(zone, own))
	}
	own := []string{p.Status.PodIP}
	for _, ip := range p.Status.PodIPs {
		own = append(own, ip.IP)
	}
	// Kubernetes copies the Node's label to a Pod that it binds.
	b.requestAll(inside, b.targetsIn(AvailabilityZone(p.Labels), own))
}

func stripPod(p *corev1.Pod) {
	p.Spec = corev1.PodSpec{NodeName: p.Spec.NodeName, Hostname: p.Spec.Hostname, HostNetwork: p.Spec.HostNetwork}
	p.Status = corev1.PodStatus{Phase: p.Status.Phase, PodIP: p.Status.PodIP, PodIPs: p.Status.PodIPs}
}

func podAsInput(_ *Options, obj Object) any {
	p := obj.(*corev1.Pod)
	return []any{p.Spec.Hostname, annotations{p.Annotations}.override()}
}
