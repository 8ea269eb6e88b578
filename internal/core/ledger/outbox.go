package ledger

import (
	"maps"
	"slices"
	"time"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Outbox is a publisher's side of the ledger, for one zone: what the backend holds goes
// in, and the writes that are due come out.
type Outbox struct {
	l *Ledger
	z *zone
}

// Outbox reports false for a zone that the ledger does not have.
func (l *Ledger) Outbox(zone string) (_ Outbox, ok bool) {
	return Outbox{l, l.zones[zone]}, l.zones[zone] != nil
}

// Write is what one name should become. It is never modified: when the name's
// needs change, another Want takes its place.
type Write struct {
	Name record.Name
	// Stored is what the backend holds, and Kept the part of it to leave alone, as
	// [record.Split] gives it.
	Stored, Kept []record.Set
	// Sets are ours to write.
	Sets []record.Set
	// Shared means that they are our shares, to be pooled with any that are kept.
	Shared bool
	// Since is when the name began to wait, and made when this want took over.
	Since, made time.Time
}

// Change returns the change that fulfils the want, given its Sets in the form
// that the backend stores.
func (w *Write) Change(normalized []record.Set) record.Change {
	// The AAAA that a backend adds to an alias yields to one that is someone else's.
	ours := filter(normalized, func(s record.Set) bool {
		return !s.Alias || !slices.ContainsFunc(w.Kept, func(kept record.Set) bool { return collides(s, kept) })
	})
	if w.Shared {
		for i, s := range ours {
			ours[i] = s.AsShare()
		}
	}
	return record.Change{Name: w.Name, Old: w.Stored, New: record.Join(w.Stored, w.Kept, ours)}
}

// Observe says that a zone's backend can do this much, and holds exactly these
// sets.
func (o Outbox) Observe(abilities record.Abilities, stored map[record.Name][]record.Set) {
	l, z := o.l, o.z
	first := !z.read
	z.read, z.abilities = true, abilities
	for name, e := range z.entries {
		if stored[name] == nil && (first || e.observedParts != nil) {
			l.observe(e, nil)
		}
	}
	for name, sets := range stored {
		if name.Within(z.Domain) && (first || !record.Equal(z.entry(name).observed, sets)) {
			l.observe(z.entry(name), sets)
		}
	}
	if first {
		l.placeUngranted(z)
		// A claim that is refused as a whole is placed only where it has names already.
		for c := range l.unplaced.Clone() {
			if !c.Refusal.None() {
				l.place(c, unexplained)
			}
		}
	}
	l.effects.Zones.Insert(z.Name)
}

// observe takes in sets that may not be of our writing.
func (l *Ledger) observe(e *entry, sets []record.Set) {
	l.inherit(e, sets)
	l.store(e, sets)
	e.outdated = true
	if e.holder() == nil && e.departure == unexplained {
		e.recovery = found
	}
}

func (l *Ledger) store(e *entry, sets []record.Set) {
	e.observed, e.observedParts = sets, record.Split(sets)
	if live := e.live(); live != e.counted {
		if e.counted = live; live {
			e.zone.owned++
		} else {
			e.zone.owned--
		}
	}
	l.markDirtyWithDependents(e)
	l.effects.Zones.Insert(e.zone.Name)
}

// Fail says why a zone's backend fails, in words that any claimant may read. The
// empty fault says that it works again.
func (o Outbox) Fail(fault string) {
	l, z := o.l, o.z
	if z.fault == fault {
		return
	}
	z.fault = fault
	if !z.read {
		for _, e := range z.entries {
			l.markDirty(e)
		}
	}
	for e := range z.writes.All() {
		l.markDirty(e)
	}
}

// Accept says that the backend has fulfilled a want, and now holds stored.
func (o Outbox) Accept(want *Write, stored []record.Set) {
	l, z := o.l, o.z
	e := z.entry(want.Name)
	z.dequeue(e)
	if !record.Equal(want.Stored, stored) {
		for _, a := range e.holders {
			a.by.written = true
		}
	}
	if e.pendingWrite == want {
		e.pendingWrite, e.refusal = nil, ""
		if len(want.Sets) == 0 {
			e.departure = unexplained
		}
		if record.Equal(e.desired, stored) {
			e.desired = stored // Neither is ever modified, so one copy will do.
		}
	} else {
		// Its successor starts from records that are no longer there.
		e.outdated = true
	}
	l.store(e, stored)
	if len(want.Sets) == 0 && !e.live() {
		// One who came during the deletion with no address has taken the stored one for its
		// last. A hold keeps records, and must not bring them back.
		for _, a := range slices.Clone(e.holders) {
			if !a.holdUntil.IsZero() {
				l.release(a, explained)
			}
		}
	}
}

// Refuse says that the backend will not fulfil a want, in words that its
// claimants may read. It is set aside until RetryRefused.
func (o Outbox) Refuse(want *Write, reason string) {
	l, z := o.l, o.z
	if e := z.entries[want.Name]; e != nil && e.pendingWrite == want {
		z.dequeue(e)
		z.refused.Insert(e)
		e.refusal = reason
		l.markDirty(e)
		l.effects.Zones.Insert(z.Name)
	}
}

// Twin returns another zone that may be this one by another way, as when a server has
// two addresses: it has the same domain and owner ID, and the holder of a name in the
// sweep asks for that name there. Then the sweep could delete that zone's records.
func (o Outbox) Twin() (twin string, found bool) {
	l, z := o.l, o.z
	if z.abilities.Private {
		return "", false
	}
	for _, view := range slices.Sorted(maps.Keys(l.views)) {
		other := l.views[view][z.Domain]
		if other == nil || other == z || other.OwnerID != z.OwnerID || other.abilities.Private {
			continue
		}
		for e := range z.sweep {
			there := other.entries[e.name]
			if e.recovery == abandoned && there != nil && slices.ContainsFunc(there.bindings, func(a *binding) bool { return e.storedFor(a.by.Object) }) {
				return other.Name, true
			}
		}
	}
	return "", false
}

func (z *zone) toSweep(e *entry) {
	z.dequeue(e)
	z.sweep.Insert(e)
	z.sweepVersion++
}

func (z *zone) dequeue(e *entry) {
	z.writes.Remove(e)
	if z.sweep.Has(e) {
		z.sweep.Delete(e)
		z.sweepVersion++
	}
	z.refused.Delete(e)
}

// ObserveName says that a zone which has been read now holds these sets at a name.
func (o Outbox) ObserveName(name record.Name, stored []record.Set) {
	if o.z.read && name.Within(o.z.Domain) {
		o.l.observe(o.z.entry(name), stored)
	}
}

// Reopen says that the zone's backend has been made anew, perhaps with other settings.
// Every name is then judged again, and compared with what the backend would store.
func (o Outbox) Reopen() {
	for _, e := range o.z.entries {
		e.outdated = true
		o.l.markDirty(e)
	}
}

// Writes returns at most limit of the pending writes: the oldest of each namespace in
// turn. They are returned again until they are accepted, refused or replaced.
func (o Outbox) Writes(limit int) (writes []*Write) {
	for e := range o.z.writes.All() {
		if len(writes) == limit {
			break
		}
		writes = append(writes, e.pendingWrite)
	}
	return writes
}

// RetryRefused has Writes return the refused writes again.
func (o Outbox) RetryRefused() {
	for _, e := range byName(o.z.refused) {
		o.z.toWrite(e)
	}
}

// Counts returns the zone's counts.
func (o Outbox) Counts() ZoneCounts { return o.l.ZoneCounts(o.z.Name) }

// Sweep returns the deletions that no watched edit of a holder explains, sorted
// by name. Writes leaves them out until AllowSweep.
func (o Outbox) Sweep() (writes []*Write) {
	for _, e := range byName(o.z.sweep) {
		writes = append(writes, e.pendingWrite)
	}
	return writes
}

// AllowSweep lets the deletions that Sweep returns go ahead.
func (o Outbox) AllowSweep() {
	for _, e := range byName(o.z.sweep) {
		e.departure = explained
		o.z.toWrite(e)
	}
}

// toWrite queues the entry's write. One that replaces another keeps its place.
func (z *zone) toWrite(e *entry) {
	if !z.writes.Has(e) {
		z.dequeue(e)
		namespace, _ := e.keeper()
		z.writes.Push(namespace, e)
	}
}
