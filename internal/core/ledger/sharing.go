package ledger

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// trusts reports whether a namespace counts as the binding's own.
func (b *binding) trusts(namespace string) bool {
	return namespace == b.namespace() || b.zone().MergeAlways || slices.Contains(b.claimant.SharedWith, namespace)
}

// pools reports whether the binding agrees to pool its targets.
func (b *binding) pools() bool { return b.claimant.Shared || b.zone().MergeAlways }

// admits reports whether a namespace may hold slots of a name that is held: it has the name,
// or a holder of the namespace that has the name trusts it.
func (e *entry) admits(namespace string) bool {
	return e.firstHolder.trusts(namespace) || slices.ContainsFunc(e.slots, func(s *slot) bool {
		holder := s.holder()
		return holder != nil && holder.namespace() == e.firstHolder.namespace() && holder.trusts(namespace)
	})
}

// namespaceAgrees keeps other namespaces out of all the slots of a name.
func namespaceAgrees(_ *Ledger, b *binding) claim.Problem {
	if e := b.entry(); e.firstHolder != nil && !e.admits(b.namespace()) {
		return heldElsewhere(b)
	}
	return claim.Problem{}
}

func heldElsewhere(b *binding) claim.Problem {
	return taken(b, "%s", b.whyHeldElsewhere())
}

func (b *binding) whyHeldElsewhere() string {
	if b.claimant.TransferTo != "" {
		// This must read the same whoever has the name, or the annotation could be used to find that out.
		return "it is held by another namespace; if " + v1alpha1.AnnotationTransferTo + " has passed it on, remove the name from this object"
	}
	return "it is held by another namespace; choose another name"
}

// holderAgrees lets a binding share a slot with those who hold it.
func holderAgrees(_ *Ledger, b *binding) claim.Problem {
	s, holder := b.slot, b.slot.holder()
	switch {
	case holder == nil || holder == b:
		return claim.Problem{}
	case !holder.trusts(b.namespace()) && b.namespace() != s.entry.firstHolder.namespace():
		return heldElsewhere(b)
	case len(b.sets) == 0:
		return claim.Problem{}
	case !s.entry.admits(holder.namespace()) && !sameTargets(holder.sets, b.sets):
		// The holder's namespace does not have the name, and only keeps its records as they are.
		return heldElsewhere(b)
	}

	// Sets of one identifier must agree with the first holder that brought that identifier.
	id := b.sets[0].ID
	first := cmp.Or(s.firstOf(id), holder)
	switch rival := routingRival(b); {
	case first.sets[0].ID != id && len(s.firstOfEachID()) >= maxSetIDs:
		return claim.Problemf(v1alpha1.CauseUnsupported,
			"hostname %q has %d set identifiers already, which is the limit; use one of those, or another name", s.entry.name, maxSetIDs)
	case rival != nil:
		return taken(b, "%s has the set %s there; %s", describe(rival.object(), b), claim.Quote(rival.sets[0].ID), toStandBeside)
	case !s.entry.mixable(holder.sets, b.sets):
	case first == b, first.sets[0].ID != id, sameTargets(first.sets, b.sets), takesTurns(first, b):
		return claim.Problem{}
	case slices.ContainsFunc(slices.Concat(first.sets, b.sets), hasOneTarget):
	case first.pools() && b.pools():
		return claim.Problem{}
	default:
		return taken(b, `it is held by %s; choose another name, or pool the targets by giving both %s: "true"`,
			describe(holder.object(), b), v1alpha1.AnnotationShared)
	}
	return taken(b, "it is held by %s, with records that cannot be pooled with these; choose another name", describe(holder.object(), b))
}

// maxSetIDs is how many objects with different set identifiers can share a slot. Each must be
// compared with all the others, and Route 53 takes no more.
const maxSetIDs = 100

// firstOfEachID returns, for each set identifier in the slot, the first holder that brought it.
func (s *slot) firstOfEachID() []*binding {
	if len(s.holders) < 2 || len(s.holders[0].sets) == 0 || s.holders[0].sets[0].ID == "" {
		return s.holders[:min(1, len(s.holders))]
	}
	if s.firsts == nil {
		seen := sets.New[string]()
		for _, b := range s.holders {
			if len(b.sets) > 0 && !seen.Has(b.sets[0].ID) {
				seen.Insert(b.sets[0].ID)
				s.firsts = append(s.firsts, b)
			}
		}
	}
	return s.firsts
}

// firstOf returns the first holder that brought an identifier, or nil.
func (s *slot) firstOf(id string) *binding {
	for _, b := range s.firstOfEachID() {
		if len(b.sets) > 0 && b.sets[0].ID == id {
			return b
		}
	}
	return nil
}

// hasOneTarget reports whether a set is of a sort that can have no second target.
func hasOneTarget(set record.Set) bool {
	return set.Type == record.CNAME || set.Type == record.DNAME || set.Alias
}

// mixable reports whether two bindings' sets are of sorts that can stand in one slot.
func (e *entry) mixable(a, b []record.Set) bool {
	cname := func(sets []record.Set) bool { return answersAs(e.fit(sets[0])) == record.CNAME }
	return (cname(a) == cname(b) || sameTargets(a, b)) && (a[0].ID == "") == (b[0].ID == "")
}

const toStandBeside = "to stand beside it, give another set-identifier and the same routing policy, " +
	"with a region, location or failover role of its own, and do not mix a CNAME with addresses or aliases"

// routingRival returns an earlier holder, with another identifier, beside which the binding
// cannot stand. A backend would refuse them both.
func routingRival(b *binding) *binding {
	e := b.entry()
	ours := e.fit(b.sets[0])
	for _, other := range b.slot.firstOfEachID() {
		if ours.ID == "" || other.sets[0].ID == ours.ID {
			break
		}
		if theirs := e.fit(other.sets[0]); theirs.ID != "" && !sideBySide(ours, theirs) {
			return other
		}
	}
	return nil
}
