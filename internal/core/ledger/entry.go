package ledger

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// entry is one name in one zone. Entries form a tree below the zone's apex.
type entry struct {
	name     record.Name
	zone     *zone
	parent   *entry
	children sets.Set[*entry]
	// subject is the entry that an underscore name speaks for, and speakers are
	// those that speak for this one. The apex has none: a grant decides there.
	subject         *entry
	underscoreNames sets.Set[*entry]

	// whole is what the backend holds, ours or not. In stored, each share of a set is
	// a set of its own.
	observed, observedParts []record.Set

	bindings []*binding
	// seats are the asks that have the name, the holder first.
	holders []*binding
	// charged is the quota that the name counts against.
	charged *quota
	// reservation is set for a while after the name is freed.
	reservation *reservation
	alarm       time.Time

	// wanted and kept are what was last composed for the backend, and want is
	// set until the backend has it.
	desired, untouched []record.Set
	pendingWrite       *Write
	// refusal is the backend's reason for turning want down.
	refusal string

	// The small fields are grouped so that they pack into one machine word.

	// shared says that wanted are our shares, and outdated that stored has changed since.
	shared, outdated bool
	// counted says that the entry is in zone.owned.
	counted bool
	// delegates says that the names below belong to other servers.
	delegates bool
	// recovery says how far the stored records' holder has been traced.
	recovery recovery
	// provisional says that the seats were recovered while a kind was unlisted.
	provisional bool
	// departure says why the last holder left.
	departure departure
	inReview  bool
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
	if subject := name.Base(z.Domain); subject != name && subject != z.Domain {
		e.subject = z.entry(subject)
		insert(&e.subject.underscoreNames, e)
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

// prune removes the entry, and then its ancestors, if nothing is left to know.
func (e *entry) prune() {
	for ; e.parent != nil && e.zone.entries[e.name] == e; e = e.parent {
		if len(e.bindings)+len(e.observedParts)+len(e.children) > 0 || e.reservation != nil || e.pendingWrite != nil {
			return
		}
		delete(e.zone.entries, e.name)
		e.parent.children.Delete(e)
		if e.subject != nil {
			e.subject.underscoreNames.Delete(e)
		}
	}
}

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

// holder returns the ask that holds the name, or nil.
func (e *entry) holder() *binding {
	if len(e.holders) == 0 {
		return nil
	}
	return e.holders[0]
}

// ours returns the stored sets that are ours to change.
func (e *entry) ours() []record.Set { return filter(e.observedParts, e.zone.manages) }

// foreign returns the stored sets that are someone else's.
func (e *entry) foreign() []record.Set {
	return filter(e.observedParts, func(s record.Set) bool { return !e.zone.manages(s) })
}

// live reports whether the name has records of ours, not just markers.
func (e *entry) live() bool {
	return slices.ContainsFunc(e.observedParts, func(s record.Set) bool { return s.Live() && e.zone.manages(s) })
}

func filter(all []record.Set, keep func(record.Set) bool) []record.Set {
	var some []record.Set
	for _, s := range all {
		if keep(s) {
			some = append(some, s)
		}
	}
	return some
}

// has reports whether any of the sets has records of a type.
func has(all []record.Set, t record.Type) bool {
	return slices.ContainsFunc(all, func(s record.Set) bool { return s.Type == t && s.Live() && !s.Alias })
}

// markDirty has Settle review an entry.
func (l *Ledger) markDirty(e *entry) {
	if !e.inReview {
		e.inReview = true
		l.toReview = append(l.toReview, e)
	}
}

// markDirtyWithDependents has Settle review an entry that has changed, and every entry whose fate
// can hang on it.
func (l *Ledger) markDirtyWithDependents(e *entry) {
	l.markDirty(e)

	family := e
	if e.subject != nil {
		family = e.subject
		l.markDirty(family)
	}
	for speaker := range family.underscoreNames {
		l.markDirty(speaker)
	}

	asksToDelegate := func(a *binding) bool { return has(a.request.Sets, record.NS) }
	for above := e.parent; above != nil; above = above.parent {
		if slices.ContainsFunc(above.bindings, asksToDelegate) {
			l.markDirty(above)
		}
	}

	delegates := has(e.observedParts, record.DNAME) ||
		e.parent != nil && (has(e.observedParts, record.NS) || e.holder() != nil && has(e.holder().sets, record.NS))
	if delegates != e.delegates {
		e.delegates = delegates
		for below := range e.subtree() {
			l.markDirty(below)
		}
	}
}
