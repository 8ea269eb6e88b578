package ledger

import (
	"slices"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// The backend stores who holds each slot, and a new ledger knows nothing else. The search
// gives stored records back to their holder before anyone else can ask for them.
// docs/concepts/ledger.md has the state diagram.

// searchState is how far the holder of a slot's stored records has been looked for.
type searchState uint8

const (
	// searchDone: the ledger knows better than the backend who holds the slot.
	searchDone searchState = iota
	// searchDue: the records were just read, and their holder is to be looked for.
	searchDue
	// searchWaiting: the holder may be an object that the ledger has not been told of yet.
	searchWaiting
	// searchFailed: no claimant owns the records, so they are swept.
	searchFailed
	// searchReopened: the slot is free, but a claimant has come that may own the records.
	searchReopened
)

// searchEvent is something that can move a search on.
type searchEvent uint8

const (
	recordsRead searchEvent = iota
	mustWait
	waitEnded
	acquired
	nothingStored
	nobodyFound
	claimantCame
	storedHolderCame
	restoreEnded
)

// on is the search's one transition function.
func (s *slot) on(event searchEvent) {
	switch from, free := s.search, s.holder() == nil; {
	case event == recordsRead && free && from != searchWaiting && !s.givenUp(),
		event == waitEnded && from == searchWaiting,
		event == restoreEnded && from == searchFailed && !s.givenUp():
		s.search = searchDue
	case event == mustWait:
		s.search = searchWaiting
	case event == acquired && from != searchWaiting, event == nothingStored:
		s.search = searchDone
	case event == nobodyFound:
		s.search = searchFailed
	case (event == claimantCame || event == storedHolderCame) && from == searchFailed,
		event == storedHolderCame && from == searchDone && free:
		s.search = searchReopened
	}
}

// searching reports whether the holder of records that were read is yet to be looked for.
func (s *slot) searching() bool { return s.search == searchDue || s.search == searchWaiting }

// retrySearch follows a new or changed binding, whose object may own stored records and have
// come late: after a restore, with a kind that was slow to list, or with a grant that came back.
func (l *Ledger) retrySearch(b *binding) {
	s := b.slot
	// Once the known members of a pool have been found, only a list can bring another.
	membersFound := s.holder() != nil && (s.provisional || s.search == searchWaiting)
	b.candidate = !b.holding && (!membersFound || !l.synced[b.object().Kind] || b.stored())
	if len(b.request.Sets) > 0 && b.stored() {
		s.on(storedHolderCame)
	} else {
		s.on(claimantCame)
	}
}

// inSearchOrder returns the slots whose markers are borne out best first, since the first
// holder to be found decides which namespace has the name.
func (e *entry) inSearchOrder() []*slot {
	if len(e.slots) < 2 {
		return e.slots
	}
	doubt := func(s *slot) int {
		i := slices.IndexFunc(s.bindings, (*binding).stored)
		switch {
		case s.search == searchDone:
			return 0
		case i < 0:
			return 3
		case s.bindings[i].bringsOnlyStored():
			return 1
		}
		return 2
	}
	return slices.SortedStableFunc(slices.Values(e.slots), func(a, b *slot) int { return doubt(a) - doubt(b) })
}

// search gives a slot to those who held it before, by the backend's word.
func (l *Ledger) search(s *slot) {
	defer l.trackIncomplete(s)
	if !l.waitReason(s).None() {
		s.on(mustWait)
		l.restoreSharers(s, nil)
		return
	}
	s.on(waitEnded)
	switch {
	case s.search == searchDue || s.search == searchReopened:
		l.findHolder(s)
	case s.provisional && s.holder() != nil:
		l.restoreSharers(s, s.unaccounted)
	}
}

// evidence is what the rules for finding a slot's holder go by.
type evidence struct {
	slot *slot
	// stored are the slot's sets, owner is what their marker says, and named is the claimant
	// that it names, or nil.
	stored []record.Set
	owner  record.Owner
	named  *claimant
	// poolLeft says that some binding passes optedIntoPool.
	poolLeft bool
}

// holderRules say who owns stored records. The first rule that any binding passes decides,
// and of several such bindings the oldest wins.
var holderRules = []func(evidence, *binding) bool{
	evidence.guestWithSameTargets,
	evidence.namedByMarker,
	evidence.neighbourWithSameTargets,
	evidence.strangerWithSameTargets,
	evidence.poolMemberWithStoredTargets,
	evidence.poolMemberWithoutAddress,
	evidence.poolMemberWithNewTargets,
}

// guestWithSameTargets: a slot that a trusted namespace holds is marked with a holder of the
// name's own namespace, which may since have come to ask for other records in that slot.
func (v evidence) guestWithSameTargets(b *binding) bool {
	e := v.slot.entry
	return b.namespace() != v.owner.Holder.Namespace && !e.zone.MergeAlways && v.neighbour(b) && v.sameTargets(b) &&
		slices.ContainsFunc(e.slots, func(s *slot) bool { return s != v.slot && s.storedFor(v.owner.Holder) }) &&
		!slices.ContainsFunc(v.slot.bindings, func(other *binding) bool { return other.stored() && other.bringsOnlyStored() })
}

// namedByMarker: the marker names the object, whatever that asks for now.
func (v evidence) namedByMarker(b *binding) bool { return b.stored() }

// neighbourWithSameTargets: the holder has gone, and this object shared the slot with it.
func (v evidence) neighbourWithSameTargets(b *binding) bool {
	return v.neighbour(b) && v.sameTargets(b)
}

// strangerWithSameTargets: anyone can copy an address, so another namespace counts only where
// the marker is in doubt. ExternalDNS does not keep the holder in its markers up to date.
func (v evidence) strangerWithSameTargets(b *binding) bool {
	s, z := v.slot, v.slot.entry.zone
	inDoubt := v.owner.ID != z.OwnerID || s.search == searchDue && (!z.UpsertOnly || z.ExternalDNSNaming)
	return inDoubt && v.sameTargets(b) && !s.awaitsNamespace() && !v.poolLeft && !b.wouldHideHolders()
}

// poolMemberWithStoredTargets: the holder has gone, and this object is what is left of its pool.
func (v evidence) poolMemberWithStoredTargets(b *binding) bool {
	return v.neighbour(b) && b.pools() && b.bringsOnlyStored()
}

// poolMemberWithoutAddress: the same, for a member that has lost its address since.
func (v evidence) poolMemberWithoutAddress(b *binding) bool {
	return v.neighbour(b) && b.pools() && b.addressless()
}

// poolMemberWithNewTargets: a member whose address changed while no leader ran cannot be told
// from a newcomer, so it counts only at a first read, and not while a restore is under way.
func (v evidence) poolMemberWithNewTargets(b *binding) bool {
	return v.optedIntoPool(b) && v.slot.search == searchDue && !v.slot.awaited()
}

// neighbour reports whether the binding is of the marker's namespace, or of one that the object
// in the marker trusts while it holds another slot of the name. A zone that merges trusts all.
func (v evidence) neighbour(b *binding) bool {
	return b.namespace() == v.owner.Holder.Namespace || b.zone().MergeAlways ||
		v.named != nil && slices.Contains(v.named.SharedWith, b.namespace()) &&
			b.entry().findHolding(func(other *binding) bool { return other.claimant == v.named }) != nil
}

func (v evidence) optedIntoPool(b *binding) bool {
	return v.neighbour(b) && b.claimant.Shared && b.request.Refusal.None()
}

func (v evidence) sameTargets(b *binding) bool {
	return b.bringsOnlyStored() && covers(b.request.Sets, v.stored)
}

// bringsOnlyStored reports whether the backend has all the targets that the binding could publish.
func (b *binding) bringsOnlyStored() bool {
	e := b.entry()
	return covers(b.slot.ours(), filter(b.request.Sets, func(set record.Set) bool {
		return slices.Contains(e.zone.abilities.Types, set.Type) && hasRoom(b, e.fit(set)).Cause != v1alpha1.CauseNameTaken
	}))
}

// storedHolder returns the binding that the slot's stored sets belong to, or nil.
func (l *Ledger) storedHolder(s *slot) *binding {
	v := evidence{slot: s, stored: s.ours(), owner: s.storedOwner()}
	v.named = l.claimants[v.owner.Holder]
	v.poolLeft = slices.ContainsFunc(s.bindings, v.optedIntoPool)
	// Another namespace may have the name. Then only the object in the marker counts, unless it has given the slot up.
	bindings := slices.DeleteFunc(s.oldestFirst(), func(b *binding) bool { return (!b.stored() || s.givenUp()) && !namespaceAgrees(l, b).None() })
	for _, rule := range holderRules {
		if i := slices.IndexFunc(bindings, func(b *binding) bool { return rule(v, b) }); i >= 0 {
			return bindings[i]
		}
	}
	return nil
}

// findHolder ends a search, with a holder or without.
func (l *Ledger) findHolder(s *slot) {
	e := s.entry
	holder := l.storedHolder(s)
	switch {
	case len(s.ours()) == 0:
		s.on(nothingStored)
	case s.holder() != nil && (holder == nil || holder.holding || !holder.stored()):
		// Members of the pool have held the slot during a wait, and its stored holder has gone.
		s.on(acquired)
		l.restoreSharers(s, s.unaccounted)
	case holder != nil && (s.search != searchReopened || withinQuota(holder, 0)):
		l.restoreHolder(holder)
	default:
		namespace := e.storedNamespace()
		if s.search == searchDue && s.live() && e.firstHolder == nil && (e.reservation == nil || e.reservation.namespace != namespace) {
			e.reservation = &reservation{namespace: namespace}
		}
		s.on(nobodyFound)
		l.markDirty(e)
	}
}

// restoreHolder gives a slot to the holder of its stored sets, and to those who shared them.
func (l *Ledger) restoreHolder(holder *binding) {
	s := holder.slot
	stored := holder.asRequested(s.ours())
	// rest is what may be the last address of a member that has another now, or none.
	var brought []record.Set
	for _, b := range s.bindings {
		if b != holder && holder.pools() && b.pools() && holder.trusts(b.namespace()) && b.bringsOnlyStored() {
			brought = append(brought, b.request.Sets...)
		}
	}
	rest := without(stored, brought)
	if len(rest) > 0 {
		stored = rest
	}

	// Members of the pool may have held the slot while the search waited. The holder goes first.
	members := s.holders
	if len(members) == 0 || !holder.pools() {
		s.unaccounted = l.mayBeUnsyncedSharers(holder)
	} else {
		s.unaccounted = without(s.unaccounted, holder.request.Sets)
	}
	// A holder that may not stay is not a member that leaves its pool. The search would
	// wait, and then find the same holder again, without end.
	s.holders, s.firsts, s.provisional = nil, nil, false
	l.restore(holder, stored)
	s.holders, s.firsts = append(s.holders, members...), nil
	if len(members) > 0 {
		holder.rank = members[0].rank - 1
		if e := s.entry; e.firstHolder == nil {
			// The holder could not stay, and has not freed the name.
			e.firstHolder, e.reservation = members[0], nil
		}
	}
	if s.holder() == nil {
		return
	}
	_, s.provisional = l.unsyncedKind()
	if !holder.addressless() {
		rest = without(rest, holder.sets)
	}
	l.restoreSharers(s, rest)
}

// restoreSharers gives a slot to those who shared it. Only the holder is stored, so they are
// known by their targets. A pool's member with other targets gets the rest as its last sets.
func (l *Ledger) restoreSharers(s *slot, rest []record.Set) {
	if !slices.ContainsFunc(s.bindings, func(b *binding) bool { return b.candidate }) {
		return
	}
	for _, b := range s.oldestFirst() {
		if !b.candidate || b.holding {
			continue
		}
		b.sets, _ = l.usableSets(b)
		// Which targets were those of a member that has none now shows only once the holder is known.
		b.candidate = s.search == searchWaiting && (len(b.sets) == 0 || !s.admitsWhileWaiting(b))
		switch {
		case b.candidate || !b.hasRoomToRestore() || !l.firstProblem(b, keepRules).None():
		case b.bringsOnlyStored():
			l.restore(b, b.ownPartOfStored())
			s.accountFor(b)
		case len(rest) > 0 && s.holder() != nil && b.pools() && b.request.Refusal.None() && (b.addressless() || !s.storesOnlyHoldersTarget()):
			l.restore(b, b.asRequested(rest))
		default:
			// Its other names may keep it from joining anew, so it is tried again when the wait ends.
			b.candidate = s.search == searchWaiting
		}
	}
}

// ownPartOfStored returns the last sets of a sharer that brings only stored targets. A paused one
// publishes nothing but its last sets, so it needs them even where they are only a part of the pool's.
func (b *binding) ownPartOfStored() []record.Set {
	stored := b.asRequested(b.slot.ours())
	if !b.claimant.Paused {
		return filter(stored, func(set record.Set) bool { return covers(b.request.Sets, []record.Set{set}) })
	}
	// The TTL and the settings are the stored ones, since the request's may be an edit that waits.
	for i, set := range stored {
		stored[i].Targets = nil
		for _, own := range b.sets {
			if requestedKey(own) == set.Key() {
				stored[i].Targets = own.Targets
			}
		}
	}
	return filter(stored, record.Set.Live)
}

// storesOnlyHoldersTarget reports whether the slot has one stored target, and its holder has nothing else
// that it could have brought. That target is then no sign of a further member.
func (s *slot) storesOnlyHoldersTarget() bool {
	holder := s.holder()
	return holder.stored() && holder.addressless() && !holder.steeredByObject() && countTargets(s.ours()) == 1
}

// restore has a binding hold its slot again with the sets that it last had, if it may stay.
func (l *Ledger) restore(b *binding, last []record.Set) {
	justRead := b.slot.search == searchDue
	l.acquire(b, last)
	// Where the markers of a name disagree on its namespace, that of the address counts. A namespace
	// that took the name before a read showed these records, and has none of its own there, does not.
	if e := b.entry(); b.stored() && (b.slot.group == address || justRead && !e.publishedFor(b) && !e.movedIn) {
		e.firstHolder = b
	}
	l.checkHolding(b)
}

// asRequested returns stored sets as the binding would have asked for them: only those of its
// identifiers, if it has any of them, and an alias as one CNAME.
func (b *binding) asRequested(stored []record.Set) []record.Set {
	sets := filter(stored, record.Set.Live)
	if own := filter(sets, func(set record.Set) bool {
		return slices.ContainsFunc(b.request.Sets, func(asked record.Set) bool { return asked.ID == set.ID }) ||
			slices.ContainsFunc(b.request.Malformed, func(m claim.MalformedSet) bool { return m.ID == set.ID })
	}); len(own) > 0 {
		sets = own
	}
	for i, set := range sets {
		sets[i].Type, sets[i].Owner, sets[i].Shares = requestedKey(set).Type, record.Owner{}, nil
		sets[i].Settings = set.Settings.WithWeights("")
		if b.addressless() {
			sets[i].TTL = 0 // A held address follows the request's TTL, or the zone's default.
		}
	}
	return slices.CompactFunc(record.Sort(sets), func(s, t record.Set) bool { return s.Key() == t.Key() })
}
