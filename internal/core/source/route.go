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

// onlyRouteStatusDiffers tells the word of a Gateway's controller, which can turn
// on all its routes at once, from an edit of one.
func onlyRouteStatusDiffers(before, after Object) bool {
	_, isRoute := AsRoute(after)
	return isRoute && before.GetUID() == after.GetUID() && before.GetGeneration() == after.GetGeneration() &&
		maps.Equal(before.GetAnnotations(), after.GetAnnotations()) && maps.Equal(before.GetLabels(), after.GetLabels())
}

func anyRoute[T Object](d *draft, obj T) {
	r, _ := AsRoute(obj)
	listeners, concerned := d.attach(r)
	if !concerned {
		return
	}
	names := d.routeNames(r, listeners)
	if len(listeners) == 0 {
		d.void(names, v1alpha1.CauseNoAddress, "waits for a Gateway to accept the route; see its parentRefs and status.parents")
		return
	}

	// Several wishes can narrow to one name, and several listeners can serve it.
	var served, unserved []wish
	items := map[string][]string{}
	for _, w := range names {
		name, err := record.ParseName(w.text)
		if err != nil {
			d.request(w)
			continue
		}
		before := len(served)
		for _, l := range listeners {
			if narrower, ok := intersect(l.hostname, name); ok {
				w.text = string(narrower)
				served, items[w.text] = append(served, w), append(items[w.text], l.targets...)
			}
		}
		if len(served) == before && !w.optional {
			unserved = append(unserved, w)
		}
	}
	for _, w := range served {
		if request := d.request(w); request != nil {
			to := parseTargets(items[w.text])
			to.lack = "no Gateway that has accepted the route has one; see its parentRefs and status.parents"
			d.aim(request, to)
		}
	}
	d.void(unserved, v1alpha1.CauseNoListener, "was skipped: it matches the hostname of no listener that the route is attached to")
}

// routeNames returns what a route asks for, before its listeners narrow that down.
func (d *draft) routeNames(r Route, listeners []listener) []wish {
	var hosts []string
	for _, host := range r.hostnames {
		hosts = append(hosts, string(host))
	}
	names, limited := d.hosts(v1alpha1.AnnotationGatewayHostnameSource, hosts)
	if len(hosts) > 0 {
		return names
	}
	if len(names) == 0 {
		names = d.templated(r)
	}
	if limited {
		return names
	}
	// A route with names of its own is not failed for a wildcard that it inherits.
	optional := slices.ContainsFunc(names, func(w wish) bool { return !w.optional })
	for _, l := range listeners {
		if l.hostname != "" {
			names = append(names, wish{text: string(l.hostname), origin: claim.Implied, optional: optional})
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
