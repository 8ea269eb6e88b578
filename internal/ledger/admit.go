package ledger

import (
	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/claim"
	"github.com/zonesmith/zonesmith/internal/policy"
)

// wake has Settle judge the names that a claimant does not have yet.
func (l *Ledger) wake(c *claimant) {
	if !c.toAdmit {
		c.toAdmit = true
		l.toAdmit.push(c)
	}
}

// touch notes that a claimant's verdicts may have changed.
func (l *Ledger) touch(c *claimant) {
	l.effects.Objects.Insert(c.Object)
	l.effects.Namespaces.Insert(c.Object.Namespace)
	if c.ns.claimants.Has(c) {
		c.ns.suspects.Insert(c)
	}
}

// admit gives a claimant every name that it can have, all in one step, so that
// nobody comes between two names of an all-or-nothing claim.
func (l *Ledger) admit(c *claimant) {
	c.toAdmit = false
	l.touch(c)

	// Names that stand or fall together come first, and have first call on a quota.
	var together, alone []*ask
	for _, a := range c.asks {
		if c.AllOrNothing && a.request.Origin == claim.Asked {
			together = append(together, a)
		} else {
			alone = append(alone, a)
		}
	}
	l.admitTogether(c, together)
	for _, a := range alone {
		switch {
		case a.parent != nil && !a.parent.seated:
			l.unseat(a, a.parent.at.departure)
			a.obstacle = withheld(a)
		case !a.seated:
			a.obstacle = l.judge(a, 0)
			l.take(a)
		}
	}
}

// admitTogether takes names all or nothing, in each view by itself.
func (l *Ledger) admitTogether(c *claimant, asks []*ask) {
	blockedEverywhere := false
	for _, s := range c.strays {
		blockedEverywhere = blockedEverywhere || s.request.Origin == claim.Asked
	}
	blocked := map[string]bool{}
	taking := map[*zone]policy.Quota{}
	for _, a := range asks {
		if !a.seated {
			a.obstacle = l.judge(a, taking[a.at.zone])
			if a.obstacle.None() && a.metered() {
				taking[a.at.zone]++
			}
		}
		if blocks(a.obstacle) {
			blocked[a.at.zone.View] = true
		}
	}
	for _, a := range asks {
		switch {
		case a.seated || !a.obstacle.None():
		case blockedEverywhere || blocked[a.at.zone.View]:
			a.obstacle = withheld(a)
		default:
			l.take(a)
		}
	}
}

// blocks reports whether one name's obstacle holds up the rest of an
// all-or-nothing claim. Having no address yet is no fault.
func blocks(o claim.Obstacle) bool {
	return !o.None() && o.Cause != v1alpha1.CauseNoAddress && o.Cause != v1alpha1.CauseAddressHeld
}

func withheld(a *ask) claim.Obstacle {
	return claim.Obstaclef(v1alpha1.CauseWithheld,
		"hostname %q is not published until the object's other names can be", a.at.name)
}

// judge returns what keeps an ask from a seat. The claimant is about to take
// other names in the zone, as many as taking says.
func (l *Ledger) judge(a *ask, taking policy.Quota) claim.Obstacle {
	if obstacle := firstObstacle(l, a, joinRules); !obstacle.None() || !a.metered() {
		return obstacle
	}
	q := a.at.zone.quota(a.by.Object.Namespace)
	if q.used+taking < a.quota {
		return claim.Obstacle{}
	}
	q.waiting.Insert(a.by)
	return claim.Obstaclef(v1alpha1.CauseQuotaExceeded,
		"hostname %q is over the namespace's quota of %d names in DNS zone %s; give up another name, or ask for a higher maxNames",
		a.at.name, a.quota, a.at.zone.Domain)
}

// metered reports whether seating the ask would use up quota.
func (a *ask) metered() bool { return a.quota != policy.NoQuota && a.at.holder() == nil }

// take seats an ask that nothing stands in the way of. At a frozen name that
// means only that the records already say what it asks for.
func (l *Ledger) take(a *ask) {
	if a.obstacle.None() && !l.frozen.Has(a.at) {
		l.seat(a, a.request.Sets)
		l.charge(a.at)
	}
}
