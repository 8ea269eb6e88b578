package ledger

import (
	"slices"
	"time"

	"github.com/zonesmith/zonesmith/internal/core/claim"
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
// needs change, another Write takes its place.
type Write struct {
	Name record.Name
	// Namespace is the one in whose turn the write comes.
	Namespace string
	// Stored is what the backend holds, and Kept the part of it to leave alone, as
	// [record.Split] gives it.
	Stored, Kept []record.Set
	// Sets are ours to write.
	Sets []record.Set
	// Since is when the name began to wait, and made when this write took over.
	Since, made time.Time
	Trigger     claim.Trigger
	// shared are the groups whose Sets are our shares, to be pooled with any that are kept.
	shared []group
	// ranks are those of our shares, and liveness judges the shares beside them.
	ranks    map[record.Type]record.Rank
	liveness Liveness
}

// Change returns the change that makes the write, given its Sets in the form that the
// backend stores.
func (w *Write) Change(normalized []record.Set) record.Change {
	// The AAAA that a backend adds to an alias yields to one that is someone else's.
	ours := filter(normalized, func(set record.Set) bool {
		return !set.Alias || !slices.ContainsFunc(w.Kept, func(kept record.Set) bool { return kept.Type == set.Type && !sideBySide(set, kept) })
	})
	for i, set := range ours {
		if slices.Contains(w.shared, groupOf(set.Type)) {
			ours[i] = set.AsRankedShare(w.ranks[set.Type])
		}
	}
	return record.Change{Name: w.Name, Old: w.Stored, New: record.Join(w.Stored, w.liveness.judged(w.Kept, ours), ours)}
}

// Observe says that the zone's backend can do this much, and holds exactly these sets.
func (o Outbox) Observe(abilities record.Abilities, stored map[record.Name][]record.Set) {
	l, z := o.l, o.z
	first, changed := !z.read, false
	l.becauseOfRead(first)
	z.read, z.abilities = true, abilities
	for name, e := range z.entries {
		if stored[name] == nil && (first || e.observed != nil) {
			l.observe(e, nil)
		}
	}
	for name, sets := range stored {
		if name.Within(z.Domain) && (first || !record.Equal(z.entry(name).observed, sets)) {
			l.observe(z.entry(name), sets)
			changed = true
		}
	}
	if first || changed {
		l.rebindAfterRead(z, first)
	}
	if first {
		l.markDelegationsDirty(z.entries[z.Domain])
		l.retryIncomplete()
	}
	l.effects.Zones.Insert(z.Name)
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
	o.l.becauseOfReopening()
	o.z.liveness = nil // The new publisher has judged no cluster yet.
	for _, e := range o.z.entries {
		e.outdated = true
		e.setRefusals(nil)
		o.l.markDirty(e)
	}
}

// observe takes in sets that may not be of our writing.
func (l *Ledger) observe(e *entry, sets []record.Set) {
	unchanged, frozen, foreign := record.Equal(sets, e.observed), e.frozenAlone(), len(e.foreign())
	filled := l.store(e, sets)
	if len(e.foreign()) < foreign {
		l.tookOver(e) // A write that timed out may have been made.
	}
	for _, b := range frozen {
		if stored := b.asRequested(b.slot.ours()); len(stored) == 0 {
			l.release(b, unexplained)
		} else if b.stored() {
			b.sets = stored
		}
	}
	for _, s := range filled {
		l.inherit(s, unchanged)
	}
	e.outdated = true
	e.setRefusals(nil)
	l.markDirty(e)
	// The rules for underscore names read the foreign sets of their base name.
	for underscoreName := range e.underscoreNames {
		l.markDirty(underscoreName)
	}
	for _, s := range e.slots {
		s.on(recordsRead)
	}
}

// store notes what the backend holds at an entry, and returns the slots that have just come to
// have records of ours.
func (l *Ledger) store(e *entry, sets []record.Set) (filled []*slot) {
	e.observed, e.observedParts = sets, record.Split(sets)
	for _, set := range e.observedParts {
		if e.zone.Owns(set) {
			e.slot(groupOf(set.Type))
		}
	}
	for _, s := range e.slots {
		wasLive := s.wasLive
		if s.wasLive = s.live(); s.wasLive && !wasLive {
			filled = append(filled, s)
		}
	}
	e.countUsage()
	l.queueReview(e)
	l.effects.Zones.Insert(e.zone.Name)
	return filled
}

// Fail says why the zone's backend fails, in words that any claimant may read. The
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
		// Names in the parent and child zones may wait for this one too.
		l.markDelegationsDirty(z.entries[z.Domain])
		l.retryIncomplete()
	}
	for e := range z.writes.All() {
		l.markDirty(e)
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

// Pending returns how many of the pending writes are a namespace's.
func (o Outbox) Pending(namespace string) int { return o.z.writes.GroupLen(namespace) }

// Accept says that the backend has made a write, and now holds stored.
func (o Outbox) Accept(w *Write, stored []record.Set) {
	e := o.z.entry(w.Name)
	o.z.writes.Remove(e)
	o.l.endHold(e)
	foreign := len(e.foreign())
	for _, s := range o.l.store(e, stored) {
		if s.holder() == nil && slices.ContainsFunc(s.bindings, (*binding).stored) {
			// The holder left and came back while the write was under way.
			s.on(recordsRead)
		}
	}
	if len(e.foreign()) < foreign {
		o.l.tookOver(e)
	}
	for _, b := range e.unconfirmed {
		s := b.slot
		if b.holding && !b.claimant.written && !record.Equal(filter(w.Stored, s.group.contains), filter(stored, s.group.contains)) {
			b.claimant.written = true
			o.l.touch(b.claimant)
		}
		if !b.holdUntil.IsZero() && !s.live() && !slices.ContainsFunc(w.Sets, s.group.contains) {
			// This binding came during the deletion, and took the stored address for its last. An
			// address hold keeps records, and must not bring them back.
			o.l.release(b, explained)
		}
	}
	if e.refusals != nil || e.dependsOnStored() {
		o.l.markAllButBystandersDirty(e)
	}

	if e.pendingWrite != w {
		// The write that replaced this one starts from records that are no longer there.
		e.outdated = true
		return
	}
	e.pendingWrite = nil
	o.l.confirm(e, true)
	e.acceptedDespiteRefusals()
	e.forgetTrigger()
	if record.Equal(e.desired, stored) {
		e.desired = stored // Neither is ever modified, so one copy will do.
	}
}

// dependsOnStored reports whether a write of our own can change verdicts at the name. Where one
// slot is simply held, it cannot.
func (e *entry) dependsOnStored() bool {
	othersHaveIt := slices.ContainsFunc(e.observedParts, func(set record.Set) bool { return e.zone.takesName(set) || e.zone.theirShare(set) })
	return othersHaveIt || slices.ContainsFunc(e.slots, func(s *slot) bool {
		return s.holder() == nil || !s.holder().problem.None() || s.search != searchDone
	})
}

// Counts returns the zone's counts.
func (o Outbox) Counts() ZoneCounts { return o.l.ZoneCounts(o.z.Name) }

// Usage returns how much of the zone a namespace's holders have.
func (o Outbox) Usage(namespace string) Usage { return o.z.usageByNamespace[namespace] }
