package source

import (
	"iter"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/minheap"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// One change can bear on a whole group: a Gateway's on its routes, a transfer on a base name's underscore names.
// So each namespace has limits on what it adds to such groups. Once it has reached one, an edit that would add
// more is refused, and its object keeps its records until there is room. No namespace uses up another's room.

// limit is one thing that a namespace's objects add up to.
type limit uint8

const (
	// followerLimit counts the objects whose claims have inputs, and are computed again when one of those changes.
	followerLimit limit = iota
	underscoreLimit
	// nameLimit bounds every other group.
	nameLimit
)

// counter is one namespace's count towards a limit. Underscore names have a counter for each base name.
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
	// unknown says that the object could not be read when it was listed. It may have records, so the limiter lets its first readable claim pass.
	unknown bool
}

// after returns the usage once the object has made a claim.
func (u usage) after(c *claim.Claim) usage {
	next := usage{names: int32(len(c.Requests)), followers: int32(min(len(c.Inputs), 1))}
	if c.KeepsRecords { // Its last claim stays in force.
		u.followers = max(u.followers, next.followers)
		return u
	}
	for i := range c.Requests {
		name := c.Requests[i].Name
		if !strings.Contains(string(name), "_") {
			continue
		}
		if base := name.Base(""); base != name {
			next.addUnderscoreNames(base, 1)
		}
	}
	if c.Paused { // It also keeps the names that it no longer asks for.
		next.names, next.followers = max(next.names, u.names), max(next.followers, u.followers)
		for base, names := range u.underscore {
			next.addUnderscoreNames(base, max(0, names-next.underscore[base]))
		}
	}
	return next
}

func (u *usage) addUnderscoreNames(base record.Name, names int) {
	if u.underscore == nil {
		u.underscore = map[record.Name]int{}
	}
	u.underscore[base] += names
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
	// mayHaveRoom are the counters that have fallen while objects waited for them.
	mayHaveRoom []counter
}

func newLimiter() limiter {
	return limiter{
		max:     map[limit]int{followerLimit: 20_000, underscoreLimit: 10_000, nameLimit: 250_000},
		counts:  map[counter]int{},
		waiting: map[counter]*minheap.Heap[*waiter]{},
		waiters: map[*item]*waiter{},
	}
}

// admission counts an object's new claim towards its namespace's limits. It may put a refusal in the claim's place.
type admission func(*item, *Update)

// pass is the admission that refuses nothing.
func (l *limiter) pass(it *item, u *Update) {
	l.setUsage(it, it.usage.after(&u.Claim))
	it.usage.unknown = u.KeepsRecords && it.usage.names == 0
}

func (l *limiter) setUsage(it *item, next usage) {
	for counter, by := range it.usage.changeTo(next, it.id.Namespace) {
		if l.counts[counter] += by; l.counts[counter] == 0 {
			delete(l.counts, counter)
		}
		if by < 0 && l.waiting[counter] != nil {
			l.mayHaveRoom = append(l.mayHaveRoom, counter)
		}
	}
	it.usage = next
}

// judge is the admission that refuses a claim which adds to a counter with no room for it. The last
// claim to pass can take a counter beyond its limit, by the object's own size.
func (l *limiter) judge(it *item, u *Update) {
	next := it.usage.after(&u.Claim)
	for counter, by := range it.usage.changeTo(next, it.id.Namespace) {
		if by > 0 && !it.usage.unknown && !l.hasRoom(counter, &waiter{item: it, created: u.Created}) {
			u.Claim = l.refuse(newWaiter(it, u, counter), u.Inputs)
			next = it.usage.after(&u.Claim)
			break
		}
	}
	l.setUsage(it, next)
}

// hasRoom reports whether a counter is below its limit, and no older object waits for it.
func (l *limiter) hasRoom(c counter, w *waiter) bool {
	return !l.full(c) && (l.waiting[c] == nil || oldestFirst(w, l.waiting[c].Peek()) < 0)
}

// refuse has an object wait, and returns the claim that stands for it meanwhile. That claim keeps the object's
// inputs only if the object counts as a follower already, or its namespace has room for another.
func (l *limiter) refuse(w *waiter, inputs []record.Object) claim.Claim {
	l.wait(w)
	it, full := w.item, w.counter
	it.endpointNames = nil // A refused Service publishes no new endpoints, so its cache would only take memory.
	if it.usage.followers == 0 && (full.limit == followerLimit || l.full(counter{namespace: full.namespace, limit: followerLimit})) {
		inputs = nil
	}
	return claim.Claim{Created: w.created, Inputs: inputs, KeepsRecords: true, Refusal: keptRecords(v1alpha1.CauseTooLarge,
		"the namespace has reached its limit of %d %s; remove some of those", l.max[full.limit], full)}
}

func (l *limiter) full(c counter) bool { return l.counts[c] >= l.max[c.limit] }
