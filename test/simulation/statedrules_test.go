package simulation

import (
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// statedRule is a rule of the manual by which a set may go, although its holder asks for it and
// the zone's rules allow it.
type statedRule string

const (
	underForeignDelegation statedRule = "lies under someone else's delegation"
	underOwnDelegation     statedRule = "lies under its namespace's delegation"
	baseIsForeign          statedRule = "is an underscore name whose base is someone else's"
	leftPool               statedRule = "cannot stay in a pool of clusters"
)

// surroundings are what the stated rules depend on.
type surroundings struct {
	world
	owner string
	zone  contents
	rules *rules
	spec  func(record.Object) spec
}

// against returns the rule, if there is one, by which an object's records of a type must leave a name.
func (s surroundings) against(object record.Object, name record.Name, typ record.Type) statedRule {
	for above := name; len(above) > len(s.rules.domainOf(name)); above = above.Parent() {
		if rule := s.delegationAt(above, object, name, typ); rule != "" {
			return rule
		}
	}
	if s.cannotPool(object, name, typ) {
		return leftPool
	}
	stranger := func(h holding) bool { return h.owner != s.owner || h.holder.Namespace != object.Namespace }
	otherClusters := func(h holding) bool { return h.owner != s.owner }
	givenAway := slices.ContainsFunc([]record.Type{record.A, record.AAAA, record.CNAME}, func(t record.Type) bool {
		// The marker counts even if its record has gone.
		to, given := s.zone[baseName].adopterOf(record.Set{Type: t})
		return given && stranger(to)
	}) || slices.ContainsFunc(s.zone[baseName].sets, func(set record.Set) bool {
		to, given := s.zone[baseName].adopterOf(set)
		return set.Name == baseName && given && stranger(to)
	})
	if name == challenge && (givenAway || s.zone[baseName].foreignAddress() || s.zone[baseName].heldBy(stranger) || s.zone[baseName].hasShare(otherClusters)) {
		return baseIsForeign
	}
	// A mail name too belongs to the namespace of its base name, unless ExternalDNS made it.
	if name == mailKey && !s.takeOver && (givenAway || s.zone[baseName].heldBy(func(h holding) bool { return h.owner == s.owner && stranger(h) })) {
		return baseIsForeign
	}
	return ""
}

// cannotPool reports whether another cluster has a share at a name that an object cannot stand beside.
func (s surroundings) cannotPool(object record.Object, name record.Name, typ record.Type) bool {
	asked := s.spec(object)
	return asked.asks(name) && s.zone[name].hasShare(func(h holding) bool {
		return h.owner != s.owner && (h.holder.Namespace != object.Namespace || !asked.shared && slotOf(h.typ) == slotOf(typ))
	})
}

// delegationAt looks for a delegation at or above a name. Someone else's takes the name itself too.
// The namespace's own takes only what is below it, and spares its glue.
func (s surroundings) delegationAt(above record.Name, object record.Object, name record.Name, typ record.Type) statedRule {
	isNS := func(t target) bool { return t.typ == record.NS }
	there := s.zone[above]
	if slices.ContainsFunc(there.unmarked, isNS) || there.heldBy(func(h holding) bool { return h.typ == record.NS && h.owner != s.owner }) {
		return underForeignDelegation
	}
	if above == name {
		return ""
	}
	isGlueOf := func(ns target) bool { return ns.value == name.FQDN() && (typ == record.A || typ == record.AAAA) }
	if stored, found := there.of(s.owner, record.NS); found && (stored.holder.Namespace != object.Namespace || !slices.ContainsFunc(stored.targets, isGlueOf)) {
		return underOwnDelegation
	}
	for _, other := range objects {
		if other.Namespace != object.Namespace && !s.merge {
			continue
		}
		asked := s.spec(other)
		if ns, found := asked.item(record.NS); found && asked.asks(above) && s.rules.allow(other.Namespace, above, ns.target) && !isGlueOf(ns.target) {
			return underOwnDelegation
		}
	}
	return ""
}

// truth returns a name's surroundings as they are.
func (h *history) truth(c *cluster, name record.Name) surroundings {
	zone := h.serverOf(c.rules.domainOf(name)).contents()
	return surroundings{h.world, c.ownerID, zone, &c.rules, func(o record.Object) spec { return c.objects[o] }}
}

// surroundings returns a name's surroundings as the leader of a cluster knew them.
func (v *view) surroundings(c *cluster, w world, name record.Name) surroundings {
	return surroundings{w, c.ownerID, v.lastRead(v.rules.domainOf(name)), &v.rules, v.specOrNone}
}
