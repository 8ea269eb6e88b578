package source

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/claim"
	"github.com/zonesmith/zonesmith/internal/record"
)

// KindService is the kind of a Service's claim.
const KindService record.Kind = "Service"

// Service returns the claim of a Service. Only those of type LoadBalancer get names.
func Service(svc *corev1.Service, options Options) claim.Claim {
	d, ok := begin(KindService, svc, options)
	if options.SkipGatewayServices && ownedByGateway(svc) {
		return d.Claim
	}
	if ok && svc.Spec.Type == corev1.ServiceTypeLoadBalancer {
		var addresses []string
		for _, ingress := range svc.Status.LoadBalancer.Ingress {
			addresses = append(addresses, ingress.IP, ingress.Hostname)
		}
		d.askByAnnotation(v1alpha1.AnnotationHostname, d.annotations.targetsOr(addresses))
	}
	return d.Claim
}
