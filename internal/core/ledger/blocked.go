package ledger

import (
	"slices"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// blockedByForeign reports whether a claimant waits for someone else's records to go or to
// change. No watch tells of that, so the zone's publisher polls the backend meanwhile.
func (e *entry) blockedByForeign() bool {
	return slices.ContainsFunc(e.slots, func(s *slot) bool {
		return s.nearForeign() && slices.ContainsFunc(s.bindings, (*binding).blockedByForeign)
	})
}

// nearForeign reports whether there are foreign records that the rules for the slot read. It spares
// the usual name a look at each of its bindings.
func (s *slot) nearForeign() bool {
	e := s.entry
	return len(s.bindings) > 0 && (e.shown.occupant.foreign || e.base != nil && e.base.shown.occupant.foreign ||
		e.underForeignDelegation() || s.group.delegates())
}

func (b *binding) blockedByForeign() bool {
	// A name that another cluster has is Unsupported where the backend cannot pool it.
	if cause := b.problem.Cause; cause != v1alpha1.CauseNameTaken && cause != v1alpha1.CauseUnsupported {
		return false
	}
	e, z := b.entry(), b.zone()
	owns := func(set record.Set) bool { return z.takesName(set) || z.theirShare(set) }
	collides := func(set record.Set) bool {
		return set.Live() && slices.ContainsFunc(b.request.Sets, func(asked record.Set) bool { return e.collides(e.fit(asked), set) })
	}
	switch foreign := e.foreign(); {
	case slices.ContainsFunc(foreign, owns):
		return true
	case b.problem.Cause == v1alpha1.CauseUnsupported:
		return false
	case slices.ContainsFunc(foreign, collides), !e.isApex() && has(foreign, record.NS), e.underForeignDelegation():
		return true
	case e.base != nil && slices.ContainsFunc(e.base.observedParts, owns):
		return true
	}
	return b.slot.group.delegates() && e.hasForeignBelow()
}

func (e *entry) underForeignDelegation() bool {
	for cut := e.parent; cut != nil; cut = cut.parent {
		if cut.shown.delegates && cut.shown.occupant.foreign {
			return true
		}
	}
	return false
}

func (e *entry) hasForeignBelow() bool {
	for o := range e.occupantsBelow() {
		if o.foreign {
			return true
		}
	}
	return false
}
