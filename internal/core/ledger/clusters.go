package ledger

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// A holder that opts in publishes its sets as shares, which invites the namespace of
// the same name in other clusters. No cluster ranks above another: one that can no
// longer pool its targets leaves the name to the rest, and the last has it to itself.

// theirShare reports whether a stored set is another cluster's share.
func (z *zone) theirShare(s record.Set) bool { return s.Shared() && !z.Owns(s) }

func (e *entry) theirShares() []record.Set { return filter(e.observedParts, e.zone.theirShare) }

// allOf reports whether the shares are all of namespaces of one name.
func allOf(namespace string, shares []record.Set) bool {
	return !slices.ContainsFunc(shares, func(s record.Set) bool { return s.Owner.Holder.Namespace != namespace })
}

// clustersAgree lets an ask have a name in which other clusters have shares. The holder
// answers to them for all who are seated.
func clustersAgree(_ *Ledger, a *binding) claim.Problem {
	e := a.at
	theirs := e.theirShares()
	if len(theirs) == 0 {
		return claim.Problem{}
	}
	ownerID := theirs[0].Owner.ID
	switch {
	case e.holder() != nil && e.holder() != a:
		if !e.holder().trusts(a.by.Object.Namespace) {
			return claim.Problem{} // holderAgrees refuses it, and says no more than it should.
		}
	case !allOf(a.by.Object.Namespace, theirs), e.zone.abilities.CheckShare == nil:
		return otherCluster(a, ownerID)
	case !a.by.Shared:
		return taken(a, `the owner ID %s shares it among namespaces of this name; choose another name, or pool the targets with %s: "true"`,
			claim.Quote(ownerID), v1alpha1.AnnotationShared)
	}
	for _, s := range a.offer() {
		switch {
		case !s.Shareable():
			return taken(a, "the owner ID %s has a share in it, and clusters cannot pool a CNAME, a delegation or a set with an identifier; give addresses, or choose another name",
				claim.Quote(ownerID))
		case !e.room(s, theirs).Live():
			return taken(a, "other clusters' shares leave no room for its %s records; have them publish fewer, or choose another name", s.Type)
		}
	}
	return claim.Problem{}
}

// otherCluster refuses a name of another owner ID. It reads the same whichever
// namespace has the name there, and whether or not that shares it.
func otherCluster(a *binding, ownerID string) claim.Problem {
	const rebuilt = "if that was this cluster's, an admin can list it in the DNSZone's markers.previousOwnerIDs"
	switch id := claim.Quote(ownerID); {
	case !a.by.Shared:
		return taken(a, "it belongs to the owner ID %s; %s", id, rebuilt)
	case a.at.zone.abilities.CheckShare == nil:
		return conflict(v1alpha1.CauseUnsupported, a,
			"it belongs to the owner ID %s, and clusters cannot share a name here, since the backend has no conditional writes; choose another name, or %s", id, rebuilt)
	default:
		return taken(a, `it belongs to the owner ID %s; %s. Clusters pool a name only if each gives %s: "true" in a namespace of the same name, and none asks for a CNAME`,
			id, rebuilt, v1alpha1.AnnotationShared)
	}
}

// share returns the wanted sets as they are to be published, and whether as shares. A
// name that is ours alone is published whole, with or without them.
func (e *entry) share(wanted []record.Set) (_ []record.Set, shared bool) {
	if len(wanted) == 0 {
		return wanted, false
	}
	if theirs := e.theirShares(); len(theirs) > 0 {
		for i, s := range wanted {
			wanted[i] = e.room(s, theirs)
		}
		return filter(wanted, record.Set.Live), true
	}
	check := e.zone.abilities.CheckShare
	return wanted, e.holder().by.Shared && check != nil && check(e.name) == nil && !slices.ContainsFunc(wanted, func(s record.Set) bool {
		return !s.Shareable() || len(e.room(s, nil).Targets) < len(s.Targets)
	})
}

// room returns a set with the first targets that fit in a share, and in the pool beside
// theirs. A newcomer crowds nobody out.
func (e *entry) room(s record.Set, theirs []record.Set) record.Set {
	pooled := sets.New[string]()
	for _, t := range theirs {
		if t.Type == s.Type {
			pooled.Insert(t.Values()...)
		}
	}
	all, most, size := s.Targets, e.zone.abilities.MaxTargets, 0
	s.Targets = nil
	for _, t := range all {
		if size+t.ShareBytes() <= record.MaxShareBytes && (most == 0 || pooled.Len() < most || pooled.Has(t.Value)) {
			size, s.Targets = size+t.ShareBytes(), append(s.Targets, t)
			pooled.Insert(t.Value)
		}
	}
	return s
}

// countPeerWait keeps count of the names that wait for another cluster to share or leave them.
func (l *Ledger) countPeerWait(e *entry) {
	z := e.zone
	waitingOnPeers := e.holder() == nil && z.abilities.CheckShare != nil && slices.ContainsFunc(e.bindings, func(a *binding) bool {
		return slices.ContainsFunc(e.observedParts, func(s record.Set) bool {
			return s.Owner.ID != "" && !z.Owns(s) && (a.by.Shared || s.Shared() && s.Owner.Holder.Namespace == a.by.Object.Namespace)
		})
	})
	switch {
	case !waitingOnPeers:
		z.waitingOnPeers.Delete(e)
	case !z.waitingOnPeers.Has(e):
		insert(&z.waitingOnPeers, e)
		z.peerWaits++
		l.effects.Zones.Insert(z.Name)
	}
}
