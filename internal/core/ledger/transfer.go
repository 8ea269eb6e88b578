package ledger

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/policy"
)

// A holder with transfer-to offers its names to another namespace, the recipient. The recipient's
// bindings are successors: they are judged as if the holders had left, and then wait. Once every
// holder agrees and every held slot has a successor, Settle exchanges them all at once. So nobody
// lets go of a record that no other takes the place of, and a name never has two namespaces.

// recipient returns the namespace that the name is offered to, or "". A name that other clusters
// pool is offered to none, since their shares keep it for its namespace.
func (e *entry) recipient() string {
	for _, s := range e.slots {
		if h := s.holder(); h != nil && h.claimant.TransferTo != "" && h.namespace() == e.firstHolder.namespace() && len(e.theirShares()) == 0 {
			return h.claimant.TransferTo
		}
	}
	return ""
}

// succeeds reports whether the binding asks for a name that is offered to its namespace, or for a
// free underscore name of one.
func (b *binding) succeeds() bool {
	e := b.entry()
	if e.firstHolder == nil && e.base != nil {
		e = e.base
	}
	return !b.holding && b.namespace() != "" && e.recipient() == b.namespace()
}

// successorRules are the acquireRules, less those that the holders who are to leave would fail.
var successorRules = []rule{
	notDelegated,
	notForeign,
	clustersAgree,
	func(l *Ledger, b *binding) claim.Problem {
		if base := b.entry().base; base != nil && base.recipient() == b.namespace() {
			return claim.Problem{}
		}
		return baseAgrees(l, b)
	},
	notPassingOn,
	holderKnown,
	notAwaited,
	notReserved,
	hasAddress,
	notPaused,
}

// notPassingOn lets no name be transferred to an object that would transfer it in turn, which could
// go round for ever.
func notPassingOn(_ *Ledger, b *binding) claim.Problem {
	if b.claimant.TransferTo == "" {
		return claim.Problem{}
	}
	return taken(b, "another namespace offers it to this one; to accept it, remove this object's own %s", v1alpha1.AnnotationTransferTo)
}

// notTransferred keeps an object from sharing a name with the namespace that it transfers its names to.
func notTransferred(_ *Ledger, b *binding) claim.Problem {
	to, first := b.claimant.TransferTo, b.entry().firstHolder
	if to != "" && first != nil && first.namespace() == to && (!b.holding || b.slot.holder().namespace() == to) {
		return heldElsewhere(b)
	}
	return claim.Problem{}
}

// awaitTransfer has a successor that has passed judge wait for the exchange. One with a set that
// cannot be published keeps that problem, and is not ready.
func (l *Ledger) awaitTransfer(b *binding) {
	b.problem = cmp.Or(b.problem, claim.Problem{Cause: v1alpha1.CauseTransferPending})
	l.queueTransfer(b.entry())
}

func (b *binding) ready() bool { return !b.holding && b.problem.Cause == v1alpha1.CauseTransferPending }

// transferWait is what a transfer waits for. The zero value is none.
type transferWait struct {
	recipient string
	slot      *slot
	// unwilling is a holder that has not agreed. Without one, the slot lacks a successor.
	unwilling *binding
	// paused says that the unwilling holder is paused. It is a copy, so that a pause makes the wait differ from the last.
	paused bool
	// unsure says instead that the slot may have a holder who is not known yet.
	unsure bool
	// asked says that the recipient asks for one of the names.
	asked bool
	// withheld says that the slot would have a successor, if that object's other names could be published.
	withheld bool
}

// passing returns those of some names that a transfer to a namespace would take from others.
func passing(names []*entry, to string) []*entry {
	return slices.DeleteFunc(slices.Clone(names), func(e *entry) bool {
		return e.findHolding(func(b *binding) bool { return b.namespace() != to }) == nil &&
			!slices.ContainsFunc(e.slots, func(s *slot) bool { return s.searching() && s.live() })
	})
}

// tryTransfer passes some names to a namespace, or returns what is in the way.
func (l *Ledger) tryTransfer(names []*entry, to string) transferWait {
	leaving := passing(names, to)
	successors, wait := l.chooseSuccessors(leaving, to)
	if wait.slot == nil {
		wait.slot = l.firstOverQuota(successors)
	}
	if wait.slot != nil {
		return wait.withRecipient(names, to)
	}

	for _, e := range leaving {
		from := e.firstHolder.namespace()
		for _, s := range e.slots {
			// An unlisted member of the pool is no reason to wait, since it would have no target of its own.
			s.provisional = false
			for _, b := range slices.Backward(slices.Clone(s.holders)) {
				if b.namespace() != to {
					l.release(b, explained)
				}
			}
			s.allowDeletion(s.ours())
		}
		l.setHandover(e, from, []string{to})
		l.markDirty(e)
	}
	for _, b := range successors {
		l.acquire(b, b.sets)
		l.charge(b.entry())
	}
	return transferWait{}
}

// withRecipient adds what the verdicts say of the recipient.
func (w transferWait) withRecipient(names []*entry, to string) transferWait {
	w.recipient = to
	w.asked = slices.ContainsFunc(names, func(e *entry) bool { return e.hasWaiting(to) })
	w.withheld = slices.ContainsFunc(w.slot.bindings, func(b *binding) bool {
		return b.namespace() == to && b.problem.Cause == v1alpha1.CauseWithheld
	})
	return w
}

// chooseSuccessors returns the oldest ready binding of each slot that would be left without a holder.
func (l *Ledger) chooseSuccessors(names []*entry, to string) (successors []*binding, _ transferWait) {
	for _, e := range names {
		var here []*binding
		for _, s := range e.slots {
			l.steps++
			if i := slices.IndexFunc(s.holders, func(b *binding) bool {
				return b.namespace() != to && (b.claimant.TransferTo != to || b.claimant.Paused)
			}); i >= 0 {
				return nil, transferWait{slot: s, unwilling: s.holders[i], paused: s.holders[i].claimant.Paused}
			}
			switch {
			case s.searching() || s.awaited() || len(s.unaccounted) > 0:
				return nil, transferWait{slot: s, unsure: true}
			case s.holder() == nil && (!e.zone.UpsertOnly || !s.live()):
				continue
			case slices.ContainsFunc(s.holders, func(b *binding) bool { return b.namespace() == to }):
				continue
			}
			b := s.oldestReady(here)
			if b == nil {
				return nil, transferWait{slot: s}
			}
			here = append(here, b)
		}
		successors = append(successors, here...)
	}
	return successors, transferWait{}
}

// firstOverQuota refuses the first successor that its namespace has no room for, and returns its slot, or nil.
func (l *Ledger) firstOverQuota(successors []*binding) *slot {
	var taking policy.Quota
	var last *entry
	for _, b := range successors {
		if !b.usesQuota() {
			continue
		}
		if b.entry() != last {
			last, taking = b.entry(), taking+1
		}
		if !withinQuota(b, taking-1) {
			if taking > 1 { // The base name comes first, so this is an underscore name.
				c := b.entry().base.needCrowd()
				c.successorsOverQuota = c.successorsOverQuota.Union(sets.New(b))
			}
			l.touch(b.claimant)
			return b.slot
		}
	}
	return nil
}

// retrySuccessors has those judged again whom firstOverQuota refused in the name's joint transfer. It is for
// changes after which the transfer may need less of its recipient's quota, though that quota's use stays the same.
func (l *Ledger) retrySuccessors(e *entry) {
	if c := cmp.Or(e.base, e).crowd; c != nil {
		for b := range c.successorsOverQuota {
			l.queueAdmission(b)
		}
		c.successorsOverQuota = nil
	}
}

// oldestReady returns a successor whose sets can stand beside those of the other slots', or nil.
func (s *slot) oldestReady(others []*binding) (oldest *binding) {
	e := s.entry
	for _, b := range s.bindings {
		if !b.ready() || oldest != nil && byAgeOfClaimant(oldest, b) < 0 {
			continue
		}
		if !slices.ContainsFunc(others, func(other *binding) bool { return e.collides(e.fit(b.sets[0]), e.fit(other.sets[0])) }) {
			oldest = b
		}
	}
	return oldest
}

// describe words a transferWait for a holder or a successor.
func (w transferWait) describe(to *binding) string {
	switch {
	case w.slot == nil:
		return "its holders have let go"
	case w.unwilling != nil && w.unwilling.namespace() == to.namespace() && w.paused:
		return fmt.Sprintf("%s is no longer paused", w.unwilling.object())
	case w.unwilling != nil && w.unwilling.namespace() == to.namespace():
		return fmt.Sprintf("%s, which has records at %s, has %s: %s too", w.unwilling.object(), w.slot.entry.name, v1alpha1.AnnotationTransferTo, w.recipient)
	case w.unwilling != nil:
		return fmt.Sprintf("every object that has records at %s agrees", w.slot.entry.name)
	case w.unsure:
		return fmt.Sprintf("every object that has records at %s is known", w.slot.entry.name)
	case w.withheld:
		return fmt.Sprintf("the object of namespace %s that asks for it can publish its other names too", w.recipient)
	}
	records := string(w.slot.group) + " records"
	if w.slot.group == address {
		records = "address"
	}
	return fmt.Sprintf("an object of namespace %s can publish the %s of %s, or the holder drops that", w.recipient, records, w.slot.entry.name)
}

// transferPending is the verdict of a successor that is ready.
func (b *binding) transferPending() claim.Problem {
	e := b.entry()
	return claim.Problemf(v1alpha1.CauseTransferPending, "hostname %q is offered to this namespace, and passes when %s", e.name, e.transferWait().describe(b))
}

// transferWarning tells a holder why a name stays, although its recipient asks for it.
func (b *binding) transferWarning() claim.Problem {
	e, to := b.entry(), b.claimant.TransferTo
	switch w := e.transferWait(); {
	case !b.holding || to == "":
	case w.asked && w.recipient == to:
		return claim.Problemf(v1alpha1.CauseTransferPending, "hostname %q passes to namespace %s when %s", e.name, to, w.describe(b))
	case len(e.theirShares()) > 0:
		return claim.Problemf(v1alpha1.CauseTransferPending, "hostname %q does not pass to namespace %s while other clusters pool it", e.name, to)
	}
	return claim.Problem{}
}
