package source

import (
	"slices"

	networkingv1 "k8s.io/api/networking/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

// SeemsToAsk reports whether a reader of the object would expect it to get a name, whatever
// the options are. An object that opts out does not.
func SeemsToAsk(obj Object) bool {
	a := annotations{obj.GetAnnotations()}
	if a.optsOut() || obj.GetDeletionTimestamp() != nil {
		return false
	}
	for _, key := range []string{v1alpha1.AnnotationHostname, v1alpha1.AnnotationInternalHostname} {
		if _, prefix := a.lookup(key); prefix != "" {
			return true
		}
	}
	switch o := obj.(type) {
	case *Route:
		return len(o.Spec.Hostnames) > 0
	case *networkingv1.Ingress:
		return slices.ContainsFunc(o.Spec.Rules, func(rule networkingv1.IngressRule) bool { return rule.Host != "" }) ||
			slices.ContainsFunc(o.Spec.TLS, func(tls networkingv1.IngressTLS) bool { return len(tls.Hosts) > 0 })
	case *virtualService:
		return slices.ContainsFunc(o.Spec.Gateways, func(gateway string) bool { return gateway != "mesh" }) &&
			slices.ContainsFunc(o.Spec.Hosts, func(host string) bool { return host != "*" })
	case *v1alpha1.DNSName:
		return true
	case *DNSEndpoint:
		var spec struct {
			Endpoints []ignored `json:"endpoints"`
		}
		return decodeLeniently(o.Spec, "spec", &spec) != nil || len(spec.Endpoints) > 0
	}
	return false
}

// DivertedBy returns the annotation by which an object leaves names to another controller, or
// takes them only from its spec or only from its annotation. It returns "" if there is none.
func DivertedBy(obj Object) string {
	a := annotations{obj.GetAnnotations()}
	keys := []string{v1alpha1.AnnotationIngressHostnameSource, v1alpha1.AnnotationGatewayHostnameSource}
	if a.skipped() {
		keys = []string{v1alpha1.AnnotationController}
	}
	for _, key := range keys {
		if _, prefix := a.lookup(key); prefix != "" {
			return respell(key, prefix)
		}
	}
	return ""
}
