package ledger

import (
	"slices"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/policy"
)

// queueAdmission has Settle judge a binding if it does not hold its slot, and those of the same
// claimant that depend on it.
func (l *Ledger) queueAdmission(b *binding) {
	if c := b.claimant; !b.queued {
		b.queued, c.toAdmit = true, append(c.toAdmit, b)
		l.queueClaimant(c)
	}
}

func (l *Ledger) queueClaimant(c *claimant) {
	if !c.queued {
		c.queued = true
		l.toAdmit.Push(c)
	}
}

// takeQueued returns, in the claim's order, the bindings that admit must look at: those that are
// queued, the names that stand or fall with them, and the names that are derived from them.
func (c *claimant) takeQueued() (together, alone []*binding) {
	isTogether := func(b *binding) bool {
		return c.AllOrNothing && b.request.Origin == claim.Asked && !b.takesOverMarked() && !b.replacesHandedOver()
	}
	queued := slices.DeleteFunc(c.toAdmit, func(b *binding) bool { return b.unbound })
	c.toAdmit, c.queued = nil, false
	allTogether := c.incomplete || slices.ContainsFunc(queued, func(b *binding) bool { return isTogether(b) && !b.holding })

	candidates := queued
	if allTogether || slices.ContainsFunc(queued, func(b *binding) bool { return b.isParent }) {
		candidates = append(slices.Clip(c.bindings), c.kept...)
	} else {
		slices.SortFunc(candidates, func(a, b *binding) int { return a.position - b.position })
	}
	for _, b := range candidates {
		switch {
		case isTogether(b):
			if allTogether {
				together = append(together, b)
			}
		case b.queued, b.parent != nil && (b.parent.queued || isTogether(b.parent) && allTogether):
			alone = append(alone, b)
		}
	}
	for _, b := range queued {
		b.queued = false
	}
	return together, alone
}

// touch notes that a claimant's verdicts may have changed.
func (l *Ledger) touch(c *claimant) {
	l.effects.Objects.Insert(c.Object)
	if c.ns.withUnpublished.Has(c) {
		l.effects.Namespaces.Insert(c.Object.Namespace)
	}
}

// admit gives a claimant every slot that it can have, all in one step, so that
// nobody comes between two names of an all-or-nothing claim.
func (l *Ledger) admit(c *claimant) {
	l.touch(c)
	// Names that stand or fall together come first, and have first call on a quota.
	together, alone := c.takeQueued()
	l.admitTogether(c, together)
	c.incomplete = slices.ContainsFunc(together, func(b *binding) bool { return !b.holding })

	for _, b := range alone {
		switch {
		case b.holding && b.parent != nil && (b.parent.slot.search == searchWaiting || b.isDerivedPTR() && !b.parent.zone().read):
			// A derived name stays until it is known who holds its parent.
		case b.parent != nil && !b.parent.holding:
			l.release(b, reason(b.parent.slot.givenUp()))
			b.stopWaiting()
			b.problem = withheld(b)
		case !b.holding && l.judge(b) && withinQuota(b, 0):
			l.take(b)
		}
	}
	for _, b := range slices.Concat(together, alone) {
		l.queueTransfer(b.entry()) // What a transfer waits for depends on the problems of those who ask.
		l.offerQuota(b.zone().quotas[c.Object.Namespace])
		l.offerCapacity(b.slot.capacities[c.Object.Namespace])
	}
}

// admitTogether takes new names all or nothing, in each view by itself. A name that the
// claimant has already is not new, so its further types are judged one by one.
func (l *Ledger) admitTogether(c *claimant, bindings []*binding) {
	if len(bindings) == 0 {
		return
	}
	refusedEverywhere := slices.ContainsFunc(c.unbound, func(u unbound) bool {
		return c.Requests[u.index].Origin == claim.Asked && u.problem.Outcome() == v1alpha1.Refused
	})
	blocked, held := map[string]bool{}, map[*entry]bool{}
	var eligible []*binding
	for _, b := range bindings {
		if b.holding {
			// Sharing a slot does not count: a new ledger cannot tell a sharer from one that was withheld.
			held[b.entry()] = held[b.entry()] || b.slot.holder() == b
		} else if l.judge(b) {
			eligible = append(eligible, b)
		}
		blocked[b.zone().View] = blocked[b.zone().View] || refusedEverywhere || blocks(b.problem)
	}

	// A quota is judged only for names that would otherwise be taken.
	overQuota := map[string]bool{}
	taking := map[*zone]policy.Quota{}
	var last *entry
	var refused []*binding
	eligible = slices.DeleteFunc(eligible, func(b *binding) bool {
		z := b.zone()
		if blocked[z.View] && !held[b.entry()] || !b.usesQuota() {
			return false
		}
		if b.entry() != last {
			last = b.entry()
			taking[z]++
		}
		over := !withinQuota(b, taking[z]-1)
		overQuota[z.View] = overQuota[z.View] || over
		if over && !held[b.entry()] {
			refused = append(refused, b)
		}
		return over
	})
	unlistAllButLastName(refused)

	for _, b := range eligible {
		switch view := b.zone().View; {
		case held[b.entry()] || !blocked[view] && !overQuota[view]:
			l.take(b)
		case !blocked[view] && b.overQuotaAsAWhole(taking[b.zone()]):
			b.problem = quotaExceeded(b)
		case b.problem.None():
			b.problem = withheld(b)
		}
	}
}

// blocks reports whether one name's problem holds up the rest of an
// all-or-nothing claim. Having no address yet is no fault.
func blocks(p claim.Problem) bool {
	return !p.None() && p.Cause != v1alpha1.CauseNoAddress && p.Cause != v1alpha1.CauseAddressHeld
}

func withheld(b *binding) claim.Problem {
	return claim.Problemf(v1alpha1.CauseWithheld,
		"hostname %q is not published until the object's other names can be", b.entry().name)
}

// take has a binding that has passed judge acquire its slot, unless its records are there already,
// or the slot is yet to be transferred.
func (l *Ledger) take(b *binding) {
	switch {
	case b.served():
	case b.succeeds():
		l.awaitTransfer(b)
	default:
		b.entry().clearForHandover(b)
		l.notePassedWhilePaused(b)
		l.acquire(b, b.sets)
		l.charge(b.entry())
	}
}
