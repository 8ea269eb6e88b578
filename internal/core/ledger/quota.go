package ledger

import (
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/policy"
)

// quota is one namespace's use of one zone.
type quota struct {
	used policy.Quota
	// waiting claimants were refused for it, and are judged again when used changes.
	waiting sets.Set[*claimant]
}

func (z *zone) quota(namespace string) *quota {
	q := z.quotas[namespace]
	if q == nil {
		q = &quota{waiting: sets.New[*claimant]()}
		z.quotas[namespace] = q
	}
	return q
}

// metered reports whether seating the ask would use up quota. Sharing a name does not.
func (a *binding) metered() bool {
	return a.quota != policy.NoQuota && a.at.holder() == nil && !a.served()
}

// withinQuota judges a metered ask, whose claimant is about to take so many other
// names in the zone.
func withinQuota(a *binding, taking policy.Quota) claim.Problem {
	q := a.at.zone.quota(a.by.Object.Namespace)
	if q.used+taking < a.quota {
		return claim.Problem{}
	}
	q.waiting.Insert(a.by)
	return claim.Problemf(v1alpha1.CauseQuotaExceeded,
		"hostname %q is over the namespace's quota of %d names in DNS zone %s; give up another name, or ask for a higher maxNames",
		a.at.name, a.quota, a.at.zone.Domain)
}

// charge counts a name against its holder's quota, and against no other.
func (l *Ledger) charge(e *entry) {
	var due *quota
	if h := e.holder(); h != nil && h.quota != policy.NoQuota {
		due = e.zone.quota(h.by.Object.Namespace)
	}
	if due != e.charged {
		l.count(e.charged, -1)
		l.count(due, +1)
		e.charged = due
	}
}

func (l *Ledger) count(q *quota, names policy.Quota) {
	if q == nil {
		return
	}
	q.used += names
	for c := range q.waiting {
		l.queueAdmission(c)
	}
	clear(q.waiting)
}
