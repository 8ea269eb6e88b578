package source

import (
	"cmp"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/utils/ptr"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

// ingressClassAnnotation is what spec.ingressClassName replaced.
const ingressClassAnnotation = "kubernetes.io/ingress.class"

func ingress(b *builder, ing *networkingv1.Ingress) {
	class := cmp.Or(ptr.Deref(ing.Spec.IngressClassName, ""), ing.Annotations[ingressClassAnnotation])
	if !among(b.options.IngressClasses, class) {
		return
	}
	var hosts []string
	for _, rule := range ing.Spec.Rules {
		hosts = append(hosts, rule.Host)
	}
	for _, tls := range ing.Spec.TLS {
		hosts = append(hosts, tls.Hosts...)
	}
	names, _ := b.hosts(v1alpha1.AnnotationIngressHostnameSource, hosts)
	if len(names) == 0 {
		names = b.templated(ing)
	}

	var own []string
	for _, address := range ing.Status.LoadBalancer.Ingress {
		own = append(own, address.IP, address.Hostname)
	}
	b.requestAll(names, b.annotations.targetsOr(own))
}

func stripIngress(ing *networkingv1.Ingress) {
	ing.Spec.DefaultBackend = nil
	for i := range ing.Spec.Rules {
		ing.Spec.Rules[i].HTTP = nil
	}
}
