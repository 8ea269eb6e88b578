package ledger

import (
	"cmp"
	"time"

	"github.com/zonesmith/zonesmith/internal/core/minheap"
)

// waitList has the bindings that wait for room in a quota or a slot, oldest first.
type waitList struct{ minheap.Heap[*waiter] }

func newWaitList() *waitList {
	return &waitList{minheap.Heap[*waiter]{
		Compare: func(x, y *waiter) int {
			return cmp.Or(x.created.Compare(y.created), x.binding.object().Compare(y.binding.object()))
		},
		Placed: func(w *waiter, index int) { w.index = index },
	}}
}

// waiter is a binding's place in a waitList.
type waiter struct {
	binding *binding
	// created is the age that the claimant had, so that an edit cannot break the list's order.
	created time.Time
	list    *waitList
	index   int
}

func (list *waitList) insert(b *binding) {
	b.waiter = &waiter{binding: b, created: b.claimant.Created, list: list}
	list.Push(b.waiter)
}

func (list *waitList) oldest() *binding { return list.Peek().binding }

func (b *binding) leaveWaitList() {
	if w := b.waiter; w != nil {
		w.list.Remove(w.index)
		b.waiter = nil
	}
}

func (b *binding) stopWaiting() {
	b.leaveWaitList()
	if q := b.zone().quotas[b.namespace()]; q != nil {
		q.stopWaitingTogether(b)
	}
}
