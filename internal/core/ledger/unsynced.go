package ledger

import (
	"slices"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Unknown is not empty. While a kind is unsynced, any stored target that no known object
// brings may be one of its objects'. Such targets stay, and known objects go on changing theirs.

// Watch says that claims of a kind are on their way. Until Synced, what its objects may
// hold is left as it is.
func (l *Ledger) Watch(kind record.Kind) { l.setSynced(kind, false) }

// Synced says that every claim of a kind has been set: from now on an object
// without a claim asks for nothing.
func (l *Ledger) Synced(kind record.Kind) { l.setSynced(kind, true) }

func (l *Ledger) setSynced(kind record.Kind, synced bool) {
	_, watched := l.synced[kind]
	l.synced[kind] = synced
	l.retryIncomplete()
	if !watched {
		l.observeHeldBy(kind)
	}
}

// Unwatch says that a kind is watched no longer, so that its records stay as they are. The claims
// of its objects must have been removed, as unexplained, in the same step.
func (l *Ledger) Unwatch(kind record.Kind) {
	delete(l.synced, kind)
	l.retryIncomplete()
	l.observeHeldBy(kind)
}

// observeHeldBy looks again at the records that a kind holds, which have just become ours to
// change, or have ceased to be.
func (l *Ledger) observeHeldBy(kind record.Kind) {
	for _, z := range l.zones {
		for _, e := range z.entries {
			if slices.ContainsFunc(e.observedParts, func(set record.Set) bool { return set.Owner.Holder.Kind == kind }) {
				l.observe(e, e.observed)
			}
		}
	}
}

// unsyncedKind returns the first of the kinds that are watched and not synced.
func (l *Ledger) unsyncedKind() (first record.Kind, found bool) {
	for kind, synced := range l.synced {
		if !synced && (!found || kind < first) {
			first, found = kind, true
		}
	}
	return first, found
}

func (z *zone) allSynced() bool {
	for _, synced := range z.kinds {
		if !synced {
			return false
		}
	}
	return true
}

// mayYetClaim reports whether an object could have a claim that has not been judged yet.
func (l *Ledger) mayYetClaim(object record.Object) bool {
	if c := l.claimants[object]; c != nil {
		return !c.ns.known || c.requestsUnknown()
	}
	synced, watched := l.synced[object.Kind]
	return watched && !synced
}

// requestsUnknown reports whether this ledger has never learnt what the object asks for.
func (c *claimant) requestsUnknown() bool { return c.KeepsRecords && len(c.Requests) == 0 }

// trackIncomplete ends each search. Once every kind is synced, no target is unaccounted for.
func (l *Ledger) trackIncomplete(s *slot) {
	if s.search != searchWaiting && (s.provisional || len(s.unaccounted) > 0) {
		if _, unsynced := l.unsyncedKind(); !unsynced {
			s.provisional, s.unaccounted = false, nil
		}
	}
	if s.search == searchWaiting || len(s.unaccounted) > 0 || !s.entry.zone.allSynced() && len(s.unwatched()) > 0 {
		l.incomplete.Insert(s)
		l.trackAwaiting(s)
	} else {
		l.incomplete.Delete(s)
	}
}

func (l *Ledger) retryIncomplete() {
	for s := range l.incomplete {
		l.steps++
		l.markDirty(s.entry)
	}
}

// trackAwaiting lists a slot under those of its stored holders, here or in another zone, whose requests are unknown.
func (l *Ledger) trackAwaiting(s *slot) {
	beforeMove, _ := l.setsBeforeMove(s.entry)
	for _, set := range slices.Concat(s.ours(), beforeMove) {
		if c := l.claimants[set.Owner.Holder]; c != nil && c.requestsUnknown() {
			link(&l.awaiting, c, s, true)
		}
	}
}

// retryAwaiting has the slots reviewed that wait for one object, whose claim has changed or gone.
func (l *Ledger) retryAwaiting(c *claimant) {
	for s := range l.awaiting[c] {
		l.steps++
		if l.incomplete.Has(s) {
			l.markDirty(s.entry)
		}
	}
	delete(l.awaiting, c)
}

// waitReason returns what the search for a slot's holder must wait for, if anything.
func (l *Ledger) waitReason(s *slot) claim.Problem {
	if !s.searching() {
		return claim.Problem{}
	}
	if problem := l.waitForMove(s.entry, s); !problem.None() {
		return problem
	}
	for _, set := range s.ours() {
		if l.mayYetClaim(set.Owner.Holder) {
			return waitForKind(s.entry, set.Owner.Holder.Kind)
		}
	}
	if kind, unsynced := l.unsyncedKind(); unsynced && s.mayHaveUnknownSuccessor() {
		return waitForKind(s.entry, kind)
	}
	return claim.Problem{}
}

func waitForKind(e *entry, kind record.Kind) claim.Problem {
	return claim.Problemf(v1alpha1.CauseSyncing, "hostname %q waits until every %s has been read", e.name, kind)
}

// mayHaveUnknownSuccessor reports whether the stored holder has gone, and left targets that no
// known object brings. Only the holder is stored, so one that shared with it may be of any kind.
func (s *slot) mayHaveUnknownSuccessor() bool {
	rest := s.storedTargets()
	if s.holder() != nil {
		rest = s.unaccounted
	}
	namespace := s.storedOwner().Holder.Namespace
	for _, b := range s.bindings {
		switch untried := b.candidate || s.search == searchDue; {
		case !untried:
		case b.stored():
			return false
		case b.trusts(namespace):
			rest = without(rest, b.request.Sets)
		}
	}
	return len(rest) > 0
}

// storedTargets returns the slot's live sets with no owner, as a pool can take them.
func (s *slot) storedTargets() []record.Set {
	live := filter(s.ours(), record.Set.Live)
	for i := range live {
		live[i].Owner, live[i].Shares, live[i].Settings = record.Owner{}, nil, live[i].Settings.WithWeights("")
	}
	return live
}

// mayBeUnsyncedSharers returns the stored targets that are not a holder's own, as far as can be
// told, and that an object of an unsynced kind could have brought.
func (l *Ledger) mayBeUnsyncedSharers(holder *binding) []record.Set {
	if _, unsynced := l.unsyncedKind(); !unsynced {
		return nil
	}
	stored := holder.slot.storedTargets()
	own := holder.asRequested(stored)
	if len(own) == 1 && len(own[0].Targets) == 1 && !holder.steeredByObject() || !holder.pools() {
		// A holder that is not steered has at least one target, and one that does not pool has all of its identifier.
		return without(stored, own)
	}
	return without(stored, holder.request.Sets)
}

// accountFor takes a sharer's targets out of those that are kept for unknown objects. While the
// holder itself is unknown the last ones stay, since it has at least one target.
func (s *slot) accountFor(b *binding) {
	if rest := without(s.unaccounted, b.request.Sets); b.holding && (len(rest) > 0 || s.search != searchWaiting) {
		s.unaccounted = rest
	}
}

// lastHolderLeft has the records of a pool wait, if the pool was found while a kind was unsynced:
// an object of that kind may have the same targets as the member that has left.
func (l *Ledger) lastHolderLeft(b *binding) {
	s := b.slot
	if _, unsynced := l.unsyncedKind(); unsynced && s.provisional && s.live() && (b.pools() || len(s.unaccounted) > 0) {
		s.on(mustWait)
		l.incomplete.Insert(s)
	}
	s.unaccounted = nil
}

// admitsWhileWaiting reports whether a binding may add its targets to a slot whose holder is not
// known yet. That takes a sign that the holder pools, since pooled targets push nobody out.
func (s *slot) admitsWhileWaiting(b *binding) bool {
	stored := filter(s.ours(), record.Set.Live)
	switch {
	case len(stored) == 0 || !b.pools() || slices.ContainsFunc(stored, unpoolable) || slices.ContainsFunc(b.sets, unpoolable):
		return false
	case s.entry.zone.MergeAlways:
		return true
	}
	return b.namespace() == stored[0].Owner.Holder.Namespace &&
		(s.holder() != nil || stored[0].Shared() || b.bringsOnlyStored() && !covers(b.request.Sets, stored))
}

func unpoolable(set record.Set) bool { return !set.Shareable() || hasOneTarget(set) }

// poolsWhileWaiting takes a member out of a pool whose holder is not known yet, once it asks for
// a set that would replace the pool's.
func poolsWhileWaiting(l *Ledger, b *binding) claim.Problem {
	if b.holding && b.slot.search == searchWaiting && slices.ContainsFunc(b.sets, unpoolable) {
		return l.waitReason(b.slot)
	}
	return claim.Problem{}
}

// holderKnown makes a binding wait while the holder of its slot is not known, and another
// namespace while that of any slot of the name is not.
func holderKnown(l *Ledger, b *binding) claim.Problem {
	e := b.entry()
	for _, s := range e.slots {
		if s.search != searchWaiting {
			continue
		}
		mayBeOthers := e.firstHolder == nil && !e.zone.MergeAlways && s.storedOwner().Holder.Namespace != b.namespace()
		if s == b.slot && !s.admitsWhileWaiting(b) || s != b.slot && mayBeOthers {
			if c := l.claimants[s.storedOwner().Holder]; c != nil && c.requestsUnknown() {
				// This wait lasts until someone mends that object, so it is not reported as work under way.
				return taken(b, "another object holds it; choose another name, or ask an admin to run `zonesmith explain` on this one")
			}
			return l.waitReason(s)
		}
	}
	return claim.Problem{}
}
