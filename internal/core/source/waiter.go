package source

import (
	"cmp"
	"hash/maphash"
	"time"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/minheap"
)

// waiter is an object that was refused for one of its namespace's limits.
type waiter struct {
	item    *item
	created time.Time
	counter counter
	// explained says whether the refused update was explained. asked is a hash of the names and types in that update.
	explained bool
	seed      maphash.Seed
	asked     uint64
	// index is the waiter's place in the counter's heap.
	index int
}

func newWaiter(it *item, u *Update, c counter) *waiter {
	seed := maphash.MakeSeed()
	return &waiter{item: it, created: u.Created, counter: c, explained: u.Explained, seed: seed, asked: hashAsked(seed, u.Requests)}
}

// explains reports whether the object's next update is explained. That update also carries out what the
// refused one would have deleted, so every change to the names and types since then must be explained.
func (w *waiter) explains(next *Update) bool {
	return w.explained && (next.Explained || w.asked == hashAsked(w.seed, next.Requests))
}

func hashAsked(seed maphash.Seed, requests []claim.Request) uint64 {
	var h maphash.Hash
	h.SetSeed(seed)
	for i := range requests {
		maphash.WriteComparable(&h, requests[i].Name)
		maphash.WriteComparable(&h, requests[i].Unroutable.Cause)
		for _, set := range requests[i].Sets {
			maphash.WriteComparable(&h, set.Key())
		}
	}
	return h.Sum64()
}

func oldestFirst(a, b *waiter) int {
	return cmp.Or(a.created.Compare(b.created), a.item.id.Compare(b.item.id))
}

func (l *limiter) wait(w *waiter) {
	if l.waiting[w.counter] == nil {
		l.waiting[w.counter] = &minheap.Heap[*waiter]{Compare: oldestFirst, Placed: func(w *waiter, index int) { w.index = index }}
	}
	l.waiting[w.counter].Push(w)
	l.waiters[w.item] = w
}

// stopWaiting returns nil if the object did not wait.
func (l *limiter) stopWaiting(it *item) *waiter {
	w := l.waiters[it]
	if w == nil {
		return nil
	}
	delete(l.waiters, it)
	if l.waiting[w.counter].Remove(w.index); l.waiting[w.counter].Len() == 0 {
		delete(l.waiting, w.counter)
	}
	return w
}

// nextWithRoom returns the oldest object that waits for a counter which has room now, or nil. It returns one
// at a time, so that room for one object does not wake all who wait.
func (l *limiter) nextWithRoom() *waiter {
	for ; len(l.mayHaveRoom) > 0; l.mayHaveRoom = l.mayHaveRoom[1:] {
		if c := l.mayHaveRoom[0]; !l.full(c) && l.waiting[c] != nil {
			return l.waiting[c].Peek()
		}
	}
	return nil
}
