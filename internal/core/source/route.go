package source

import (
	"fmt"
	"slices"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// maxMatches bounds the product of a route's names and the listeners that it is attached to.
const maxMatches = 100_000

// protocols are those of the listeners that a route of each kind can attach to.
var protocols = map[record.Kind][]string{
	KindHTTPRoute: {"HTTP", "HTTPS"},
	KindGRPCRoute: {"HTTP", "HTTPS"},
	KindTLSRoute:  {"TLS"},
	KindTCPRoute:  {"TCP", "TLS"},
	KindUDPRoute:  {"UDP"},
}

func anyRoute(b *builder, r *Route) {
	listeners, concerned := b.attach(r)
	if !concerned {
		return
	}
	names, inherits := b.routeNames(r, listeners)
	// Any listener can give a route a name to inherit, its first attachment, or too much to match.
	readsAll := inherits || len(listeners) == 0 || len(names)*len(listeners) > maxMatches/2
	if readsAll {
		b.readsListeners(r, everyListener)
	}
	if len(listeners) == 0 {
		b.requestUnroutable(names, v1alpha1.CauseNoAddress, "waits for a Gateway to accept the route; see its parentRefs and status.parents")
		return
	}

	if len(names)*len(listeners) > maxMatches {
		b.keepRecords(v1alpha1.CauseTooLarge, "the route has %d names to match with %d listeners; give its parentRefs a sectionName, or split it", len(names), len(listeners))
		return
	}

	// Several raw names can narrow to one name, and several listeners can serve it.
	var served, unserved []rawName
	var valid []record.Name
	parents, through := map[string][]int{}, map[int]listener{}
	for _, raw := range names {
		name, err := record.ParseName(raw.text)
		if err != nil {
			b.request(raw)
			continue
		}
		valid = append(valid, name)
		before := len(served)
		for _, l := range listeners {
			if narrower, ok := intersect(l.hostname, name); ok {
				raw.text = string(narrower)
				served, parents[raw.text], through[l.parent] = append(served, raw), append(parents[raw.text], l.parent), l
			}
		}
		if len(served) == before && !raw.optional {
			unserved = append(unserved, raw)
		}
	}
	if !readsAll {
		b.readsListeners(r, listenersFor(valid))
	}
	if !readsAll && len(served) == 0 {
		// The route's verdict changes when its last listener goes. Reading any one of them is enough to hear of that.
		b.readsListeners(r, listenersLike(listeners[0]))
	}
	for _, l := range through {
		if l.gateway != nil {
			b.follow(l.gateway)
		}
	}
	// Names that have the same parents have the same targets, which are parsed once.
	parsed := map[string]targets{}
	for _, raw := range served {
		request := b.request(raw)
		if request == nil {
			continue
		}
		from := slices.Compact(slices.Sorted(slices.Values(parents[raw.text])))
		key := fmt.Sprint(from)
		to, known := parsed[key]
		if !known {
			var items []string
			for _, parent := range from {
				items = append(items, through[parent].targets...)
			}
			if !b.countTargets(len(items)) {
				return
			}
			to = parseTargets(items)
			to.noTargetReason = "no Gateway that has accepted the route has one; see its parentRefs and status.parents"
			to.undecided = !slices.ContainsFunc(from, func(parent int) bool { return through[parent].accepted })
			to = b.inZone(to)
			parsed[key] = to
		}
		b.setTargets(request, to)
	}
	b.requestUnroutable(unserved, v1alpha1.CauseNoListener, "was skipped: it matches the hostname of no listener that the route is attached to; change the name, or add a listener for it")
}

// routeNames returns what a route asks for, before its listeners narrow that down.
// Inherits says that it takes their host names too.
func (b *builder) routeNames(r *Route, listeners []listener) (_ []rawName, inherits bool) {
	hosts := r.Spec.Hostnames
	if b.Object.Kind == KindTCPRoute || b.Object.Kind == KindUDPRoute {
		hosts = nil // These kinds have no such field.
	}
	names, limited := b.hosts(v1alpha1.AnnotationGatewayHostnameSource, hosts)
	if names = b.withTemplated(r, names); len(hosts) > 0 || limited {
		return names, false
	}
	// A route with names of its own is not failed for a wildcard that it inherits.
	optional := slices.ContainsFunc(names, func(raw rawName) bool { return !raw.optional })
	for _, l := range listeners {
		if l.hostname != "" {
			names = append(names, rawName{text: string(l.hostname), origin: claim.Implied, optional: optional})
		}
	}
	return names, true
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

// routeCondition has no place for an entry until a Gateway has answered for the route as it is now.
// Tools such as Argo CD take any entry of the present generation for that answer.
func routeCondition(obj Object) ConditionSlot {
	route := obj.(*Route)
	slot := ConditionSlot{Type: v1alpha1.ConditionDNSRecordReady}
	answered := slices.ContainsFunc(route.Status.Parents, func(p RouteParent) bool { return p.answers(route.Generation) })
	if i := route.OwnEntry(); i >= 0 {
		slot.Conditions, slot.OwnEntry = route.Status.Parents[i].Conditions, true
		slot.Unwanted = len(route.Status.Parents) == 1
	}
	slot.Closed = !slot.Unwanted && (!answered || !slot.OwnEntry && len(route.Status.Parents) >= maxParents)
	return slot
}

// OwnEntry returns the index of Zonesmith's entry in status.parents, or -1.
func (r *Route) OwnEntry() int {
	return slices.IndexFunc(r.Status.Parents, func(p RouteParent) bool { return p.ControllerName == v1alpha1.RouteController })
}
