package source

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// This file has the addresses that Services and Ingresses lend to objects of other kinds.

// serviceAddresses returns where a Service is reached from outside the cluster.
func serviceAddresses(svc *corev1.Service) []string {
	return firstOf(svc.Spec.ExternalIPs, balancerAddresses(svc))
}

func balancerAddresses(svc *corev1.Service) (items []string) {
	for _, ingress := range svc.Status.LoadBalancer.Ingress {
		items = append(items, ingress.IP, ingress.Hostname)
	}
	return items
}

func ingressAddresses(ing *networkingv1.Ingress) (items []string) {
	for _, address := range ing.Status.LoadBalancer.Ingress {
		items = append(items, address.IP, address.Hostname)
	}
	return items
}

// addressesOf returns those of a Service or an Ingress in any namespace.
func (b *builder) addressesOf(id record.Object) []string {
	if id.Kind == KindIngress {
		if ing := read[*networkingv1.Ingress](b, id.Kind, id.Namespace, id.Name); ing != nil {
			b.follow(ing)
			return ingressAddresses(ing)
		}
	} else if svc := read[*corev1.Service](b, id.Kind, id.Namespace, id.Name); svc != nil {
		return b.borrowAddresses(svc)
	}
	return nil
}

// parseReference reads NAMESPACE/NAME, or the NAME of an object in the namespace home.
func parseReference(kind record.Kind, text, home string) record.Object {
	namespace, name, qualified := strings.Cut(strings.TrimSpace(text), "/")
	if !qualified {
		namespace, name = home, namespace
	} else if namespace == "." {
		namespace = home
	}
	return record.Object{Kind: kind, Namespace: namespace, Name: name}
}
