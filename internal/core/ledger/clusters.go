package ledger

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// A holder that opts in publishes its sets as shares, which invites the namespace of
// the same name in other clusters. No cluster ranks above another: one that can no
// longer pool its targets leaves the slot to the rest, and the last has it to itself.

// theirShare reports whether a stored set is another cluster's share.
func (z *zone) theirShare(s record.Set) bool { return s.Shared() && !z.Owns(s) }

func (e *entry) theirShares() []record.Set { return filter(e.observedParts, e.zone.theirShare) }

// allOf reports whether the shares are all of namespaces of one name.
func allOf(namespace string, shares []record.Set) bool {
	return !slices.ContainsFunc(shares, func(s record.Set) bool { return s.Owner.Holder.Namespace != namespace })
}

// pooledBy reports whether another owner ID has a share at the name.
func (e *entry) pooledBy(ownerID string) bool {
	return slices.ContainsFunc(e.theirShares(), func(set record.Set) bool { return set.Owner.ID == ownerID })
}

// clustersAgree lets a binding hold a slot of a name in which other clusters have shares. It
// must opt in, unless this cluster has records at the name already and they have no share in this slot.
func clustersAgree(_ *Ledger, b *binding) claim.Problem {
	e, holder := b.entry(), b.slot.holder()
	all := e.theirShares()
	if len(all) == 0 {
		return claim.Problem{}
	}
	// The other clusters see only the namespace that has the name, and not those that it trusts.
	namespace := cmp.Or(e.firstHolder, b).namespace()
	if e.zone.MergeAlways && allOf(b.namespace(), all) {
		namespace = b.namespace() // Here each slot is marked with its own holder.
	}
	theirs, ownerID := filter(all, b.slot.group.contains), all[0].Owner.ID
	switch {
	case e.firstHolder != nil && !e.admits(b.namespace()):
		return claim.Problem{} // namespaceAgrees refuses it, and says no more than it should.
	case holder != nil && holder != b:
	case !allOf(namespace, all), e.zone.abilities.CheckShare == nil:
		return otherCluster(b, ownerID)
	case !b.claimant.Shared && (len(theirs) > 0 || !e.publishedFor(b)):
		return taken(b, `the owner ID %s shares it among namespaces of this name; choose another name, or pool the targets with %s: "true"`,
			claim.Quote(ownerID), v1alpha1.AnnotationShared)
	}
	for _, set := range b.sets {
		switch {
		case len(theirs) == 0:
		case !set.Shareable():
			return taken(b, "the owner ID %s has a share in it, and clusters cannot pool a CNAME, a delegation or a set with an identifier; give addresses, or choose another name",
				claim.Quote(ownerID))
		case !e.room(set, theirs).Live():
			return taken(b, "other clusters' shares leave no room for its %s records; have them publish fewer, or choose another name", set.Type)
		}
	}
	return claim.Problem{}
}

// otherCluster refuses a name of another owner ID. It reads the same whichever
// namespace has the name there, and whether or not that shares it.
func otherCluster(b *binding, ownerID string) claim.Problem {
	const rebuilt = "if that was this cluster's, an admin can list it in the DNSZone's markers.previousOwnerIDs, " +
		"or else move the name here with `zonesmith adopt --from-owner`"
	switch id := claim.Quote(ownerID); {
	case !b.claimant.Shared:
		return taken(b, "it belongs to the owner ID %s; %s", id, rebuilt)
	case b.zone().abilities.CheckShare == nil:
		return conflict(v1alpha1.CauseUnsupported, b,
			"it belongs to the owner ID %s, and clusters cannot share a name here, since the backend has no conditional writes; choose another name, or %s", id, rebuilt)
	default:
		return taken(b, `it belongs to the owner ID %s; %s. Clusters pool a name only if each gives %s: "true" in a namespace of the same name, and none asks for a CNAME`,
			id, rebuilt, v1alpha1.AnnotationShared)
	}
}

// share returns the slot's desired sets as they are to be published, and whether as shares. A
// slot that is ours alone is published whole, with or without them.
func (s *slot) share(desired []record.Set, optedIn bool) (_ []record.Set, shared bool) {
	e := s.entry
	if theirs := filter(e.theirShares(), s.group.contains); len(theirs) > 0 {
		for i, set := range desired {
			desired[i] = e.room(set, theirs)
		}
		return filter(desired, record.Set.Live), true
	}
	check := e.zone.abilities.CheckShare
	return desired, optedIn && check != nil && check(e.name) == nil && !slices.ContainsFunc(desired, func(set record.Set) bool {
		return !set.Shareable() || len(e.room(set, nil).Targets) < len(set.Targets)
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
