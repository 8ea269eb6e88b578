package source

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/minheap"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// One change can bear on a whole group: a Gateway's on its routes, a transfer on a base name's underscore names.
// So each namespace has limits on what it adds to such groups. Once it has reached one, an object that would add
// more is refused and keeps its records, until there is room. No namespace uses up another's room.

// limit is one thing that a namespace's objects add up to.
type limit uint8

const (
	// followerLimit counts the objects whose claims have inputs, and are computed again when one of those changes.
	followerLimit limit = iota
	underscoreLimit
	// nameLimit bounds every other group, and the memory that one namespace's claims take.
	nameLimit
)

// counter is one namespace's count towards a limit. That of underscore names has one for each base name.
type counter struct {
	namespace string
	limit     limit
	base      record.Name
}

func (c counter) String() string {
	switch c.limit {
	case followerLimit:
		return "objects whose records follow other objects"
	case underscoreLimit:
		return "underscore names of " + string(c.base)
	default:
		return "names"
	}
}

// usage is what one object adds to its namespace's counters.
type usage struct {
	names, followers int32
	// underscore counts names by their base name.
	underscore map[record.Name]int
}

// after returns the usage once the object has made a claim.
func (u usage) after(c *claim.Claim) usage {
	if u.followers = int32(min(len(c.Inputs), 1)); c.KeepsRecords {
		return u // The ledger still has the names of its last claim.
	}
	u.names, u.underscore = int32(len(c.Requests)), nil
	for i := range c.Requests {
		if name := c.Requests[i].Name; strings.Contains(string(name), "_") {
			u.addUnderscoreName(name)
		}
	}
	return u
}

func (u *usage) addUnderscoreName(name record.Name) {
	if base := name.Base(""); base != name {
		if u.underscore == nil {
			u.underscore = map[record.Name]int{}
		}
		u.underscore[base]++
	}
}

// changeTo yields each counter that differs in the next usage, and by how much.
func (u usage) changeTo(next usage, namespace string) iter.Seq2[counter, int] {
	return func(yield func(counter, int) bool) {
		differs := func(l limit, base record.Name, by int) bool {
			return by == 0 || yield(counter{namespace, l, base}, by)
		}
		if !differs(followerLimit, "", int(next.followers-u.followers)) || !differs(nameLimit, "", int(next.names-u.names)) {
			return
		}
		for _, base := range slices.Sorted(slices.Values(changedKeys(u.underscore, next.underscore))) {
			if !differs(underscoreLimit, base, next.underscore[base]-u.underscore[base]) {
				return
			}
		}
	}
}

// limiter keeps the counters of all namespaces, and the objects that wait for room in them.
type limiter struct {
	max    map[limit]int
	counts map[counter]int
	// waiting has no counter without a waiter.
	waiting map[counter]*minheap.Heap[*waiter]
	waiters map[*item]*waiter
	// lowered are the counters that may have room for a waiter.
	lowered []counter
}

type waiter struct {
	item *item
	// created is the age that the item had, so that an object which is made anew cannot break the heap's order.
	created int64
	counter counter
	// index is the waiter's place in the counter's heap.
	index int
}

func oldestFirst(a, b *waiter) int {
	return cmp.Or(cmp.Compare(a.created, b.created), a.item.id.Compare(b.item.id))
}

func newLimiter() limiter {
	return limiter{
		max:     map[limit]int{followerLimit: 20_000, underscoreLimit: 10_000, nameLimit: 250_000},
		counts:  map[counter]int{},
		waiting: map[counter]*minheap.Heap[*waiter]{},
		waiters: map[*item]*waiter{},
	}
}

// admit counts an object's new claim and returns it, or else the refusal that takes its place. An object that adds
// nothing always passes. The last one to be admitted can take a counter beyond its limit, by the object's own size.
func (l *limiter) admit(it *item, c claim.Claim) claim.Claim {
	next := it.usage.after(&c)
	for counter, by := range it.usage.changeTo(next, it.id.Namespace) {
		if by > 0 && l.full(counter) {
			c = l.refuse(it, c, counter)
			next = it.usage.after(&c)
			break
		}
	}
	for counter, by := range it.usage.changeTo(next, it.id.Namespace) {
		if l.counts[counter] += by; l.counts[counter] == 0 {
			delete(l.counts, counter)
		}
		if by < 0 && l.waiting[counter] != nil {
			l.lowered = append(l.lowered, counter)
		}
	}
	it.usage = next
	return c
}

// refuse has an object wait for room in a counter. Unless it is a follower already, its inputs do not wake it meanwhile.
func (l *limiter) refuse(it *item, c claim.Claim, full counter) claim.Claim {
	l.wait(&waiter{item: it, created: it.created, counter: full})
	refused := claim.Claim{Created: c.Created, KeepsRecords: true, Refusal: keptRecords(v1alpha1.CauseTooLarge,
		"the namespace has reached its limit of %d %s; remove some, or use another namespace", l.max[full.limit], full)}
	if it.endpointNames = nil; it.usage.followers > 0 {
		refused.Inputs = c.Inputs
	}
	return refused
}

func (l *limiter) full(c counter) bool { return l.counts[c] >= l.max[c.limit] }

func (l *limiter) wait(w *waiter) {
	if l.waiting[w.counter] == nil {
		l.waiting[w.counter] = &minheap.Heap[*waiter]{Compare: oldestFirst, Placed: func(w *waiter, index int) { w.index = index }}
	}
	l.waiting[w.counter].Push(w)
	l.waiters[w.item] = w
}

func (l *limiter) stopWaiting(it *item) {
	w := l.waiters[it]
	if w == nil {
		return
	}
	delete(l.waiters, it)
	if l.waiting[w.counter].Remove(w.index); l.waiting[w.counter].Len() == 0 {
		delete(l.waiting, w.counter)
	}
}

// nextWithRoom returns the oldest object that waits for a counter which has room now, or nil. It returns one
// at a time, so that room for one object does not wake all who wait.
func (l *limiter) nextWithRoom() *item {
	for ; len(l.lowered) > 0; l.lowered = l.lowered[1:] {
		if c := l.lowered[0]; !l.full(c) && l.waiting[c] != nil {
			return l.waiting[c].Peek().item
		}
	}
	return nil
}
