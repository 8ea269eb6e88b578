package source

import (
	"cmp"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/utils/ptr"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

// ingressClassAnnotation is what spec.ingressClassName replaced.
const ingressClassAnnotation = "kubernetes.io/ingress.class"

func ingressClass(ing *networkingv1.Ingress) string {
	return cmp.Or(ptr.Deref(ing.Spec.IngressClassName, ""), ing.Annotations[ingressClassAnnotation])
}

func ingress(b *builder, ing *networkingv1.Ingress) {
	if !among(b.options.IngressClasses, ingressClass(ing)) {
		return
	}
	var hosts []string
	parts := b.reading.selection.IngressHosts
	if among(parts, v1alpha1.IngressHostsRules) {
		for _, rule := range ing.Spec.Rules {
			hosts = append(hosts, rule.Host)
		}
	}
	if among(parts, v1alpha1.IngressHostsTLS) {
		for _, tls := range ing.Spec.TLS {
			hosts = append(hosts, tls.Hosts...)
		}
	}
	names, _ := b.hosts(v1alpha1.AnnotationIngressHostnameSource, hosts)
	b.requestAll(b.withTemplated(ing, names), b.annotations.targetsOr(ingressAddresses(ing)))
}

func ingressAsInput(_ *Options, obj Object) any { return ingressAddresses(obj.(*networkingv1.Ingress)) }

func stripIngress(ing *networkingv1.Ingress) {
	if checksEndpoints(ing) {
		return
	}
	ing.Spec.DefaultBackend = nil
	for i := range ing.Spec.Rules {
		ing.Spec.Rules[i].HTTP = nil
	}
}
