package ledger

import (
	"slices"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/policy"
)

// queueAdmission has Settle judge the names that a claimant does not have yet.
func (l *Ledger) queueAdmission(c *claimant) {
	if !c.toAdmit {
		c.toAdmit = true
		l.toAdmit.push(c)
	}
}

// touch notes that a claimant's verdicts may have changed.
func (l *Ledger) touch(c *claimant) {
	l.effects.Objects.Insert(c.Object)
	l.effects.Namespaces.Insert(c.Object.Namespace)
}

// admit gives a claimant every name that it can have, all in one step, so that
// nobody comes between two names of an all-or-nothing claim.
func (l *Ledger) admit(c *claimant) {
	c.toAdmit = false
	l.touch(c)

	// Names that stand or fall together come first, and have first call on a quota.
	var together, alone []*binding
	for _, a := range c.bindings {
		if c.AllOrNothing && a.request.Origin == claim.Asked {
			together = append(together, a)
		} else {
			alone = append(alone, a)
		}
	}
	l.admitTogether(c, together)
	for _, a := range alone {
		switch {
		case a.holding && a.parent != nil && l.frozen.Has(a.parent.at):
			// It stays until its parent's fate is known.
		case a.parent != nil && !a.parent.holding:
			l.release(a, a.parent.at.departure)
			a.problem = withheld(a)
		case !a.holding:
			if a.problem = l.judge(a); a.problem.None() && a.metered() {
				a.problem = withinQuota(a, 0)
			}
			l.take(a)
		}
	}
}

// admitTogether takes names all or nothing, in each view by itself.
func (l *Ledger) admitTogether(c *claimant, bindings []*binding) {
	astray := slices.ContainsFunc(c.unbound, func(s stray) bool {
		return s.request.Origin == claim.Asked && s.problem.Outcome() == v1alpha1.Refused
	})
	blocked := map[string]bool{}
	for _, a := range bindings {
		if !a.holding {
			a.problem = l.judge(a)
		}
		blocked[a.at.zone.View] = blocked[a.at.zone.View] || astray || blocks(a.problem)
	}

	// A quota is judged only for names that would otherwise be taken.
	overQuota := map[string]bool{}
	taking := map[*zone]policy.Quota{}
	for _, a := range bindings {
		if z := a.at.zone; !a.holding && a.problem.None() && !blocked[z.View] && a.metered() {
			a.problem = withinQuota(a, taking[z])
			taking[z]++
			overQuota[z.View] = overQuota[z.View] || !a.problem.None()
		}
	}

	for _, a := range bindings {
		switch view := a.at.zone.View; {
		case a.holding || !a.problem.None():
		case blocked[view] || overQuota[view]:
			a.problem = withheld(a)
		default:
			l.take(a)
		}
	}
}

// blocks reports whether one name's problem holds up the rest of an
// all-or-nothing claim. Having no address yet is no fault.
func blocks(o claim.Problem) bool {
	return !o.None() && o.Cause != v1alpha1.CauseNoAddress && o.Cause != v1alpha1.CauseAddressHeld
}

func withheld(a *binding) claim.Problem {
	return claim.Problemf(v1alpha1.CauseWithheld,
		"hostname %q is not published until the object's other names can be", a.at.name)
}

// take seats an ask that nothing stands in the way of, unless it needs no seat.
func (l *Ledger) take(a *binding) {
	if a.problem.None() && !a.served() {
		l.acquire(a, a.request.Sets)
		l.charge(a.at)
	}
}
