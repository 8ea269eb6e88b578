package ledger

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// foreignOwner returns a foreign set that keeps a binding out of the whole name: an address,
// or anything with another owner's marker. One that someone put beside our records takes
// nothing down.
func (b *binding) foreignOwner() (_ record.Set, found bool) {
	e, z := b.entry(), b.zone()
	live := b.slot.live()
	if live && (b.holding || b.published()) || b.takesOverMarked() {
		return record.Set{}, false
	}
	for _, set := range e.observedParts {
		if !z.takesName(set) || b.standsBesidePeer(set) || b.passesWith(set) {
			continue
		}
		// The binding would take a live slot from its stored holder. Only another cluster's records
		// for that holder's namespace prevent that.
		if live && (z.Owns(set) || set.Owner.Holder.Namespace != b.slot.storedOwner().Holder.Namespace) {
			continue
		}
		// In another slot, the set may be a neighbour's: of a kind that is not watched, or in a
		// cluster that pools the name.
		_, given := set.Owner.Holder.Adopter()
		neighbours := set.Owner.Holder.Namespace == b.namespace() && !given && (z.Owns(set) || e.pooledBy(set.Owner.ID))
		if b.slot.group.contains(set) || !neighbours && !e.publishedFor(b) {
			return set, true
		}
	}
	return record.Set{}, false
}

// takesName reports whether a set is someone else's claim to its whole name. Other clusters'
// shares are for clustersAgree to judge.
func (z *zone) takesName(set record.Set) bool {
	return set.Live() && !z.manages(set) && !z.theirShare(set) && (set.Type.DirectsTraffic() || set.Owner.ID != "")
}

// standsBesidePeer reports whether a set is a peer owner's, and one routing policy can
// choose between it and each of the binding's.
func (b *binding) standsBesidePeer(theirs record.Set) bool {
	return theirs.ID != "" && slices.Contains(b.zone().PeerOwnerIDs, theirs.Owner.ID) &&
		!slices.ContainsFunc(b.sets, func(set record.Set) bool { return !sideBySide(b.entry().fit(set), theirs) })
}

// notForeign keeps a binding out of a name that someone else has.
func notForeign(_ *Ledger, b *binding) claim.Problem {
	set, found := b.foreignOwner()
	switch adopter, given := set.Owner.Holder.Adopter(); {
	case !found:
		return claim.Problem{}
	case b.isGiven(set):
		return cmp.Or(hasAddress(nil, b), taken(b, "an admin has given its %s record to this object, which asks for none; ask for one", set.Type))
	case b.zone().Owns(set) && given:
		return taken(b, "an admin has given its %s record to %s; choose another name", set.Type, describe(adopter, b))
	case b.zone().Owns(set):
		return taken(b, "it is held by %s, which Zonesmith does not watch; choose another name, or %s", describe(set.Owner.Holder, b), b.remedy(set))
	case set.ID != "" && slices.Contains(b.zone().PeerOwnerIDs, set.Owner.ID):
		return taken(b, "the owner ID %s has the set %s there; %s", claim.Quote(set.Owner.ID), claim.Quote(set.ID), toStandBeside)
	case set.ID != "" && set.Owner.ID != "":
		return taken(b, "it belongs to the owner ID %s; an admin can list that in the DNSZone's markers.peerOwnerIDs, to route between its sets and this cluster's, or in markers.previousOwnerIDs",
			claim.Quote(set.Owner.ID))
	case set.Owner.ID != "":
		return otherCluster(b, set.Owner.ID)
	default:
		return taken(b, "someone else made its %s record; choose another name, or %s", set.Type, b.remedy(set))
	}
}

// remedy says how a binding can get past a foreign set. Only one that its own records would replace
// can be adopted.
func (b *binding) remedy(set record.Set) string {
	e := b.entry()
	for _, other := range e.foreign() {
		if other.Live() && has(b.request.Sets, record.CNAME) && !b.slot.group.contains(other) &&
			slices.ContainsFunc(b.request.Sets, func(asked record.Set) bool { return e.collides(e.fit(asked), other) }) {
			return fmt.Sprintf("give addresses as the target, since a CNAME cannot stand beside its %s record", other.Type)
		}
	}
	if b.wouldReplace(set) || b.addressless() && b.slot.group.contains(set) {
		return "ask an admin to give it to this object with `zonesmith adopt`"
	}
	return "ask for that record too, so that an admin can run `zonesmith adopt`"
}
