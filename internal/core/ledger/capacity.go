package ledger

import (
	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
)

// maxHolders is how many objects can share a slot. A change to one of them has the targets of all
// merged again, and the limit bounds how long other namespaces wait for that.
const maxHolders = 5000

func (s *slot) full() bool { return len(s.holders) >= maxHolders }

// withinCapacity judges a binding that has passed the acquireRules. If it reports false, it has
// given the binding its problem.
func withinCapacity(b *binding) bool {
	s := b.slot
	if !s.full() {
		return true
	}
	if s.waiting == nil {
		s.waiting = &waitList{}
	}
	b.waitList = s.waiting
	b.waitList.insert(b)
	b.problem = claim.Problemf(v1alpha1.CauseUnsupported,
		"hostname %q is shared by %d objects already, which is the limit; remove it from one of them, or choose another name", s.entry.name, maxHolders)
	return false
}

func (b *binding) waitsForCapacity() bool { return b.waitList != nil && b.waitList == b.slot.waiting }

// offerCapacity has the oldest binding that waits for a slot judged again, if the slot has room. Its
// admission offers what room is left to the next, so a holder that leaves does not wake all who wait.
func (l *Ledger) offerCapacity(s *slot) {
	if s.waiting != nil && len(*s.waiting) > 0 && !s.full() {
		l.queueAdmission(s.waiting.oldest())
	}
}
