package source

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// checksEndpoints reports whether an object's backends will be read, and so must not be stripped.
func checksEndpoints(obj metav1.Object) bool {
	return strings.EqualFold(annotations{obj.GetAnnotations()}.value(v1alpha1.AnnotationHealth), string(claim.CheckEndpoints))
}

// checkEndpoints notes, for an object with that check, which targets of its names are not ready.
func (b *builder) checkEndpoints(obj Object) {
	if b.Steering == nil || b.Steering.Check != claim.CheckEndpoints {
		return
	}
	known := map[record.Object]bool{}
	ready := func(service record.Object) bool {
		if _, ok := known[service]; !ok {
			known[service] = b.hasReadyEndpoint(service)
		}
		return known[service]
	}
	for i := range b.Requests {
		r := &b.Requests[i]
		if r.Origin == claim.Derived || len(r.Sets) == 0 {
			continue
		}
		backends, why := backendsOf(obj, r.Name)
		if len(backends) > 0 && !slices.ContainsFunc(backends, ready) {
			r.Unready = &claim.Unready{All: why}
			continue
		}
		var unready []string
		for _, set := range r.Sets {
			for _, target := range set.Targets {
				if why != ownServiceUnready && set.Type.DirectsTraffic() && b.countTargets(1) {
					if services := b.servicesAt(target); len(services) > 0 && !slices.ContainsFunc(services, ready) {
						unready = append(unready, target.Value)
					}
				}
			}
		}
		if len(unready) > 0 {
			r.Unready = &claim.Unready{Targets: record.NewList(unready...)}
		}
	}
}

const (
	ownServiceUnready = "the Service has no ready endpoint"
	backendsUnready   = "none of the Services that the name is routed to has a ready endpoint"
)

// backendsOf returns the Services that serve one of an object's names, and what to say if none is
// ready. It returns none if something that cannot be judged serves the name too.
func backendsOf(obj Object, name record.Name) (services []record.Object, why string) {
	local := func(name string) record.Object {
		return record.Object{Kind: KindService, Namespace: obj.GetNamespace(), Name: name}
	}
	switch o := obj.(type) {
	case *corev1.Service:
		return []record.Object{local(o.Name)}, ownServiceUnready
	case *v1alpha1.DNSName:
		if ref := o.Spec.ServiceRef; ref != nil {
			return []record.Object{local(ref.Name)}, ownServiceUnready
		}
	case *networkingv1.Ingress:
		for _, backend := range ingressBackends(o, name) {
			if backend.Service == nil {
				return nil, ""
			}
			services = append(services, local(backend.Service.Name))
		}
	case *Route:
		services = o.backends()
	}
	return services, backendsUnready
}

// ingressBackends returns those of the rules for a name. With no such rule, as for a name from an
// annotation, it returns all.
func ingressBackends(ing *networkingv1.Ingress, name record.Name) []networkingv1.IngressBackend {
	var own, all []networkingv1.IngressBackend
	for _, rule := range ing.Spec.Rules {
		if rule.HTTP == nil && ing.Spec.DefaultBackend != nil && record.ProviderName(rule.Host) == name {
			own = append(own, *ing.Spec.DefaultBackend)
		}
		for _, path := range ptr.Deref(rule.HTTP, networkingv1.HTTPIngressRuleValue{}).Paths {
			if all = append(all, path.Backend); record.ProviderName(rule.Host) == name {
				own = append(own, path.Backend)
			}
		}
	}
	if ing.Spec.DefaultBackend != nil {
		all = append(all, *ing.Spec.DefaultBackend)
	}
	return firstOf(own, all)
}

// routeRules has only the backends of a route's rules. Rules that cannot be read have none.
type routeRules []routeRule

type routeRule struct {
	BackendRefs []struct {
		Group     string `json:"group"`
		Kind      string `json:"kind"`
		Namespace string `json:"namespace"`
		Name      string `json:"name"`
		Weight    *int64 `json:"weight"`
	} `json:"backendRefs"`
}

func (r *routeRules) UnmarshalJSON(data []byte) error {
	var rules []routeRule
	if json.Unmarshal(data, &rules) == nil {
		*r = rules
	}
	return nil
}

func stripRoute(r *Route) {
	if !checksEndpoints(r) {
		r.Spec.Rules = nil
	}
}

// backends returns the Services that get a route's traffic. One in another namespace is looked at only
// if a Gateway has resolved the reference, which takes that namespace's consent.
func (r *Route) backends() (services []record.Object) {
	resolved := slices.ContainsFunc(r.Status.Parents, func(p RouteParent) bool {
		c := meta.FindStatusCondition(p.Conditions, "ResolvedRefs")
		return c != nil && c.Status == metav1.ConditionTrue && c.ObservedGeneration >= r.Generation
	})
	for _, rule := range r.Spec.Rules {
		for _, ref := range rule.BackendRefs {
			service := record.Object{Kind: record.Kind(cmp.Or(ref.Kind, string(KindService))), Namespace: cmp.Or(ref.Namespace, r.Namespace), Name: ref.Name}
			switch {
			case ptr.Deref(ref.Weight, 1) == 0:
			case ref.Group != "" || service.Kind != KindService || service.Namespace != r.Namespace && !resolved:
				return nil
			default:
				services = append(services, service)
			}
		}
	}
	return services
}

// hasReadyEndpoint is true for an ExternalName Service, which has nothing to judge it by.
func (b *builder) hasReadyEndpoint(id record.Object) bool {
	svc := read[*corev1.Service](b, KindService, id.Namespace, id.Name)
	return svc != nil && (svc.Spec.Type == corev1.ServiceTypeExternalName || b.anyEndpointReady(id))
}
