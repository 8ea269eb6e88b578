package ledger

import (
	"slices"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// maxHolders is how many objects of one namespace can share a slot. When one of them changes, the ledger
// merges the targets of all again, and the limit bounds what one namespace can add to that work. Each namespace
// is counted by itself, so that none can crowd another out of a name that they share.
const maxHolders = 5000

// capacity is one namespace's use of a slot.
type capacity struct {
	holders int
	waiting *waitList
}

// capacityOf returns nil if the slot has never had maxHolders, and so has no need to count.
func (s *slot) capacityOf(namespace string) *capacity {
	if s.capacities == nil {
		if len(s.holders) < maxHolders {
			return nil
		}
		s.capacities = map[string]*capacity{}
		for _, b := range s.holders {
			b.countAsHolder(+1)
		}
	}
	if s.capacities[namespace] == nil {
		s.capacities[namespace] = &capacity{waiting: newWaitList()}
	}
	return s.capacities[namespace]
}

func (b *binding) countAsHolder(n int) {
	if b.slot.capacities != nil {
		b.slot.capacityOf(b.namespace()).holders += n
	}
}

func (c *capacity) full() bool { return c != nil && c.holders >= maxHolders }

// withinCapacity judges a binding that has passed the acquireRules. If it reports false, it has
// given the binding its problem.
func withinCapacity(b *binding) bool {
	c := b.slot.capacityOf(b.namespace())
	if !c.full() {
		return true
	}
	c.waiting.insert(b)
	b.problem = claim.Problemf(v1alpha1.CauseUnsupported,
		"hostname %q is shared by %d objects of this namespace, which is the limit; wait until enough of them have left, or choose another name",
		b.entry().name, maxHolders)
	return false
}

func (b *binding) waitsForCapacity() bool {
	if b.waiter == nil {
		return false
	}
	c := b.slot.capacities[b.namespace()]
	return c != nil && b.waiter.list == c.waiting
}

// lacksOnlyRoom reports whether a binding waits for room in its slot, and the holders have neither
// offered it the name nor ceased to trust its namespace.
func (l *Ledger) lacksOnlyRoom(b *binding) bool {
	return b.waitsForCapacity() && !b.succeeds() && namespaceAgrees(l, b).None()
}

// offerCapacity has the oldest binding that waits for room judged again, if there is some. Its admission
// offers what is left to the next, so a holder that leaves does not wake all who wait.
func (l *Ledger) offerCapacity(c *capacity) {
	if c != nil && c.waiting.Len() > 0 && !c.full() {
		l.queueAdmission(c.waiting.oldest())
	}
}

// reviewCapacities offers each namespace its room in the slot, and forgets the namespaces that have left.
func (l *Ledger) reviewCapacities(s *slot) {
	for namespace, c := range s.capacities {
		l.offerCapacity(c)
		if c.holders == 0 && c.waiting.Len() == 0 {
			delete(s.capacities, namespace)
		}
	}
}

// roomToRestore returns a test of whether a search may give the slot back to a binding. The backend
// does not store which objects shared the slot and which waited. So a binding may pass the limit if it may have
// brought a stored target that no holder brings, or a restart would delete that target.
func (s *slot) roomToRestore() func(*binding) bool {
	// missing are the stored targets that the first compared holders do not bring.
	var missing []record.Set
	var compared int
	return func(b *binding) bool {
		if !s.capacityOf(b.namespace()).full() {
			return true
		}
		if compared == 0 {
			missing = s.ours()
		}
		if compared < len(s.holders) {
			var brought []record.Set
			for _, holder := range s.holders[compared:] {
				brought = append(brought, holder.sets...)
			}
			missing, compared = without(missing, brought), len(s.holders)
		}
		if len(missing) > 0 && (b.addressless() || b.claimant.Paused && !b.bringsOnlyStored()) {
			return true // Its last targets are not those that it asks for.
		}
		return slices.ContainsFunc(b.request.Sets, func(set record.Set) bool {
			return slices.ContainsFunc(set.Targets, func(target record.Target) bool { return hasTarget(missing, set.ID, target) })
		})
	}
}
