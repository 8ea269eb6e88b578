package ledger

import (
	"cmp"
	"slices"
	"time"
)

// waitList has the bindings that wait for room in a quota or a slot. The oldest is last, where it is
// cheapest to take out.
type waitList []waiter

// waiter keeps the age that its claimant had, so that an edit cannot break the list's order.
type waiter struct {
	created time.Time
	binding *binding
}

func (list *waitList) insert(b *binding) {
	w := waiter{b.claimant.Created, b}
	i, _ := slices.BinarySearchFunc(*list, w, func(x, y waiter) int {
		return cmp.Or(y.created.Compare(x.created), y.binding.object().Compare(x.binding.object()))
	})
	*list = slices.Insert(*list, i, w)
}

func (list *waitList) remove(b *binding) {
	for i, w := range slices.Backward(*list) {
		if w.binding == b {
			*list = slices.Delete(*list, i, i+1)
			return
		}
	}
}

func (list *waitList) oldest() *binding { return (*list)[len(*list)-1].binding }

func (b *binding) stopWaiting() {
	if b.waitList != nil {
		b.waitList.remove(b)
		b.waitList = nil
	}
	if q := b.zone().quotas[b.namespace()]; q != nil {
		q.waitingTogether.Delete(b)
	}
}
