package ledger

import (
	"cmp"
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// A name moves when a child zone that has it is added or removed, and its holders move with it.
// A running ledger remembers them. A new one finds the holders of a name that has moved into a
// child zone in the parent's markers. A child zone that is gone cannot be read, so for the way
// back the leader stores [ChildHolder]s with the parent.

// formerHolding is a binding's hold on its slot in the zone that had the name before.
type formerHolding struct {
	// rank is 0 for the holder.
	rank int
	sets []record.Set
}

// formerHolding returns what the claimant holds of a slot in another zone of the view, or nil.
func (p *binder) formerHolding(key slotKey) *formerHolding {
	if p.holdings == nil {
		p.holdings = map[slotKey]*formerHolding{}
		for s, b := range p.old {
			holding := b.moved
			// A member of a pool whose holder is not known yet must not come before that holder.
			if b.holding && s.search != searchWaiting {
				holding = &formerHolding{rank: b.rank, sets: b.sets}
			}
			p.holdings[slotKey{s.entry.zone.View, s.entry.name, s.group}] = holding
		}
	}
	return p.holdings[key]
}

// parentZone returns the zone of the same view that would have z's names without it, or nil.
func (l *Ledger) parentZone(z *zone) *zone { return l.zoneFor(z.View, z.Domain.Parent()) }

// setsBeforeMove returns sets whose owners held the name in another zone before this ledger was
// made. If only an unread parent zone could tell, it returns a problem.
func (l *Ledger) setsBeforeMove(e *entry) (before []record.Set, _ claim.Problem) {
	before = e.zone.expectedSets(e.name)
	_, unsynced := l.unsyncedKind()
	if len(before) > 0 || slices.ContainsFunc(e.slots, (*slot).hasMovers) || e.reservation != nil && !e.reservation.since.IsZero() {
		return before, claim.Problem{}
	}
	for parent := l.parentZone(e.zone); parent != nil && !e.live(); parent = l.parentZone(parent) {
		if before = parent.expectedSets(e.name); len(before) > 0 && unsynced {
			// The name has moved again before its holders were listed.
			return before, claim.Problem{}
		}
		if !parent.read && (unsynced || e.contested()) {
			return nil, waitForZone(e.name, parent)
		}
		if there := parent.entries[e.name]; there != nil && there.live() {
			return filter(there.ours(), record.Set.Live), claim.Problem{}
		}
	}
	return nil, claim.Problem{}
}

// expectedSets returns a set without targets for each of a name's ChildHolders.
func (z *zone) expectedSets(name record.Name) (sets []record.Set) {
	for _, h := range z.childHolders[name] {
		sets = append(sets, record.Set{Type: h.Type, Owner: record.Owner{Holder: h.Holder}})
	}
	return sets
}

func (s *slot) hasMovers() bool {
	return slices.ContainsFunc(s.bindings, func(b *binding) bool { return b.moved != nil })
}

// contested reports whether several objects ask for the name.
func (e *entry) contested() bool {
	var first *claimant
	for b := range e.bindings() {
		if first = cmp.Or(first, b.claimant); first != b.claimant {
			return true
		}
	}
	return false
}

// recallMoved marks those who held the name in another zone before this ledger was made, as the
// binder does for those who held it since. It reports false while that has to wait.
func (l *Ledger) recallMoved(e *entry) bool {
	waits := e.firstHolder == nil && !slices.ContainsFunc(e.slots, (*slot).hasMovers) && !l.waitForMove(e, nil).None()
	if waits || len(e.zone.childHolders[e.name]) > 0 || l.formerHolderListed(e) {
		// Slots that were made after the zone was read have had no search.
		for _, s := range e.slots {
			s.on(recordsRead)
		}
	}
	if waits || !slices.ContainsFunc(e.slots, (*slot).searching) {
		return !waits
	}
	before, _ := l.setsBeforeMove(e)
	e.zone.keepChildHolders(e.name, func(h ChildHolder) bool { return l.mayYetClaim(h.Holder) })
	for b := range e.bindings() {
		own := filter(before, func(set record.Set) bool { return b.slot.group.contains(set) && set.Owner.Holder == b.object() })
		switch {
		case len(own) == 0 || b.moveTried || b.slot.holder() != nil || b.slot.hasMovers():
		case e.zone.restoration != nil:
			b.moved = &formerHolding{sets: b.asRequested(own)}
		case slices.ContainsFunc(b.request.Sets, func(set record.Set) bool { return wellFormed(e, set).None() }) || !own[0].Live():
			// In any zone but a new one the parent's records may be long out of date, and are not brought back.
			// Its markers still count, since the last leader may have stopped in the middle of the move.
			b.moved = &formerHolding{}
		}
	}
	if len(before) > 0 && before[0].Live() && e.firstHolder == nil && e.zone.restoration != nil {
		// Should the holders have gone meanwhile, their namespace has first call, as in any zone.
		e.reservation = &reservation{namespace: before[0].Owner.Holder.Namespace}
	}
	return true
}

// formerHolderListed reports whether the first list of a kind has just brought an object that held
// a free name in another zone.
func (l *Ledger) formerHolderListed(e *entry) bool {
	if _, unsynced := l.unsyncedKind(); !unsynced || e.firstHolder != nil {
		return false
	}
	before, _ := l.setsBeforeMove(e)
	return slices.ContainsFunc(before, func(set record.Set) bool {
		s := e.findSlot(groupOf(set.Type))
		return s != nil && !l.synced[set.Owner.Holder.Kind] &&
			slices.ContainsFunc(s.bindings, func(b *binding) bool { return b.candidate && b.object() == set.Owner.Holder })
	})
}

// waitForMove returns what must be read before it is known who held a slot in another zone, or who
// had its name. With a nil slot it asks about the whole name.
func (l *Ledger) waitForMove(e *entry, s *slot) claim.Problem {
	before, unread := l.setsBeforeMove(e)
	for _, set := range before {
		if l.mayYetClaim(set.Owner.Holder) && (s == nil || e.firstHolder == nil || s.group.contains(set)) {
			return waitForKind(e, set.Owner.Holder.Kind)
		}
	}
	return unread
}

// restoreMoved gives a name's slots to those who held them in the zone that had the name before.
// They come before any whom this zone's markers name, since those are from before the name left it.
func (l *Ledger) restoreMoved(e *entry) {
	if !l.recallMoved(e) || !slices.ContainsFunc(e.slots, (*slot).hasMovers) {
		return
	}
	for _, s := range e.slots {
		if !s.hasMovers() {
			continue
		}
		movers := slices.DeleteFunc(slices.Clone(s.bindings), func(b *binding) bool { return b.moved == nil })
		slices.SortFunc(movers, func(a, b *binding) int { return a.moved.rank - b.moved.rank })
		s.on(waitEnded)
		for _, b := range movers {
			if !b.holding {
				// What was good in one zone may not be in another, as NS records are not at an apex.
				l.restore(b, filter(b.moved.sets, func(set record.Set) bool { return cmp.Or(wellFormed(e, set), storable(e, e.fit(set))).None() }))
			}
			b.moved, b.moveTried, e.movedIn = nil, true, true
		}
	}
	for _, s := range e.slots {
		if e.firstHolder != nil && s.holder() == nil && s.live() && !e.admits(s.storedOwner().Holder.Namespace) {
			// The name has passed to another namespace, and these records go with that handover.
			s.on(nobodyFound)
			s.allowDeletion(s.ours())
		}
	}
}

// ChildHolder is the holder of a record type at a name in a child zone. The type A stands for
// all the address types.
type ChildHolder struct {
	Name   record.Name
	Type   record.Type
	Holder record.Object
}

// ChildHolders returns, sorted, the holders in a zone's child zones who would not get their names
// back from a new ledger if the child zones were gone: they have rivals, or the zone itself still has
// records of an earlier holder. Those whose names have moved into the zone stay on the list until its
// backend names them. It has no answer while a child zone is unread.
func (l *Ledger) ChildHolders(zone string) (holders []ChildHolder, ok bool) {
	z := l.zones[zone]
	if z == nil {
		return nil, false
	}
	for _, child := range l.zonesWithin(z.Domain) {
		if l.parentZone(child) != z {
			continue
		}
		if !child.read {
			return nil, false
		}
		atRisk := child.contested.Clone()
		if left := z.entries[child.Domain]; left != nil {
			for stale := range left.subtree() {
				if e := child.entries[stale.name]; e != nil && z.hasStaleMarker(e) {
					atRisk.Insert(e)
				}
			}
		}
		if _, unsynced := l.unsyncedKind(); unsynced {
			// The rivals that an earlier ledger knew of, or the holders themselves, may not have come yet.
			for name := range z.childHolders {
				if e := child.entries[name]; e != nil {
					atRisk.Insert(e)
				}
			}
		}
		for e := range atRisk {
			holders = append(append(holders, e.knownHolders()...), e.holdersSearchedFor()...)
		}
	}
	for e := range z.movedIn {
		holders = append(holders, e.knownHolders()...)
	}
	for name, expected := range z.childHolders {
		if l.zoneFor(z.View, name) == z {
			// The child zone has gone, and these holders have yet to come.
			holders = append(holders, slices.DeleteFunc(slices.Clone(expected), func(h ChildHolder) bool { return !l.mayYetClaim(h.Holder) })...)
		}
	}
	slices.SortFunc(holders, func(a, b ChildHolder) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Type, b.Type)) })
	return holders, true
}

func (e *entry) knownHolders() (holders []ChildHolder) {
	for _, s := range e.slots {
		if holder := s.holder(); holder != nil && !s.searching() {
			holders = append(holders, ChildHolder{e.name, record.Type(s.group), holder.object()})
		}
	}
	return holders
}

// holdersSearchedFor returns the holders that the entry's markers name, and that may yet come.
func (e *entry) holdersSearchedFor() (holders []ChildHolder) {
	for _, s := range e.slots {
		if s.searching() && s.live() {
			holders = append(holders, ChildHolder{e.name, record.Type(s.group), s.storedOwner().Holder})
		}
	}
	return holders
}

// passHoldersToParent tells the parent of a zone that is being removed of the holders who have
// no binding to carry their hold over. Of what an earlier ledger knew, it keeps only the holders
// who may yet come.
func (l *Ledger) passHoldersToParent(z *zone) {
	parent := l.parentZone(z)
	if parent == nil {
		return
	}
	for name, e := range z.entries {
		if l.zoneFor(z.View, name) == z {
			l.moveReservation(e, parent)
		}
	}
	if !z.read {
		return
	}
	for name := range parent.childHolders {
		if l.zoneFor(z.View, name) == z {
			parent.keepChildHolders(name, func(h ChildHolder) bool { return l.mayYetClaim(h.Holder) })
		}
	}
	for name, e := range z.entries {
		if holders := e.holdersSearchedFor(); len(holders) > 0 && l.governs(e) {
			parent.childHolders[name] = holders
		}
	}
}

// takeHoldersFromParent does the same for a zone that is being added.
func (l *Ledger) takeHoldersFromParent(z *zone) {
	parent := l.parentZone(z)
	if parent == nil || parent.entries[z.Domain] == nil {
		return
	}
	for e := range parent.entries[z.Domain].subtree() {
		if l.zoneFor(z.View, e.name) != z {
			continue
		}
		l.moveReservation(e, z)
		// The parent's markers are older than the holders that it has stored for an earlier child zone.
		holders := slices.Clone(parent.childHolders[e.name])
		if len(holders) == 0 {
			holders = e.holdersSearchedFor()
		}
		if len(holders) > 0 && parent.read {
			z.childHolders[e.name] = holders
		}
	}
}

// keepChildHolders forgets the ChildHolders of a name that fail a test.
func (z *zone) keepChildHolders(name record.Name, test func(ChildHolder) bool) {
	if kept := slices.DeleteFunc(z.childHolders[name], func(h ChildHolder) bool { return !test(h) }); len(kept) > 0 {
		z.childHolders[name] = kept
	} else {
		delete(z.childHolders, name)
	}
}

// hasStaleMarker reports whether the zone has records, from before a child zone was added, that
// name another holder than the child zone's entry has.
func (z *zone) hasStaleMarker(child *entry) bool {
	left := z.entries[child.name]
	return left != nil && slices.ContainsFunc(child.slots, func(s *slot) bool {
		return s.holder() != nil && slices.ContainsFunc(left.ours(), func(set record.Set) bool {
			return set.Owner.Holder != s.holder().object() && (s.group.contains(set) || set.Owner.Holder.Namespace != s.holder().namespace())
		})
	})
}

// ExpectChildHolder gives a zone one of the ChildHolders of an earlier ledger. It does nothing once
// the zone has been read.
func (l *Ledger) ExpectChildHolder(zone string, h ChildHolder) {
	if z := l.zones[zone]; z != nil && !z.read && h.Name.Within(z.Domain) {
		z.childHolders[h.Name] = append(z.childHolders[h.Name], h)
	}
}

// unreadEntry returns the entry for what an earlier ledger has stored with a zone about a name. That
// is in a child zone if one has been added since. It returns nil once either zone has been read.
func (l *Ledger) unreadEntry(zone string, name record.Name) *entry {
	z := l.zones[zone]
	if z == nil || z.read || !name.Within(z.Domain) || l.zoneFor(z.View, name).read {
		return nil
	}
	return l.zoneFor(z.View, name).entry(name)
}

// moveReservation passes a free name's reservation and handover to the zone that has the name from now on.
func (l *Ledger) moveReservation(from *entry, to *zone) {
	h, handed := from.zone.handovers[from]
	if from.firstHolder != nil || from.reservation == nil && !handed {
		return
	}
	e := to.entry(from.name)
	e.reservation, from.reservation = from.reservation, nil
	l.setHandover(e, h.From, h.To)
	l.markDirty(e)
}
