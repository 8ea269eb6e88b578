package ledger

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// entry is one name in one zone. Entries form a tree below the zone's apex.
type entry struct {
	name     record.Name
	zone     *zone
	parent   *entry
	children sets.Set[*entry]
	// base is the name that an underscore name belongs to, and underscoreNames is the way
	// back. The apex is nobody's base: a grant decides there.
	base            *entry
	underscoreNames sets.Set[*entry]

	// observed is what the backend holds, ours or not. In observedParts, each cluster's share
	// of a set is a set of its own.
	observed, observedParts []record.Set
	// slots are in the order of compareGroups.
	slots []*slot
	// firstHolder is the binding whose namespace has the name, or nil if no slot is held.
	firstHolder *binding
	// charged is the quota that the name counts against.
	charged *quota
	// reservation is set for a while after the name is freed.
	reservation *reservation
	deadline    time.Time

	// desired are the sets that were last composed for the backend, and untouched the observed
	// ones to leave alone. pendingWrite is set until the backend has accepted them.
	desired, untouched []record.Set
	pendingWrite       *Write
	// trigger is what has led to the write that is pending or refused, and else nil.
	trigger *claim.Trigger
	// refusals is nil unless the backend has turned a write down.
	refusals *refusals
	// counted is the entry's part of its zone's usage.
	counted countedSets

	// dirtyBindings are those for the next review to look at, unless it is to look at all.
	// unconfirmed are the holding ones whose sets the backend may not have yet.
	dirtyBindings, unconfirmed []*binding
	// shown is what the name's dependents saw of it at the last review.
	shown shown
	// crowd is nil unless several bindings or names can depend on the entry.
	crowd *crowd

	// movedIn says that the holders came from another zone, and that the backend does not name them yet.
	movedIn bool
	// outdated asks for a write even if desired and untouched stay the same.
	outdated bool
	// queued says that the entry is in Ledger.toReview, and allDirty that all its bindings are dirty.
	queued, allDirty bool
	// presence is what a lookup of a name at or below the entry sees of it.
	presence presence
}

// entry returns the entry of a name in the zone, making it if need be.
func (z *zone) entry(name record.Name) *entry {
	e := z.entries[name]
	if e != nil {
		return e
	}
	e = &entry{name: name, zone: z}
	z.entries[name] = e
	if name == z.Domain {
		return e
	}
	e.parent = z.entry(name.Parent())
	insert(&e.parent.children, e)
	if base := name.Base(z.Domain); base != name && base != z.Domain {
		e.base = z.entry(base)
		insert(&e.base.underscoreNames, e)
		e.base.needCrowd()
	}
	return e
}

// insert makes the set on first use, since most entries never need one.
func insert(set *sets.Set[*entry], e *entry) {
	if *set == nil {
		*set = sets.New[*entry]()
	}
	set.Insert(e)
}

func byName(entries sets.Set[*entry]) []*entry {
	return slices.SortedFunc(maps.Keys(entries), func(a, b *entry) int { return cmp.Compare(a.name, b.name) })
}

// prune removes the entry's unused slots. If nothing is left to know, it removes the entry,
// and then those of its ancestors that were there only for it.
func (l *Ledger) prune(e *entry) {
	e.slots = slices.DeleteFunc(e.slots, func(s *slot) bool {
		if s.unused() {
			l.incomplete.Delete(s)
		}
		return s.unused()
	})
	for ; e.parent != nil && e.zone.entries[e.name] == e; e = e.parent {
		if len(e.slots)+len(e.observed)+len(e.children) > 0 || e.reservation != nil || e.pendingWrite != nil || e.zone.handovers[e].To != nil {
			return
		}
		l.setOccupant(e, occupant{})
		delete(e.zone.entries, e.name)
		e.parent.children.Delete(e)
		if e.base != nil {
			e.base.underscoreNames.Delete(e)
			e.base.crowd.unsettledUnderscore.Delete(e)
		}
	}
}

func (e *entry) isApex() bool { return e.parent == nil }

// subtree yields the entry and all below it.
func (e *entry) subtree() iter.Seq[*entry] {
	return func(yield func(*entry) bool) { e.walk(yield) }
}

func (e *entry) walk(yield func(*entry) bool) bool {
	if !yield(e) {
		return false
	}
	for child := range e.children {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}

// bindings yields those of all the entry's slots.
func (e *entry) bindings() iter.Seq[*binding] {
	return func(yield func(*binding) bool) {
		for _, s := range e.slots {
			for _, b := range s.bindings {
				if !yield(b) {
					return
				}
			}
		}
	}
}

// ours returns the observed sets that are ours to change.
func (e *entry) ours() []record.Set { return filter(e.observedParts, e.zone.manages) }

// foreign returns the observed sets that are someone else's.
func (e *entry) foreign() []record.Set {
	return filter(e.observedParts, func(set record.Set) bool { return !e.zone.manages(set) })
}

// live reports whether the name has records of ours, not just markers.
func (e *entry) live() bool { return slices.ContainsFunc(e.slots, (*slot).live) }

// storedNamespace returns the one in the markers of the name's records. Where they disagree, that of the address counts.
func (e *entry) storedNamespace() string {
	if i := slices.IndexFunc(e.slots, (*slot).live); i >= 0 {
		return e.slots[i].storedOwner().Holder.Namespace
	}
	return ""
}

// publishedFor reports whether the name has records of the namespace that has it, or that would
// have it if the binding were its first holder. Those of an earlier namespace are on their way out.
func (e *entry) publishedFor(b *binding) bool {
	first := cmp.Or(e.firstHolder, b)
	return slices.ContainsFunc(e.slots, func(s *slot) bool { return s.live() && first.trusts(s.storedOwner().Holder.Namespace) })
}

// namespace returns the namespace that has the name: by a holder, by a reservation, or by
// records whose holder is still being looked for.
func (e *entry) namespace() (_ string, taken bool) {
	switch {
	case e.firstHolder != nil:
		return e.firstHolder.namespace(), true
	case e.reservation != nil:
		return e.reservation.namespace, true
	}
	for _, s := range e.slots {
		if s.searching() && len(s.ours()) > 0 {
			return s.storedOwner().Holder.Namespace, true
		}
	}
	return "", false
}
