package ledger

import (
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// A binding can take over stored sets that are not ours. Those are then not in its way, so it
// acquires its slot by the usual rules, and its write replaces them. Nothing is remembered: until
// the backend has accepted that write the sets are still foreign, and nothing can delete them.

// takesOver reports whether a stored set that is not ours may pass to the binding.
func (b *binding) takesOver(set record.Set) bool {
	if !set.Live() || set.Shared() || !b.slot.group.contains(set) || b.zone().manages(set) {
		return false
	}
	if set.Owner.ID == "" {
		return b.adoptsByRule(set)
	}
	if b.zone().unwatched(set) {
		return b.inherits(set)
	}
	// An object that has come to ask for other types must not stand beside what it was given.
	return b.isGiven(set) && slices.ContainsFunc(b.entry().observedParts, func(given record.Set) bool { return given.Live() && b.isGiven(given) && b.wouldReplace(given) })
}

// wouldReplace reports whether a set that the binding asks for would take the place of a stored one in its slot.
func (b *binding) wouldReplace(set record.Set) bool {
	e := b.entry()
	return b.slot.group.contains(set) && slices.ContainsFunc(b.request.Sets, func(asked record.Set) bool { return e.replaces(e.fit(asked), set) })
}

// isGiven reports whether an admin has given a set to the binding's object, with `zonesmith adopt`.
func (b *binding) isGiven(set record.Set) bool {
	adopter, given := set.Owner.Holder.Adopter()
	return given && adopter == b.object() && b.zone().Owns(set)
}

// givenToNamespace reports whether an admin has given a set to any object of the binding's namespace.
func (b *binding) givenToNamespace(set record.Set) bool {
	adopter, given := set.Owner.Holder.Adopter()
	return given && adopter.Namespace == b.namespace() && b.zone().Owns(set)
}

// takesOverMarked reports whether the binding takes over a set that has a marker. Like a stored
// holder, it then waits neither for a reservation nor for its object's other names, and other
// people's records at the name do not keep it out.
func (b *binding) takesOverMarked() bool {
	return slices.ContainsFunc(b.entry().observedParts, func(set record.Set) bool { return set.Owner.ID != "" && b.takesOver(set) })
}

// adoptsByRule reports whether a rule with adopt: true gives a set to the binding.
func (b *binding) adoptsByRule(set record.Set) bool {
	z := b.zone()
	return z.HasAdoptRule() && b.asksForJustForeign() && z.Adopts(b.claimant.ns.Namespace, b.request.Sets[indexOf(b.request.Sets, requestedKey(set))])
}

// asksForJustForeign reports whether taking over the slot's foreign sets would change no answer. The
// binding asks for each of them as it is, and for nothing else unless the slot has records of ours.
func (b *binding) asksForJustForeign() bool {
	foreign := filter(b.entry().foreign(), func(set record.Set) bool { return set.Live() && b.slot.group.contains(set) })
	for _, stored := range foreign {
		if !slices.ContainsFunc(b.request.Sets, func(asked record.Set) bool { return sameAnswers(asked, stored) }) {
			return false
		}
	}
	return b.faultless() && (b.slot.live() || covers(foreign, b.request.Sets))
}

// sameAnswers reports whether a set that is asked for would answer as a stored one does, but for the TTL.
func sameAnswers(asked, stored record.Set) bool {
	want, is := asked.Settings.Get(), stored.Settings.Get()
	return requestedKey(asked) == requestedKey(stored) &&
		slices.EqualFunc(asked.Targets, stored.Targets, func(a, b record.Target) bool { return a.Value == b.Value }) &&
		want.Routing == is.Routing && (want.Proxied == record.On) == (is.Proxied == record.On) && !is.Unmodelled
}

// mayReplace reports whether a foreign set passes to the binding, or to the holder whose slot it
// would share. So the first write of a pool has the targets of all its members.
func (b *binding) mayReplace(set record.Set) bool {
	holder := b.slot.holder()
	return b.takesOver(set) || holder != nil && holder != b && !b.slot.live() && holder.takesOver(set)
}

// passesWith reports whether a foreign set passes to the binding's object in the same write as the
// binding's own sets: in its slot, or in another of the name that the object holds or gets with this one.
func (b *binding) passesWith(set record.Set) bool {
	s := b.entry().findSlot(groupOf(set.Type))
	if s == nil || s == b.slot {
		return b.mayReplace(set)
	}
	// A claimant's bindings to one name are next to each other.
	c, most := b.claimant, len(b.entry().slots)
	together := c.AllOrNothing && b.request.Origin == claim.Asked && !b.holding
	return slices.ContainsFunc(c.bindings[max(0, b.position-most):min(len(c.bindings), b.position+most)], func(other *binding) bool {
		return other.slot == s && (other.holding || together && set.Owner.ID == "") && other.takesOver(set)
	})
}

// takesOver reports whether a foreign set passes to one of those who hold the slot, which may be nil.
func (s *slot) takesOver(set record.Set) bool {
	return s != nil && slices.ContainsFunc(s.holders, func(b *binding) bool { return b.takesOver(set) })
}

// tookOver follows a write that has made foreign sets ours. An edit may have cost their taker its
// slots while the write was under way, and then the search gives them back to it.
func (l *Ledger) tookOver(e *entry) {
	for _, s := range e.slots {
		if s.holder() == nil && slices.ContainsFunc(s.bindings, (*binding).stored) {
			s.deletable = nil
			s.on(recordsRead)
		}
	}
	l.markDirty(e)
}

// Adoptable is a stored set that is not ours, and that some objects' records would replace.
type Adoptable struct {
	Set record.Set
	// Claimants are those objects, oldest first. The zone's rules admit what they ask for.
	Claimants []record.Object
}

// Adoptable returns a zone's sets that an admin could give to an object, sorted. It reads the
// whole zone. A set that clusters share is never among them: other clusters join it instead.
func (l *Ledger) Adoptable(zone string) (all []Adoptable) {
	for _, name := range l.Names(zone) {
		e := l.zones[zone].entries[name]
		for _, set := range e.foreign() {
			s := e.findSlot(groupOf(set.Type))
			if s == nil || !set.Live() || set.Shared() || !l.governs(e) {
				continue
			}
			a := Adoptable{Set: set}
			for _, b := range s.oldestFirst() {
				if b.wouldReplace(set) {
					a.Claimants = append(a.Claimants, b.object())
				}
			}
			if a.Claimants != nil {
				all = append(all, a)
			}
		}
	}
	return all
}
