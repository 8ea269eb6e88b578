package ledger

import (
	"cmp"
	"hash/maphash"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// A change costs what it touches, however many objects ask for one name and however many names
// lie below it. So a change marks only its own bindings dirty. The review of an entry then compares
// what other bindings and names can see of the entry with what they saw before, and marks those
// dirty only if that differs.

// queueReview has Settle review an entry, and look at no binding but the dirty ones.
func (l *Ledger) queueReview(e *entry) {
	if !e.queued {
		e.queued = true
		l.toReview = append(l.toReview, e)
	}
}

// takeReviews empties the queue of reviews. A name comes before those below it, whose rules read it,
// and the order does not depend on that of the maps from which the entries were queued.
func (l *Ledger) takeReviews() []*entry {
	queued := l.toReview
	l.toReview = nil
	slices.SortFunc(queued, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(len(a.name), len(b.name)), cmp.Compare(a.name, b.name), cmp.Compare(a.zone.Name, b.zone.Name))
	})
	return queued
}

// markDirty has Settle look at all the bindings of an entry.
func (l *Ledger) markDirty(e *entry) {
	e.allDirty = true
	l.queueReview(e)
}

func (l *Ledger) markBindingDirty(b *binding) {
	if e := b.entry(); !b.dirty && (!e.allDirty || b.waitsForCapacity()) {
		b.dirty, e.dirtyBindings = true, append(e.dirtyBindings, b)
	}
	l.queueReview(b.entry())
}

// takeDirty returns the entry's dirty bindings, each slot's holders first, and marks them clean.
func (e *entry) takeDirty() []*binding {
	dirty := e.dirtyBindings
	if e.allDirty {
		// A binding that is beyond the limit is judged when it is edited, or has room.
		dirty = slices.DeleteFunc(slices.Collect(e.bindings()), func(b *binding) bool { return !b.dirty && b.waitsForCapacity() })
	}
	for _, b := range e.dirtyBindings {
		b.dirty = false
	}
	e.dirtyBindings, e.allDirty = nil, false
	dirty = slices.DeleteFunc(dirty, func(b *binding) bool { return b.unbound })
	slices.SortStableFunc(dirty, func(a, b *binding) int {
		return cmp.Or(compareGroups(a.slot.group, b.slot.group), cmp.Compare(a.rank, b.rank))
	})
	return dirty
}

// shown is what every entry shows to other names.
type shown struct {
	occupant occupant
	// redirects says that a DNAME takes over the names below, and delegates that it or an NS does.
	redirects, delegates bool
	// held says that an underscore name has a holder, or may have one who is not known yet.
	held bool
	// consent is a hash of what a handover of the base name reads of an underscore name.
	consent uint64
}

// crowd is the state that only an entry with several bindings, or with dependent names, needs.
type crowd struct {
	// ownership is a hash of who has the name and whom they trust, which the rules of the name's
	// own bindings and of its underscore names and glue read. terms is a hash of all else that the
	// rules of its own bindings read, but for the holders' identities and targets.
	ownership, terms uint64
	// holders has each slot's holder, and servers the NS sets, as of the last review.
	holders []lastHolder
	servers []record.Set
	// underscore counts the occupants of the entry's underscore names. below counts those of all the
	// names below it, and is nil until a delegation has been asked for here.
	underscore, below occupants
	// heldUnderscore counts each namespace's underscore names that are shown as held.
	heldUnderscore map[string]int
	// unsettledUnderscore has the underscore names that have more to them than one holder with no problem and no transfer-to.
	unsettledUnderscore sets.Set[*entry]
	// successorsOverQuota found no room in their namespace's quota after the other names of a joint transfer.
	successorsOverQuota sets.Set[*binding]
}

type lastHolder struct {
	holder *binding
	sets   []record.Set
}

func (e *entry) needCrowd() *crowd {
	e.crowd = cmp.Or(e.crowd, &crowd{})
	return e.crowd
}

// propagate marks dirty whatever depends on something that has changed at the entry.
func (l *Ledger) propagate(e *entry) {
	lastShown := e.shown
	l.setOccupant(e, e.currentOccupant())
	if e.base != nil {
		l.propagateConsent(e, lastShown)
		e.noteIfUnsettled()
	}
	redirects := e.hasType(record.DNAME)
	if delegates := redirects || !e.isApex() && e.hasType(record.NS); redirects != e.shown.redirects || delegates != e.shown.delegates {
		e.shown.redirects, e.shown.delegates = redirects, delegates
		for below := range e.subtree() {
			l.markDirty(below)
		}
	}
	if alone := len(e.slots) == 0 || len(e.slots) == 1 && len(e.slots[0].bindings) < 2; alone && e.crowd == nil && !e.shown.delegates {
		return
	}

	c := e.needCrowd()
	ownership, terms := l.hashOwnership(e), l.hashTerms(e)
	if ownership != c.ownership {
		l.markUnderscoreNamesDirty(e)
	}
	if servers := e.nameServers(); ownership != c.ownership || !sameTargets(servers, c.servers) {
		l.markGlueDirty(e, slices.Concat(c.servers, servers))
		c.servers = servers
	}
	sameTerms := ownership == c.ownership && terms == c.terms
	if !sameTerms {
		c.ownership, c.terms = ownership, terms
		l.markAllButBystandersDirty(e)
	}

	// The terms cover which slots are held, so while they stay the same these lists line up.
	last := c.holders
	c.holders = nil
	for _, s := range e.slots {
		if holder := s.holder(); holder != nil {
			if sameTerms && !e.allDirty {
				l.markRivalsDirty(s, last[len(c.holders)])
			}
			c.holders = append(c.holders, lastHolder{holder, holder.sets})
		}
	}
}

// markRivalsDirty marks the bindings whose verdict can change because a slot has another holder
// on the same terms, or its holder has other targets.
func (l *Ledger) markRivalsDirty(s *slot, last lastHolder) {
	holder := s.holder()
	newHolder, newTargets := holder != last.holder, !sameTargets(holder.sets, last.sets)
	if !newHolder && !newTargets {
		return
	}
	for b := range s.entry.bindings() {
		// A refusal names the holder, but only to the holder's own namespace.
		namesHolder := newHolder && !b.problem.None() && b.namespace() == holder.namespace() && !b.refusedSharedPTR()
		var comparesTargets bool
		switch {
		case !newTargets || b.slot != s || b == holder:
		case b.holding:
			comparesTargets = !holder.pools() || !b.pools() || slices.ContainsFunc(b.sets, hasOneTarget)
		default:
			comparesTargets = b.problem.Cause != v1alpha1.CauseNameTaken || sameTargets(b.sets, holder.sets)
		}
		if (namesHolder || comparesTargets) && !b.waitsForCapacity() {
			l.markBindingDirty(b)
		}
	}
}

func (l *Ledger) hashOwnership(e *entry) uint64 {
	var h maphash.Hash
	h.SetSeed(l.seed)
	maphash.WriteComparable(&h, e.shown.occupant)
	maphash.WriteComparable(&h, [2]bool{e.live(), e.firstHolder != nil})
	if e.firstHolder != nil {
		hashTrust(&h, e.firstHolder)
		for _, s := range e.slots {
			if holder := s.holder(); holder != nil && (len(holder.claimant.SharedWith) > 0 || holder.claimant.TransferTo != "") {
				hashTrust(&h, holder)
			}
		}
	}
	return h.Sum64()
}

func hashTrust(h *maphash.Hash, b *binding) {
	maphash.WriteComparable(h, b.namespace())
	maphash.WriteComparable(h, b.claimant.TransferTo)
	for _, namespace := range b.claimant.SharedWith {
		maphash.WriteComparable(h, namespace)
	}
}

func (l *Ledger) hashTerms(e *entry) uint64 {
	var h maphash.Hash
	h.SetSeed(l.seed)
	reservedUntil, reservationEnds := e.reservedUntil()
	maphash.WriteComparable(&h, reservedUntil.UnixNano())
	maphash.WriteComparable(&h, [3]bool{e.reservation != nil, reservationEnds, e.charged != nil})
	for _, s := range e.slots {
		maphash.WriteComparable(&h, s.group)
		maphash.WriteComparable(&h, s.search)
		maphash.WriteComparable(&h, [3]bool{s.awaited(), s.live(), s.holder() != nil})
		if s.holder() == nil {
			maphash.WriteComparable(&h, len(s.protected()))
		}
		for _, b := range s.firstOfEachID() {
			hashTrust(&h, b)
			maphash.WriteComparable(&h, [3]bool{b.claimant.Shared, b.steeredByObject(), b.isDerivedPTR()})
			for _, set := range b.sets {
				set = e.fit(set)
				maphash.WriteComparable(&h, [2]bool{hasOneTarget(set), e.exclusive(set)})
				if set.ID != "" || s.group.delegates() || len(e.slots) > 1 && e.shown.delegates {
					// Here more rules than that for sharing read the holder and its sets.
					maphash.WriteComparable(&h, b)
					maphash.WriteComparable(&h, set.Settings)
					maphash.WriteComparable(&h, set.String())
				}
			}
		}
	}
	return h.Sum64()
}
