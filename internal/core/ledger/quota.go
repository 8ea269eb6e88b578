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

// usesQuota reports whether acquiring the slot would count a further name against the
// binding's namespace. Sharing a name does not, nor does adding a type to one that counts.
func (b *binding) usesQuota() bool {
	e := b.entry()
	return b.quota != policy.NoQuota && b.slot.holder() == nil && e.charged == nil &&
		(e.firstHolder == nil || e.firstHolder.namespace() == b.namespace()) && !b.served()
}

// withinQuota judges a binding whose claimant is about to take so many other names in the
// zone. If it reports false, it has given the binding its problem.
func withinQuota(b *binding, taking policy.Quota) bool {
	if !b.usesQuota() {
		return true
	}
	q := b.zone().quota(b.namespace())
	if q.used+taking < b.quota {
		return true
	}
	q.waiting.Insert(b.claimant)
	b.problem = claim.Problemf(v1alpha1.CauseQuotaExceeded,
		"hostname %q is over the namespace's quota of %d names in DNS zone %s; give up another name, or ask for a higher maxNames",
		b.entry().name, b.quota, b.zone().Domain)
	return false
}

// charge counts a name against the quota of the namespace that has it, and against no other.
func (l *Ledger) charge(e *entry) {
	var due *quota
	for _, s := range e.slots {
		if h := s.holder(); h != nil && h.quota != policy.NoQuota && h.namespace() == e.firstHolder.namespace() {
			due = e.zone.quota(h.namespace())
		}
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
