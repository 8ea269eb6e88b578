package source

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// The parts of a Gateway or a ListenerSet are groups of its listeners. A route reads those that could serve its names.

// audience is the routes of one kind, either in the parent's namespace or outside it. Its methods return the keys of parts.
type audience struct {
	kind    record.Kind
	outside bool
}

func (a audience) all() string {
	if a.outside {
		return string(a.kind) + "/outside"
	}
	return string(a.kind)
}

func (a audience) named(section string) string   { return a.all() + "/section/" + section }
func (a audience) withHost(host string) string   { return a.all() + "/host/" + host }
func (a audience) below(name record.Name) string { return a.all() + "/below/" + string(name) }

// hostKey is how a listener's host name is written in keys.
func hostKey(hostname record.Name) string { return cmp.Or(string(hostname), "*") }

// hostsCovering returns the hosts that serve a name: itself, the wildcards above it, and "*".
func hostsCovering(name record.Name) []string {
	hosts := []string{string(name), "*"}
	for above := name.Parent(); above != ""; above = above.Parent() {
		hosts = append(hosts, "*."+string(above))
	}
	return hosts
}

// audiences returns those that may have a route which the listener takes.
func (l listenerSpec) audiences() (found []audience) {
	for kind := range protocols {
		if !l.takes(kind) {
			continue
		}
		switch l.AllowedRoutes.Namespaces.From {
		case "", "Same":
			found = append(found, audience{kind: kind})
		case "All", "Selector":
			found = append(found, audience{kind: kind}, audience{kind: kind, outside: true})
		}
	}
	return found
}

func listenerParts(listeners []listenerSpec) map[string][]listenerSpec {
	parts := map[string][]listenerSpec{}
	for _, l := range listeners {
		hostname := record.StoredName(l.Hostname)
		for _, a := range l.audiences() {
			keys := []string{a.all(), a.named(l.Name), a.withHost(hostKey(hostname))}
			for above := hostname.Parent(); above != ""; above = above.Parent() {
				keys = append(keys, a.below(above))
			}
			for _, key := range keys {
				parts[key] = append(parts[key], l)
			}
		}
	}
	return parts
}

func changedListeners(before, after []listenerSpec) []string {
	if reflect.DeepEqual(before, after) {
		return nil // Most edits are of the status.
	}
	return changedKeys(listenerParts(before), listenerParts(after))
}

// allowedListenersPart is the one further part of a Gateway, which only the routes of its ListenerSets read.
const allowedListenersPart = "allowedListeners"

func changedGatewayParts(before, after Object) []string {
	was, is := &before.(*gatewayObject).Spec, &after.(*gatewayObject).Spec
	keys := changedListeners(was.Listeners, is.Listeners)
	if !reflect.DeepEqual(was.AllowedListeners, is.AllowedListeners) {
		keys = append(keys, allowedListenersPart)
	}
	return keys
}

func changedListenerSetParts(before, after Object) []string {
	return changedListeners(before.(*listenerSet).usableListeners(), after.(*listenerSet).usableListeners())
}

// readsListeners records, for each of a route's parents, the section that the route names, or else the given parts.
func (b *builder) readsListeners(r *Route, parts func(audience) []string) {
	for _, ref := range r.Spec.ParentRefs {
		id := parentID(ref, r.Namespace)
		switch a := (audience{kind: b.Object.Kind, outside: id.Namespace != r.Namespace}); {
		case !b.attachesTo(id) || r.rejectedBy(ref):
		case ref.SectionName != "":
			b.readsPart(id, a.named(ref.SectionName))
		default:
			for _, key := range parts(a) {
				b.readsPart(id, key)
			}
		}
	}
}

func everyListener(a audience) []string { return []string{a.all()} }

// listenersFor returns the parts with the listeners that could serve one of the names.
func listenersFor(names []record.Name) func(audience) []string {
	if len(names) > maxPartsRead {
		return everyListener
	}
	return func(a audience) (keys []string) {
		for _, name := range names {
			for _, host := range hostsCovering(name) {
				keys = append(keys, a.withHost(host))
			}
			if name.IsWildcard() {
				keys = append(keys, a.below(name.Parent()))
			}
		}
		return keys
	}
}

// listenersLike returns the part with the listeners that have the same host name as one.
func listenersLike(l listener) func(audience) []string {
	return func(a audience) []string { return []string{a.withHost(hostKey(l.hostname))} }
}

// rejectedBy reports whether a parent has turned the route down for every listener that it has, or may get.
func (r *Route) rejectedBy(ref ParentRef) bool {
	return r.acceptance(ref, listenerSpec{}) == rejected && !slices.ContainsFunc(r.Status.Parents, func(p RouteParent) bool {
		return parentID(p.ParentRef, r.Namespace) == parentID(ref, r.Namespace) && acceptanceIn(p.Conditions, r.Generation) == accepted
	})
}
