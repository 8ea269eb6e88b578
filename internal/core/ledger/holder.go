package ledger

import (
	"cmp"
	"slices"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// review has an entry's dirty bindings checked if they hold, and judged again if they do not.
// It gives a slot to nobody new, unless the search finds that they had it before.
func (l *Ledger) review(e *entry) {
	e.queued = false
	l.toCompose.Insert(e)
	governed := l.governs(e)
	if governed {
		l.keepForPaused(e)
		l.restoreMoved(e)
		for _, s := range e.inSearchOrder() {
			l.search(s)
		}
	}
	if slices.ContainsFunc(e.observedParts, e.zone.unwatched) {
		// Who inherits those sets depends on what each of the other claimants asks for.
		e.allDirty = true
	}
	dirty := e.takeDirty()
	for _, b := range dirty {
		if b.holding && governed {
			l.checkHolding(b)
		}
		l.queueAdmission(b)
	}
	for _, s := range e.slots {
		l.reviewCapacities(s)
	}
	l.reviewReservation(e)
	l.reviewRestore(e)
	l.scheduleDeadline(e, dirty)
	l.charge(e)
	l.propagate(e)
	l.queueTransfer(e)
}

// checkHolding has a holding binding follow its request, or releases it.
func (l *Ledger) checkHolding(b *binding) {
	l.steps++
	usable, problem := l.usableSets(b)
	if outside := namespaceAgrees(l, b); !outside.None() && b.stored() {
		// ExternalDNS lets several namespaces have records at one name. Those of the namespaces
		// that do not get the name stay as they are, for as long as their object lists them.
		usable, problem = nil, outside
	}
	next := usable
	if b.claimant.Paused {
		usable, problem = l.pausedSets(b, usable, problem)
		next = usable
	} else if !problem.None() || len(usable) == 0 {
		next = record.Sort(slices.Concat(usable, l.lastGoodSets(b, usable)))
	}
	if len(b.sets) == 0 || len(next) == 0 || b.sets[0].ID != next[0].ID {
		b.slot.firsts = nil
	}
	b.problem = problem
	b.awaitWrite()

	switch {
	case len(next) == 0:
		// A DS record cannot outlast its delegation, whose deletion has been judged already.
		l.release(b, reason(b.slot.group == group(record.DS) && !b.entry().hasOurDelegation()))
	case len(usable) == 0 && problem.None():
		b.sets = next
		l.holdAddress(b)
	default:
		b.sets, b.holdUntil = next, time.Time{}
		if len(usable) > 0 {
			b.addressLoss = explained
		}
	}
	if b.holding && !cmp.Or(l.firstProblem(b, keepRules), vacated(l, b)).None() {
		// To leave a slot to other clusters deletes nothing that the brake is there to save.
		l.release(b, reason(!clustersAgree(l, b).None() && slices.ContainsFunc(b.entry().theirShares(), b.slot.group.contains)))
	}
	if b.holding {
		l.checkHealth(b)
	}
}

// lastGoodSets returns the sets that a holder goes on publishing in place of those that it
// asks for and cannot have. With no usable set, that is all that it had.
func (l *Ledger) lastGoodSets(b *binding, usable []record.Set) []record.Set {
	e := b.entry()
	mayStay := func(set record.Set) bool {
		_, denial := e.zone.AdmitHeld(b.claimant.ns.Namespace, e.name, []record.Set{set})
		return denial == nil && hasRoom(b, e.fit(set)).None() && (len(usable) == 0 || b.asksInVain(set.Type, usable)) &&
			!slices.ContainsFunc(usable, func(next record.Set) bool { return e.replaces(e.fit(next), e.fit(set)) })
	}
	last := filter(b.sets, mayStay)
	if !b.stored() {
		return last
	}
	stored := filter(b.asRequested(b.slot.ours()), mayStay)
	if len(last) == 0 {
		// Its last sets were never written, as when they lost a race with a foreign record.
		return stored
	}
	// It may have come to hold a pool after a restart, with no memory of what it brought.
	return append(last, filter(stored, func(set record.Set) bool {
		return b.asksInVain(set.Type, usable) && !slices.ContainsFunc(last, func(kept record.Set) bool { return e.replaces(e.fit(kept), e.fit(set)) })
	})...)
}

// asksInVain reports whether the binding asks for a set of a type, or for one that would take
// the place of that type, and that set is not among the usable ones.
func (b *binding) asksInVain(t record.Type, usable []record.Set) bool {
	takesPlace := func(asked record.Type) bool {
		return asked == t || isPlainAddress(asked) && t == record.CNAME || asked == record.CNAME && isPlainAddress(t)
	}
	return slices.ContainsFunc(b.request.Malformed, func(m claim.MalformedSet) bool { return takesPlace(m.Type) }) ||
		slices.ContainsFunc(b.request.Sets, func(set record.Set) bool { return takesPlace(set.Type) && indexOf(usable, set.Key()) < 0 })
}

func (l *Ledger) holdAddress(b *binding) {
	if b.holdUntil.IsZero() {
		b.holdUntil = l.now.Add(l.addressHold)
	}
	if !l.now.Before(b.holdUntil) {
		l.release(b, b.addressLoss)
		return
	}
	b.problem = claim.Problemf(v1alpha1.CauseAddressHeld,
		"hostname %q has lost its address; the last one is held for up to %s", b.entry().name, l.addressHold)
}

// acquire makes a binding the holder of its slot, or one that shares it.
func (l *Ledger) acquire(b *binding, sets []record.Set) {
	s, e := b.slot, b.entry()
	if s.search == searchWaiting && s.holder() == nil {
		s.unaccounted = s.storedTargets()
	}
	b.holding, b.candidate, b.sets, b.problem = true, false, sets, claim.Problem{}
	b.stopWaiting()
	l.ranks++
	b.rank, s.holders = l.ranks, append(s.holders, b)
	b.contend()
	if s.firsts != nil && (len(sets) == 0 || s.firstOf(sets[0].ID) == nil) {
		s.firsts = nil
	}
	s.on(acquired)
	s.leftTo = nil
	e.firstHolder, e.reservation = cmp.Or(e.firstHolder, b), nil
	l.markBindingDirty(b)
}

// release ends a binding's hold on its slot. One that shared the slot succeeds it, of the
// same namespace if possible. When no slot of the name is held any more, the name is reserved.
func (l *Ledger) release(b *binding, why reason) {
	if !b.holding {
		return
	}
	s, e := b.slot, b.entry()
	neighbour := func(other *binding) bool { return other.namespace() == b.namespace() }
	wasHolder := s.holder() == b
	s.holders = slices.DeleteFunc(s.holders, func(other *binding) bool { return other == b })
	if wasHolder && len(s.holders) > 0 {
		i := max(0, slices.IndexFunc(s.holders, neighbour))
		successor := s.holders[i]
		copy(s.holders[1:], s.holders[:i])
		s.holders[0], successor.rank = successor, b.rank
		// A holder answers to other clusters and to the markers for those who share with it.
		l.markBindingDirty(successor)
	}
	if slices.Contains(s.firsts, b) {
		s.firsts = nil
	}
	l.retrySuccessors(e)

	if s.search == searchWaiting {
		// The stored sets are not only this binding's, so its edit cannot explain their deletion.
		why = unexplained
	}
	if why == explained {
		s.allowDeletion(b.sets)
	}
	if s.holder() == nil {
		if why == explained {
			s.allowDeletion(s.ours())
		}
		l.lastHolderLeft(b)
	}
	l.forgetHealth(b)
	b.holding, b.sets, b.holdUntil, b.addressLoss = false, nil, time.Time{}, unexplained

	if e.firstHolder == b {
		e.firstHolder = cmp.Or(e.findHolding(neighbour), e.findHolding(func(*binding) bool { return true }))
		if e.firstHolder == nil {
			l.reserve(e, b.claimant)
		}
		if e.firstHolder == nil && why == unexplained {
			e.undoHandover(b)
		}
	}
	if s.holder() == nil && e.firstHolder != nil && neighbour(e.firstHolder) {
		s.leftTo = l.namedNamespaces(b.claimant)
	}
	l.markBindingDirty(b)
}

// findHolding returns the first binding that holds or shares one of the name's slots and
// passes a test, or nil.
func (e *entry) findHolding(test func(*binding) bool) *binding {
	for _, s := range e.slots {
		if i := slices.IndexFunc(s.holders, test); i >= 0 {
			return s.holders[i]
		}
	}
	return nil
}
