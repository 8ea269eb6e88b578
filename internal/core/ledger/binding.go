package ledger

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// claimant is one object's claim, and what has become of it.
type claimant struct {
	claim.Claim
	ns *namespace
	// bindings are in the order of the requests, but for derived ones, which come last.
	bindings []*binding
	// kept are a paused claimant's bindings to the slots that it no longer asks for.
	kept []*binding
	// unbound are the requests, and parts of requests, that have a verdict and no binding.
	unbound []unbound
	// counted is the claimant's part of Ledger.nameCounts.
	counted []classCount
	// toAdmit are the bindings for admit to look at.
	toAdmit []*binding
	// queued says that the claimant is in Ledger.toAdmit.
	queued bool
	// incomplete says that an all-or-nothing claim has names that it does not hold.
	incomplete bool
	// written says that a backend has taken a change to one of its names.
	written bool
}

type unbound struct {
	// index is the request's place in the claim.
	index   int
	problem claim.Problem
}

// binding is the part of a request that falls in one slot, in a zone whose rules admit it.
type binding struct {
	claimant *claimant
	slot     *slot
	// request has only the admitted sets of the slot, and index is its place in the claim.
	request *claim.Request
	index   int
	// parent is the binding that a derived one depends on.
	parent *binding
	quota  policy.Quota
	// waiter is set while the binding waits for room in that quota, or in its slot.
	waiter *waiter

	// problem is why not all of the request is published. A holding binding can have one too.
	problem claim.Problem
	// sets are what a holding binding publishes: the request's usable sets, and the last good
	// ones in place of the rest. For any other binding they are what it would publish.
	sets    []record.Set
	holding bool
	// contends says that the binding counts against its namespace's capacity in the slot.
	contends bool
	// member is nil unless the binding holds a steered slot.
	member *member
	// rank orders the slot's holders. position is the binding's place in its claimant's.
	rank, position int
	// holdUntil is set while the last address is held, and addressLoss says what took the
	// address away.
	holdUntil   time.Time
	addressLoss reason
	// candidate says that the binding may have held the slot before this ledger was made, and
	// that no search has tried it yet.
	candidate bool
	// dirty, queued and unconfirmed say that the binding is in its entry's dirtyBindings, its
	// claimant's toAdmit and its entry's unconfirmed. unbound says that it has ended.
	dirty, queued, unconfirmed, unbound bool
	// cutAt is 0 unless the pool has no room for some of its targets, and changes with the pool's size.
	cutAt int
	// isParent says that derived bindings depend on it.
	isParent bool
	// moved is what the claimant held at this name in another zone, until the search has used it.
	moved *formerHolding
	// moveTried says that the search has used it. A holder that could not stay is not tried again,
	// or each try would queue the review that makes the next.
	moveTried bool
}

func byAge(a, b *claimant) int {
	return cmp.Or(a.Created.Compare(b.Created), a.Object.Compare(b.Object))
}

// oldestFirst returns the slot's bindings by the age of their claimants.
func (s *slot) oldestFirst() []*binding {
	return slices.SortedFunc(slices.Values(s.bindings), byAgeOfClaimant)
}

func byAgeOfClaimant(a, b *binding) int { return byAge(a.claimant, b.claimant) }

func (b *binding) entry() *entry         { return b.slot.entry }
func (b *binding) zone() *zone           { return b.slot.entry.zone }
func (b *binding) object() record.Object { return b.claimant.Object }
func (b *binding) namespace() string     { return b.claimant.Object.Namespace }

// stored reports whether the backend says that the binding's object holds the slot.
func (b *binding) stored() bool { return b.slot.storedFor(b.object()) }

// faultless reports whether the source could read all of the request.
func (b *binding) faultless() bool { return b.request.Refusal.None() && len(b.request.Malformed) == 0 }

// addressless reports whether the binding waits for an address, and so may have lost one.
func (b *binding) addressless() bool { return len(b.request.Sets) == 0 && b.faultless() }

// SetClaim adds an object's claim or replaces it. One that says nothing removes it.
func (l *Ledger) SetClaim(next claim.Claim) { l.setClaim(next, explained) }

// SetClaimUnexplained is SetClaim for a change that no watched edit of the object
// explains. The brake judges the deletions that follow from it.
func (l *Ledger) SetClaimUnexplained(next claim.Claim) { l.setClaim(next, unexplained) }

func (l *Ledger) setClaim(next claim.Claim, why reason) {
	c := l.claimants[next.Object]
	if len(next.Requests)+len(next.Warnings) == 0 && next.Refusal.None() && !next.Paused {
		if c != nil {
			// The edit that drops the last name may also say who is to have it.
			c.SharedWith, c.TransferTo = slices.Concat(c.SharedWith, next.SharedWith), cmp.Or(next.TransferTo, c.TransferTo)
			l.removeClaimant(c, why)
		}
		return
	}
	if c != nil && next.KeepsRecords {
		refusal := next.Refusal
		next = c.Claim
		next.Refusal, next.KeepsRecords = refusal, true
	}
	if c == nil {
		c = &claimant{ns: l.namespace(next.Object.Namespace)}
		l.claimants[next.Object] = c
		c.ns.claimants.Insert(c)
	} else if c.Equal(next) {
		return
	}
	l.retryAwaiting(c)
	previous := c.Claim
	c.Claim = next
	l.bind(c, why, &previous)
}

func (l *Ledger) removeClaimant(c *claimant, why reason) {
	l.retryAwaiting(c)
	c.Requests, c.Refusal, c.Paused = nil, claim.Problem{}, false
	l.bind(c, why, nil)
	l.uncount(c)
	delete(l.claimants, c.Object)
	c.ns.claimants.Delete(c)
	c.ns.withUnpublished.Delete(c)
	if !c.ns.known {
		l.retryIncomplete()
	}
	l.forgetIfEmpty(c.ns)
}

// rebind binds claimants again after a change that is none of theirs, oldest first.
func (l *Ledger) rebind(claimants sets.Set[*claimant]) {
	for _, c := range slices.SortedFunc(maps.Keys(claimants), byAge) {
		l.bind(c, unexplained, nil)
	}
}
