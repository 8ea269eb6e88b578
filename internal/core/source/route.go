package source

import (
	"maps"
	"slices"

	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Route is what the five kinds of route have in common.
type Route struct {
	Object
	// Parents is status.parents.
	Parents []gatewayv1.RouteParentStatus

	refs      []gatewayv1.ParentReference
	hostnames []gatewayv1.Hostname
	// protocols are those of the listeners that it can attach to.
	protocols []gatewayv1.ProtocolType
}

var (
	httpProtocols = []gatewayv1.ProtocolType{gatewayv1.HTTPProtocolType, gatewayv1.HTTPSProtocolType}
	tlsProtocols  = []gatewayv1.ProtocolType{gatewayv1.TLSProtocolType}
	tcpProtocols  = []gatewayv1.ProtocolType{gatewayv1.TCPProtocolType, gatewayv1.TLSProtocolType}
	udpProtocols  = []gatewayv1.ProtocolType{gatewayv1.UDPProtocolType}
)

// AsRoute reports false for an object of any other kind.
func AsRoute(obj Object) (Route, bool) {
	switch r := obj.(type) {
	case *gatewayv1.HTTPRoute:
		return Route{r, r.Status.Parents, r.Spec.ParentRefs, r.Spec.Hostnames, httpProtocols}, true
	case *gatewayv1.GRPCRoute:
		return Route{r, r.Status.Parents, r.Spec.ParentRefs, r.Spec.Hostnames, httpProtocols}, true
	case *gatewayv1.TLSRoute:
		return Route{r, r.Status.Parents, r.Spec.ParentRefs, r.Spec.Hostnames, tlsProtocols}, true
	case *gatewayv1.TCPRoute:
		return Route{r, r.Status.Parents, r.Spec.ParentRefs, nil, tcpProtocols}, true
	case *gatewayv1.UDPRoute:
		return Route{r, r.Status.Parents, r.Spec.ParentRefs, nil, udpProtocols}, true
	}
	return Route{}, false
}

// onlyRouteStatusDiffers reports whether a route changed only in its status. A Gateway's
// controller can reject all its routes at once, so such a change does not explain a deletion.
func onlyRouteStatusDiffers(before, after Object) bool {
	_, isRoute := AsRoute(after)
	return isRoute && before.GetUID() == after.GetUID() && before.GetGeneration() == after.GetGeneration() &&
		maps.Equal(before.GetAnnotations(), after.GetAnnotations()) && maps.Equal(before.GetLabels(), after.GetLabels())
}

func anyRoute[T Object](b *builder, obj T) {
	r, _ := AsRoute(obj)
	listeners, concerned := b.attach(r)
	if !concerned {
		return
	}
	names := b.routeNames(r, listeners)
	if len(listeners) == 0 {
		b.requestUnroutable(names, v1alpha1.CauseNoAddress, "waits for a Gateway to accept the route; see its parentRefs and status.parents")
		return
	}

	// Several raw names can narrow to one name, and several listeners can serve it.
	var served, unserved []rawName
	items := map[string][]string{}
	for _, raw := range names {
		name, err := record.ParseName(raw.text)
		if err != nil {
			b.request(raw)
			continue
		}
		before := len(served)
		for _, l := range listeners {
			if narrower, ok := intersect(l.hostname, name); ok {
				raw.text = string(narrower)
				served, items[raw.text] = append(served, raw), append(items[raw.text], l.targets...)
			}
		}
		if len(served) == before && !raw.optional {
			unserved = append(unserved, raw)
		}
	}
	for _, raw := range served {
		if request := b.request(raw); request != nil {
			to := parseTargets(items[raw.text])
			to.noTargetReason = "no Gateway that has accepted the route has one; see its parentRefs and status.parents"
			b.setTargets(request, to)
		}
	}
	b.requestUnroutable(unserved, v1alpha1.CauseNoListener, "was skipped: it matches the hostname of no listener that the route is attached to")
}

// routeNames returns what a route asks for, before its listeners narrow that down.
func (b *builder) routeNames(r Route, listeners []listener) []rawName {
	var hosts []string
	for _, host := range r.hostnames {
		hosts = append(hosts, string(host))
	}
	names, limited := b.hosts(v1alpha1.AnnotationGatewayHostnameSource, hosts)
	if len(hosts) > 0 {
		return names
	}
	if len(names) == 0 {
		names = b.templated(r)
	}
	if limited {
		return names
	}
	// A route with names of its own is not failed for a wildcard that it inherits.
	optional := slices.ContainsFunc(names, func(raw rawName) bool { return !raw.optional })
	for _, l := range listeners {
		if l.hostname != "" {
			names = append(names, rawName{text: string(l.hostname), origin: claim.Implied, optional: optional})
		}
	}
	return names
}

// intersect returns the narrower of a listener's name and a route's, if one covers
// the other. A wildcard covers every depth below it, and not the name that it stands on.
func intersect(listener, route record.Name) (record.Name, bool) {
	covers := func(wide, narrow record.Name) bool {
		return wide == narrow || wide.IsWildcard() && narrow.Parent().Within(wide.Parent())
	}
	if listener == "" || covers(listener, route) {
		return route, true
	}
	return listener, covers(route, listener)
}

// maxParents is the Gateway API's limit on a route's status.parents.
const maxParents = 32

func routeCondition(obj Object) ConditionSlot {
	route, _ := AsRoute(obj)
	if i := route.OwnEntry(); i >= 0 {
		return ConditionSlot{Type: v1alpha1.ConditionDNSRecordReady, Conditions: route.Parents[i].Conditions, OwnEntry: true}
	}
	return ConditionSlot{Type: v1alpha1.ConditionDNSRecordReady, Full: len(route.Parents) >= maxParents}
}

// OwnEntry returns the index of Zonesmith's entry in Parents, or -1.
func (r Route) OwnEntry() int {
	return slices.IndexFunc(r.Parents, func(p gatewayv1.RouteParentStatus) bool { return p.ControllerName == v1alpha1.RouteController })
}
