package ledger

import (
	"maps"
	"slices"
	"time"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// The methods in this file are a publisher's side of the ledger. They do nothing
// for a zone that the ledger does not have.

// Want is what one name should become. It is never modified: when the name's
// needs change, another Want takes its place.
type Want struct {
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
func (w *Want) Change(normalized []record.Set) record.Change {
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
func (l *Ledger) Observe(zone string, abilities record.Abilities, stored map[record.Name][]record.Set) {
	z := l.zones[zone]
	if z == nil {
		return
	}
	first := !z.read
	z.read, z.abilities = true, abilities
	for name, e := range z.entries {
		if stored[name] == nil && (first || e.stored != nil) {
			l.observe(e, nil)
		}
	}
	for name, sets := range stored {
		if name.Within(z.Domain) && (first || !record.Equal(z.entry(name).whole, sets)) {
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
	l.effects.Zones.Insert(zone)
}

// ObserveName says that a zone which has been read now holds these sets at a name.
func (l *Ledger) ObserveName(zone string, name record.Name, stored []record.Set) {
	if z := l.zones[zone]; z != nil && z.read && name.Within(z.Domain) {
		l.observe(z.entry(name), stored)
	}
}

// Reopen says that a zone's backend has been made anew, perhaps with other settings.
// Every name is then judged again, and compared with what the backend would store.
func (l *Ledger) Reopen(zone string) {
	if z := l.zones[zone]; z != nil {
		for _, e := range z.entries {
			e.outdated = true
			l.reconsider(e)
		}
	}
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
	e.whole, e.stored = sets, record.Split(sets)
	if live := e.live(); live != e.counted {
		if e.counted = live; live {
			e.zone.owned++
		} else {
			e.zone.owned--
		}
	}
	l.stir(e)
	l.effects.Zones.Insert(e.zone.Name)
}

// Fail says why a zone's backend fails, in words that any claimant may read. The
// empty fault says that it works again.
func (l *Ledger) Fail(zone, fault string) {
	z := l.zones[zone]
	if z == nil || z.fault == fault {
		return
	}
	z.fault = fault
	if !z.read {
		for _, e := range z.entries {
			l.reconsider(e)
		}
	}
	for e := range z.writes.all() {
		l.reconsider(e)
	}
}

// Wants returns at most limit of the zone's wants: the oldest of each namespace in
// turn. They are returned again until they are accepted, refused or replaced.
func (l *Ledger) Wants(zone string, limit int) []*Want {
	z := l.zones[zone]
	if z == nil {
		return nil
	}
	var wants []*Want
	for e := range z.writes.all() {
		if len(wants) == limit {
			break
		}
		wants = append(wants, e.want)
	}
	return wants
}

// Accept says that the backend has fulfilled a want, and now holds stored.
func (l *Ledger) Accept(zone string, want *Want, stored []record.Set) {
	z := l.zones[zone]
	if z == nil {
		return
	}
	e := z.entry(want.Name)
	z.dequeue(e)
	if !record.Equal(want.Stored, stored) {
		for _, a := range e.seats {
			a.by.written = true
		}
	}
	if e.want == want {
		e.want, e.refusal = nil, ""
		if len(want.Sets) == 0 {
			e.departure = unexplained
		}
		if record.Equal(e.wanted, stored) {
			e.wanted = stored // Neither is ever modified, so one copy will do.
		}
	} else {
		// Its successor starts from records that are no longer there.
		e.outdated = true
	}
	l.store(e, stored)
	if len(want.Sets) == 0 && !e.live() {
		// One who came during the deletion with no address has taken the stored one for its
		// last. A hold keeps records, and must not bring them back.
		for _, a := range slices.Clone(e.seats) {
			if !a.holdUntil.IsZero() {
				l.unseat(a, explained)
			}
		}
	}
}

// Refuse says that the backend will not fulfil a want, in words that its
// claimants may read. It is set aside until RetryRefused.
func (l *Ledger) Refuse(zone string, want *Want, reason string) {
	z := l.zones[zone]
	if z == nil {
		return
	}
	if e := z.entries[want.Name]; e != nil && e.want == want {
		z.dequeue(e)
		z.refused.Insert(e)
		e.refusal = reason
		l.reconsider(e)
		l.effects.Zones.Insert(zone)
	}
}

// Undeletable returns the names that the backend refuses to delete, sorted. They
// have no claimant to be told.
func (l *Ledger) Undeletable(zone string) []record.Name {
	var names []record.Name
	if z := l.zones[zone]; z != nil {
		for _, e := range byName(z.refused) {
			if e.holder() == nil {
				names = append(names, e.name)
			}
		}
	}
	return names
}

// RetryRefused has Wants return the refused wants again.
func (l *Ledger) RetryRefused(zone string) {
	if z := l.zones[zone]; z != nil {
		for _, e := range byName(z.refused) {
			z.toWrite(e)
		}
	}
}

// Tally counts a zone's names.
type Tally struct {
	// Owned names have records of ours; Refused ones have a want that was set aside.
	Owned, Refused int
	// SweepVersion changes whenever the answer of Sweep does.
	SweepVersion int
	// Hopeful names wait for another cluster to share or leave them, which only a read
	// of the zone can show. Hopes grows with each new one.
	Hopeful, Hopes int
}

// Tally returns the zone's counts.
func (l *Ledger) Tally(zone string) Tally {
	z := l.zones[zone]
	if z == nil {
		return Tally{}
	}
	return Tally{Owned: z.owned, Refused: len(z.refused), SweepVersion: z.sweepVersion, Hopeful: len(z.hopeful), Hopes: z.hopes}
}

// Sweep returns the deletions that no watched edit of a holder explains, sorted
// by name. Wants leaves them out until AllowSweep.
func (l *Ledger) Sweep(zone string) []*Want {
	var wants []*Want
	if z := l.zones[zone]; z != nil {
		for _, e := range byName(z.sweep) {
			wants = append(wants, e.want)
		}
	}
	return wants
}

// Twin returns another zone that may be this one by another way, as when a server has
// two addresses: it has the same domain and owner ID, and the holder of a name in the
// sweep asks for that name there. Then the sweep could delete that zone's records.
func (l *Ledger) Twin(zone string) (twin string, found bool) {
	z := l.zones[zone]
	if z == nil || z.abilities.Private {
		return "", false
	}
	for _, view := range slices.Sorted(maps.Keys(l.views)) {
		other := l.views[view][z.Domain]
		if other == nil || other == z || other.OwnerID != z.OwnerID || other.abilities.Private {
			continue
		}
		for e := range z.sweep {
			there := other.entries[e.name]
			if e.recovery == abandoned && there != nil && slices.ContainsFunc(there.asks, func(a *ask) bool { return e.storedFor(a.by.Object) }) {
				return other.Name, true
			}
		}
	}
	return "", false
}

// AllowSweep lets the deletions that Sweep returns go ahead.
func (l *Ledger) AllowSweep(zone string) {
	if z := l.zones[zone]; z != nil {
		for _, e := range byName(z.sweep) {
			e.departure = explained
			z.toWrite(e)
		}
	}
}

// toWrite queues the entry's want. One that replaces another keeps its place.
func (z *zone) toWrite(e *entry) {
	if e.ticket == (ticket{}) {
		z.dequeue(e)
		z.writes.add(e)
	}
}

func (z *zone) toSweep(e *entry) {
	z.dequeue(e)
	z.sweep.Insert(e)
	z.sweepVersion++
}

func (z *zone) dequeue(e *entry) {
	z.writes.remove(e)
	if z.sweep.Has(e) {
		z.sweep.Delete(e)
		z.sweepVersion++
	}
	z.refused.Delete(e)
}
