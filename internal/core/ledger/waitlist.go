package ledger

import (
	"cmp"
	"container/heap"
	"time"
)

// waitList is a heap of the bindings that wait for room in a quota or a slot, with the oldest on top.
type waitList []*waiter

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
	heap.Push(list, b.waiter)
}

func (list *waitList) oldest() *binding { return (*list)[0].binding }

func (b *binding) stopWaiting() {
	if w := b.waiter; w != nil {
		heap.Remove(w.list, w.index)
		b.waiter = nil
	}
	if q := b.zone().quotas[b.namespace()]; q != nil {
		q.waitingTogether.Delete(b)
	}
}

func (list *waitList) Len() int { return len(*list) }

func (list *waitList) Less(i, j int) bool {
	x, y := (*list)[i], (*list)[j]
	return cmp.Or(x.created.Compare(y.created), x.binding.object().Compare(y.binding.object())) < 0
}

func (list *waitList) Swap(i, j int) {
	x, y := (*list)[i], (*list)[j]
	(*list)[i], (*list)[j], x.index, y.index = y, x, j, i
}

func (list *waitList) Push(item any) {
	w := item.(*waiter)
	w.index, *list = len(*list), append(*list, w)
}

func (list *waitList) Pop() any {
	last := len(*list) - 1
	w := (*list)[last]
	(*list)[last], *list = nil, (*list)[:last]
	return w
}
