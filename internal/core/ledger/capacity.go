package ledger

import (
	"slices"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
)

// maxContenders is how many objects of one namespace can share a slot or be refused it. When one of them changes,
// the ledger may merge the targets of all again, or judge all again, and the limit bounds what one namespace can add
// to that work. Each namespace is counted by itself, so that none can crowd another out of a name that they share.
const maxContenders = 5000

// capacity is one namespace's use of a slot.
type capacity struct {
	contenders int
	// waiting are the bindings beyond the limit. No rule is tried on them until they have room.
	waiting *waitList
}

// capacityOf returns nil if the slot has never had more than maxContenders bindings, and so has no need to count.
func (s *slot) capacityOf(namespace string) *capacity {
	if s.capacities == nil {
		if len(s.bindings) <= maxContenders {
			return nil
		}
		s.capacities = map[string]*capacity{}
		for _, b := range s.bindings {
			if b.contends {
				s.capacityOf(b.namespace()).contenders++
			}
		}
	}
	if s.capacities[namespace] == nil {
		s.capacities[namespace] = &capacity{waiting: newWaitList()}
	}
	return s.capacities[namespace]
}

// contend counts a binding against its namespace's capacity, until it is unbound.
func (b *binding) contend() {
	if !b.contends && b.slot.capacities != nil {
		b.slot.capacityOf(b.namespace()).contenders++
	}
	b.contends = true
}

func (b *binding) stopContending() {
	if b.contends && b.slot.capacities != nil {
		b.slot.capacityOf(b.namespace()).contenders--
	}
	b.contends = false
}

func (c *capacity) full() bool { return c != nil && c.contenders >= maxContenders }

// withinCapacity reports whether a binding is a contender, and makes it one if there is room. If it
// reports false, it has given the binding its problem.
func withinCapacity(b *binding) bool {
	// Derived PTR records are never pooled, and those that are refused are bystanders.
	if b.contends || b.isDerivedPTR() {
		return true
	}
	c := b.slot.capacityOf(b.namespace())
	if !c.full() {
		b.contend()
		return true
	}
	c.waiting.insert(b)
	b.sets, b.problem = nil, claim.Problemf(v1alpha1.CauseUnsupported,
		"hostname %q is asked for by %d objects of this namespace, which is the limit; wait until enough of them have left, or choose another name",
		b.entry().name, maxContenders)
	return false
}

// waitsForCapacity also holds for a derived binding whose parent waits.
func (b *binding) waitsForCapacity() bool {
	if b.parent != nil && !b.holding && b.parent.waitsForCapacity() {
		return true
	}
	if b.waiter == nil {
		return false
	}
	c := b.slot.capacities[b.namespace()]
	return c != nil && b.waiter.list == c.waiting
}

// offerCapacity has the oldest binding that waits for room judged again, if there is some. Its admission
// offers what is left to the next, so a contender that leaves does not wake all who wait.
func (l *Ledger) offerCapacity(c *capacity) {
	if c != nil && c.waiting.Len() > 0 && !c.full() {
		l.queueAdmission(c.waiting.oldest())
	}
}

// reviewCapacities offers each namespace its room in the slot, and forgets the namespaces that have left.
func (l *Ledger) reviewCapacities(s *slot) {
	for namespace, c := range s.capacities {
		l.offerCapacity(c)
		if c.contenders == 0 && c.waiting.Len() == 0 {
			delete(s.capacities, namespace)
		}
	}
}

// hasRoomToRestore reports whether a search may give the slot back to a binding. The backend does not store which
// objects shared the slot and which waited. So the limit keeps out only those whose absence changes nothing.
func (b *binding) hasRoomToRestore() bool {
	return b.contends || !b.slot.capacityOf(b.namespace()).full() || !b.duplicates(b.slot.holder())
}

// duplicates reports whether the binding brings the same targets as a holder, which may be nil, on the same terms.
func (b *binding) duplicates(holder *binding) bool {
	if holder == nil {
		return false
	}
	own, theirs := b.claimant, holder.claimant
	return b.namespace() == holder.namespace() && sameTargets(b.sets, holder.sets) && b.faultless() && !b.isParent && !own.Paused &&
		own.Steering == nil && theirs.Steering == nil && own.TransferTo == theirs.TransferTo && slices.Equal(own.SharedWith, theirs.SharedWith)
}
