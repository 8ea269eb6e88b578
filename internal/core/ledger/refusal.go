package ledger

import (
	"cmp"
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// A backend takes or refuses a name's write as a whole. So that one record type which it
// refuses does not freeze the others, the types of a refused write are tried one at a time, and
// later writes leave out those that are refused by themselves.

// refusals is what the backend has turned down at one name.
type refusals struct {
	// toTry are the types that have yet to be written by themselves, the first one now.
	toTry   []record.Type
	refused []refusedType
}

type refusedType struct {
	typ record.Type
	// sets were desired at the time. The refusal does not apply to others.
	sets   []record.Set
	reason string
	// retrying has the sets written again. The verdict stands until the backend answers.
	retrying bool
}

// writtenAs returns the type that a set is written with. Addresses, CNAMEs and aliases replace
// one another, so they go together.
func writtenAs(set record.Set) record.Type {
	if set.Type == record.AAAA || set.Type == record.CNAME {
		return record.A
	}
	return set.Type
}

func setsWrittenAs(sets []record.Set, t record.Type) []record.Set {
	return filter(sets, func(set record.Set) bool { return writtenAs(set) == t })
}

// types returns those that the write creates, changes or deletes, or may.
func (w *Write) types() (types []record.Type) {
	removed := filter(record.Split(w.Stored), func(set record.Set) bool { return !slices.ContainsFunc(w.Kept, set.Equal) })
	for _, set := range slices.Concat(w.Sets, removed) {
		types = append(types, writtenAs(set))
	}
	slices.Sort(types)
	return slices.Compact(types)
}

// Refuse says that the backend will not make a write, in words that its claimants may read.
// What the backend has refused is set aside until RetryRefused.
func (o Outbox) Refuse(w *Write, reason string) {
	e := o.z.entries[w.Name]
	if e == nil || e.pendingWrite != w {
		return
	}
	o.z.writes.Remove(e)
	o.l.endHold(e)
	r, types := cmp.Or(e.refusals, &refusals{}), w.types()
	if len(r.toTry) > 0 {
		types = []record.Type{r.toTry[0]}
	}
	if len(types) > 1 && !slices.ContainsFunc(w.Sets, e.needsRoom) {
		r.toTry = types
	} else {
		r.toTry = slices.Delete(r.toTry, 0, min(1, len(r.toTry)))
		r.refused = slices.DeleteFunc(r.refused, func(old refusedType) bool { return slices.Contains(types, old.typ) })
		for _, t := range types {
			r.refused = append(r.refused, refusedType{typ: t, sets: setsWrittenAs(w.Sets, t), reason: reason})
		}
	}
	e.pendingWrite, e.outdated = nil, true
	e.setRefusals(r)
	o.l.markDirty(e)
	o.l.effects.Zones.Insert(o.z.Name)
}

// RetryRefused has Writes return what the backend has refused again.
func (o Outbox) RetryRefused() {
	for _, e := range byName(o.z.refused) {
		for i := range e.refusals.refused {
			e.refusals.refused[i].retrying = true
		}
		o.l.queueWrite(e)
	}
}

// leaveOutRefused has a new write keep the stored sets of each type that is refused, or that
// waits for its turn.
func (e *entry) leaveOutRefused(w *Write) {
	r := e.refusals
	if r == nil {
		return
	}
	types := w.types()
	r.toTry = slices.DeleteFunc(r.toTry, func(t record.Type) bool { return !slices.Contains(types, t) })
	r.refused = slices.DeleteFunc(r.refused, func(old refusedType) bool {
		return !slices.Contains(types, old.typ) || !record.Equal(old.sets, setsWrittenAs(w.Sets, old.typ))
	})
	if slices.ContainsFunc(w.Sets, e.needsRoom) && len(r.refused) < len(types) {
		r.toTry, r.refused = nil, nil
	}
	e.setRefusals(r)

	w.Sets = filter(w.Sets, func(set record.Set) bool { return !r.leavesOut(writtenAs(set)) })
	w.Kept = filter(e.observedParts, func(set record.Set) bool {
		// A set that goes only to make room for another type goes when that type is written, and not before.
		replaces := func(next record.Set) bool { return set.Live() && e.replaces(next, set) }
		displaces := func(next record.Set) bool { return writtenAs(next) != writtenAs(set) && replaces(next) }
		switch s := e.findSlot(groupOf(set.Type)); {
		case slices.ContainsFunc(w.Kept, set.Equal):
			return true
		case slices.ContainsFunc(w.Sets, replaces):
			return false
		case slices.ContainsFunc(e.desired, displaces) && (!s.sweepable(set) || !s.mayDelete(set)):
			return true
		}
		return r.leavesOut(writtenAs(set))
	})
}

func (r *refusals) leavesOut(t record.Type) bool {
	if len(r.toTry) > 0 {
		return t != r.toTry[0]
	}
	return slices.ContainsFunc(r.refused, func(old refusedType) bool { return old.typ == t && !old.retrying })
}

// skipTurn goes on to the next type that is to be tried, after one that has nothing to write by
// itself: it goes only to make room for another. It reports false if no type was being tried.
func (e *entry) skipTurn() bool {
	r := e.refusals
	if r == nil || len(r.toTry) == 0 {
		return false
	}
	r.toTry = r.toTry[1:]
	e.setRefusals(r)
	return true
}

// needsRoom reports whether a set is a new CNAME or delegation. That can be written only together
// with the deletions that make room for it.
func (e *entry) needsRoom(set record.Set) bool { return e.exclusive(set) && !e.storesType(set) }

// acceptedDespiteRefusals ends the refusals of the types that the accepted write had, and goes
// on to the next type that is to be tried.
func (e *entry) acceptedDespiteRefusals() {
	r := e.refusals
	if r == nil {
		return
	}
	r.refused = slices.DeleteFunc(r.refused, func(old refusedType) bool { return !r.leavesOut(old.typ) })
	if len(r.toTry) > 0 {
		r.toTry, e.outdated = r.toTry[1:], true
	}
	e.setRefusals(r)
}

func (e *entry) setRefusals(r *refusals) {
	if r != nil && len(r.toTry)+len(r.refused) == 0 {
		r = nil
	}
	if e.refusals = r; r != nil && len(r.refused) > 0 {
		e.zone.refused.Insert(e)
	} else {
		e.zone.refused.Delete(e)
	}
}

// backendRefusal returns the backend's reason for refusing a slot's sets, or "".
func (s *slot) backendRefusal() string {
	if r := s.entry.refusals; r != nil {
		if i := slices.IndexFunc(r.refused, func(old refusedType) bool { return groupOf(old.typ) == s.group }); i >= 0 {
			return r.refused[i].reason
		}
	}
	return ""
}

// Undeletable returns, sorted, the names at which the backend refuses to delete records that
// have no claimant to be told.
func (l *Ledger) Undeletable(zone string) (names []record.Name) {
	if z := l.zones[zone]; z != nil {
		for _, e := range byName(z.refused) {
			if slices.ContainsFunc(e.slots, func(s *slot) bool { return s.holder() == nil && s.backendRefusal() != "" }) {
				names = append(names, e.name)
			}
		}
	}
	return names
}
