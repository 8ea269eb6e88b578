package ledger

import (
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// foreignOwner returns a foreign set that takes the whole name. One that someone put
// beside our records takes nothing down.
//
// Nor does a peer's set keep out sets that can stand beside it. Other clusters' shares
// are for clustersAgree to judge.
func (e *entry) foreignOwner(offer ...record.Set) (record.Set, bool) {
	if !e.live() {
		for _, s := range e.foreign() {
			welcome := s.ID != "" && slices.Contains(e.zone.PeerOwnerIDs, s.Owner.ID) &&
				!slices.ContainsFunc(offer, func(o record.Set) bool { return !sideBySide(e.fit(o), s) })
			if s.Live() && (s.Type.DirectsTraffic() || s.Owner.ID != "") && !welcome && !e.zone.theirShare(s) {
				return s, true
			}
		}
	}
	return record.Set{}, false
}

// served reports whether a holder that we do not watch has just the records that the
// ask wants, and could share them. The ask is then published with no seat.
func (a *binding) served() bool {
	e := a.at
	s, usurped := e.foreignOwner()
	if !usurped || !e.zone.read || !e.zone.Owns(s) {
		return false
	}
	holder, theirs := s.Owner.Holder, filter(e.observedParts, e.zone.Owns)
	neighbour := holder == record.Object{} || holder.Namespace == a.by.Object.Namespace || e.zone.MergeAlways
	return neighbour && covers(theirs, a.request.Sets) && covers(a.request.Sets, theirs)
}

func notForeign(_ *Ledger, a *binding) claim.Problem {
	switch s, found := a.at.foreignOwner(a.offer()...); {
	case !found:
		return claim.Problem{}
	case a.at.zone.Owns(s):
		return taken(a, "it is held by %s, which Zonesmith does not watch; choose another name, or have its records removed",
			describe(s.Owner.Holder, a))
	case s.ID != "" && slices.Contains(a.at.zone.PeerOwnerIDs, s.Owner.ID):
		return taken(a, "the owner ID %s has the set %s there; %s", claim.Quote(s.Owner.ID), claim.Quote(s.ID), toStandBeside)
	case s.ID != "" && s.Owner.ID != "":
		return taken(a, "it belongs to the owner ID %s; an admin can list that in the DNSZone's markers.peerOwnerIDs, to route between its sets and ours, or in markers.previousOwnerIDs",
			claim.Quote(s.Owner.ID))
	case s.Owner.ID != "":
		return otherCluster(a, s.Owner.ID)
	default:
		return taken(a, "someone else made its %s record; choose another name, or have that record removed", s.Type)
	}
}

// collides reports whether a set of ours cannot stand beside another at one name.
func collides(ours, other record.Set) bool {
	overlap := slot(ours) == slot(other) || slot(ours) == record.CNAME || slot(other) == record.CNAME
	return overlap && !sideBySide(ours, other) || ours.Type == record.NS
}

// slot is the type whose place a set takes. An alias answers with addresses.
func slot(s record.Set) record.Type {
	if s.Alias && s.Type == record.CNAME {
		return record.A
	}
	return s.Type
}

// obstructor returns the foreign set that leaves no room for s.
func (e *entry) obstructor(s record.Set) (record.Set, bool) {
	for _, other := range e.observedParts {
		if other.Live() && !e.zone.manages(other) && !e.zone.theirShare(other) && collides(e.fit(s), other) {
			return other, true
		}
	}
	return record.Set{}, false
}

// fitting returns the sets that foreign ones leave room for.
func (e *entry) fitting(sets []record.Set) []record.Set {
	return filter(sets, func(s record.Set) bool {
		_, obstructed := e.obstructor(s)
		return !obstructed
	})
}

func collision(a *binding) claim.Problem {
	for _, s := range a.request.Sets {
		if other, obstructed := a.at.obstructor(s); obstructed {
			return taken(a, "someone else's %s record leaves no room for the %s record; choose another name, or have that one removed",
				other.Type, s.Type)
		}
	}
	return claim.Problem{}
}

// hidesOthers reports whether any name below the ask's is not its namespace's.
func hidesOthers(a *binding) bool {
	for e := range a.at.subtree() {
		if namespace, kept := e.keeper(); e != a.at && (len(e.foreign()) > 0 || kept && namespace != a.by.Object.Namespace) {
			return true
		}
	}
	return false
}

func notDelegated(_ *Ledger, a *binding) claim.Problem {
	if a.at.parent != nil && has(a.at.foreign(), record.NS) {
		return taken(a, "it is delegated to other name servers")
	}
	for above := a.at.parent; above != nil; above = above.parent {
		if above.delegates {
			return taken(a, "it lies under %s, which is delegated to other name servers", above.name)
		}
	}
	return claim.Problem{}
}
