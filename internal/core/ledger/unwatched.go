package ledger

import (
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// ExternalDNS leaves records of our own owner ID whose marker names no object, or one of a kind that
// we do not watch. Nothing tells us whether they are still wanted, so they are never swept. But a
// rightful claimant takes them over, or they could never change again.

// unwatched reports whether a stored set is such a one.
func (z *zone) unwatched(set record.Set) bool {
	_, given := set.Owner.Holder.Adopter()
	return z.Owns(set) && !z.manages(set) && !given
}

// unwatched returns the slot's sets of that sort.
func (s *slot) unwatched() []record.Set {
	return filter(s.entry.observedParts, func(set record.Set) bool { return s.group.contains(set) && s.entry.zone.unwatched(set) })
}

// inherits reports whether the binding is the rightful claimant of an unwatched set.
func (b *binding) inherits(set record.Set) bool {
	if !b.wouldReplace(set) {
		return false
	}
	if set.Owner.Holder == (record.Object{}) {
		return b.isTargetOf(set)
	}
	if set.Owner.Holder.Namespace != b.namespace() {
		return false
	}
	// While the records are just what some object of the namespace asks for, they stay as they are.
	stored := b.slot.unwatched()
	content := func(other *binding) bool { return other.namespace() == b.namespace() && other.contentWith(stored) }
	return b.holding && !content(b) || b.slot.holder() == nil && !slices.ContainsFunc(b.slot.bindings, content)
}

// contentWith reports whether stored sets have the binding's targets, and the TTL that it asks for, if any.
func (b *binding) contentWith(stored []record.Set) bool {
	ttl := b.request.TTL
	return sameValues(b.request.Sets, stored) &&
		(ttl == nil || !slices.ContainsFunc(stored, func(set record.Set) bool { return set.TTL != *ttl && !set.Alias }))
}

// isTargetOf reports whether a stored set leads to the binding's own object. That is the only
// evidence where the marker names nobody, and it ends with the address, so the binding takes the
// set over at once. In a zone that merges, the set's other targets are those of the pool's other
// members, which must all be known first.
func (b *binding) isTargetOf(set record.Set) bool {
	z := b.zone()
	switch {
	case !b.claimant.OwnAddresses:
		return false
	case covers(b.request.Sets, []record.Set{set}):
		return true
	}
	return z.MergeAlways && z.allSynced() && slices.ContainsFunc(set.Targets, func(t record.Target) bool { return hasTarget(b.request.Sets, set.ID, t) })
}

// served reports whether the slot's unwatched sets are just the records that the binding asks for,
// and it could share them. The binding then counts as published, and holds nothing.
func (b *binding) served() bool {
	z, theirs := b.zone(), b.slot.unwatched()
	if len(theirs) == 0 || !z.read || b.slot.live() || slices.ContainsFunc(theirs, b.mayReplace) {
		return false
	}
	holder := theirs[0].Owner.Holder
	neighbour := holder == record.Object{} || holder.Namespace == b.namespace() || z.MergeAlways
	return neighbour && sameValues(b.request.Sets, theirs)
}
