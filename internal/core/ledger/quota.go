package ledger

import (
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/policy"
)

// maxWaitingTogether is how many claims over one quota are told which of their new names would fit. That changes with
// each name that the namespace takes or gives up. So further claims are told that none fits, which stays true.
const maxWaitingTogether = 100

// quota is one namespace's use of one zone.
type quota struct {
	used policy.Quota
	// waiting has the bindings that were refused for it, by the value that used must fall below.
	waiting map[policy.Quota]*waitList
	// waitingTogether has those that were refused after other new names of their claim or transfer. The key is
	// used at the time of the refusal: once that differs, other names find no room, and the verdicts change.
	waitingTogether map[policy.Quota]map[*claimant]sets.Set[*binding]
	// probes is nil until the namespace has asked for one.
	probes *probeQuota
}

func (z *zone) quota(namespace string) *quota {
	q := z.quotas[namespace]
	if q == nil {
		q = &quota{waiting: map[policy.Quota]*waitList{}, waitingTogether: map[policy.Quota]map[*claimant]sets.Set[*binding]{}}
		z.quotas[namespace] = q
	}
	return q
}

// usesQuota reports whether acquiring the slot would count a further name against the
// binding's namespace. Sharing a name does not, nor does adding a type to one that counts.
func (b *binding) usesQuota() bool {
	e := b.entry()
	if b.quota != policy.NoQuota && b.succeeds() {
		return true
	}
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
	b.stopWaiting()
	q.wait(b, taking)
	b.problem = quotaExceeded(b)
	return false
}

func quotaExceeded(b *binding) claim.Problem {
	return claim.Problemf(v1alpha1.CauseQuotaExceeded,
		"hostname %q is over the namespace's quota of %d names in DNS zone %s; give up another name, or ask for a higher maxNames",
		b.entry().name, b.quota, b.zone().Domain)
}

// overQuotaAsAWhole reports whether a binding is told of the quota though it would fit by itself, because its
// claim's new names in the zone do not fit together, and waitingTogether has no room for the claim.
func (b *binding) overQuotaAsAWhole(newNames policy.Quota) bool {
	if !b.usesQuota() {
		return false
	}
	q := b.zone().quota(b.namespace())
	return q.used+newNames > b.quota && !q.mayWaitTogether(b.claimant)
}

func (q *quota) mayWaitTogether(c *claimant) bool {
	claimants := 0
	for _, refused := range q.waitingTogether {
		if refused[c] != nil {
			return true
		}
		claimants += len(refused)
	}
	return claimants < maxWaitingTogether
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
	if len(q.waitingTogether) > 0 {
		l.changedQuotas = append(l.changedQuotas, q)
	}
	l.offerQuota(q)
}

// retryChangedQuotas brings the verdicts of waitingTogether up to date. It comes after all admissions, so
// a rename, which leaves the count as it was, wakes nobody.
func (l *Ledger) retryChangedQuotas() {
	for _, q := range l.changedQuotas {
		for used, refused := range q.waitingTogether {
			if used == q.used {
				continue
			}
			for _, bindings := range refused {
				for b := range bindings {
					l.queueAdmission(b)
				}
			}
			delete(q.waitingTogether, used)
		}
	}
	l.changedQuotas = nil
}

// wait lists a binding that has found no room, after its claimant's other new names.
func (q *quota) wait(b *binding, taking policy.Quota) {
	limit := b.quota - taking
	if q.waiting[limit] == nil {
		q.waiting[limit] = newWaitList()
	}
	q.waiting[limit].insert(b)
	if taking == 0 || !q.mayWaitTogether(b.claimant) {
		return
	}
	refused := q.waitingTogether[q.used]
	link(&refused, b.claimant, b, true)
	q.waitingTogether[q.used] = refused
}

func (q *quota) stopWaitingTogether(b *binding) {
	for used, refused := range q.waitingTogether {
		link(&refused, b.claimant, b, false)
		if len(refused) == 0 {
			delete(q.waitingTogether, used)
		}
	}
}

// unlistAllButLastName takes an all-or-nothing claim's refused bindings off the lists in waiting, but for its
// last name in each zone. Room for its first names alone is of no use to it.
func unlistAllButLastName(refused []*binding) {
	last := map[*zone]*entry{}
	for _, b := range refused {
		last[b.zone()] = b.entry()
	}
	for _, b := range refused {
		if b.entry() != last[b.zone()] {
			b.leaveWaitList()
		}
	}
}

// offerQuota has the oldest binding that waits under each quota with room judged again. Its
// admission offers what room is left to the next, so a freed name does not wake all who wait.
func (l *Ledger) offerQuota(q *quota) {
	if q == nil {
		return
	}
	for limit, list := range q.waiting {
		if list.Len() == 0 {
			delete(q.waiting, limit)
		} else if q.used < limit {
			l.queueAdmission(list.oldest())
		}
	}
}
