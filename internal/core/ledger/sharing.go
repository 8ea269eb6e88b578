package ledger

import (
	"slices"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// trusts reports whether a namespace counts as the ask's own.
func (a *binding) trusts(namespace string) bool {
	return namespace == a.by.Object.Namespace || a.at.zone.MergeAlways || slices.Contains(a.by.SharedWith, namespace)
}

// pools reports whether the ask agrees to pool its targets.
func (a *binding) pools() bool { return a.by.Shared || a.at.zone.MergeAlways }

// offer returns the sets that the ask publishes, or would if it were seated.
func (a *binding) offer() []record.Set {
	if a.holding {
		return a.sets
	}
	return a.request.Sets
}

// holderAgrees lets an ask share a name with those who have it.
func holderAgrees(_ *Ledger, a *binding) claim.Problem {
	holder := a.at.holder()
	switch {
	case holder == nil || holder == a:
		return claim.Problem{}
	case !holder.trusts(a.by.Object.Namespace):
		return taken(a, "it is held by another namespace; choose another name")
	case len(a.offer()) == 0:
		return claim.Problem{}
	}

	// Sets of one identifier answer to the first ask that brought it.
	id := a.offer()[0].ID
	leader := holder
	if i := slices.IndexFunc(a.at.holders, func(b *binding) bool { return b.sets[0].ID == id }); i >= 0 {
		leader = a.at.holders[i]
	}
	switch rival := routingRival(a); {
	case rival != nil:
		return taken(a, "%s has the set %s there; %s", describe(rival.by.Object, a), claim.Quote(rival.sets[0].ID), toStandBeside)
	case !a.at.mixable(holder.sets, a.offer()):
	case leader == a, leader.sets[0].ID != id, sameTargets(leader.sets, a.offer()):
		return claim.Problem{}
	case slices.ContainsFunc(slices.Concat(leader.sets, a.offer()), func(s record.Set) bool { return s.Type == record.CNAME }):
	case leader.pools() && a.pools():
		return claim.Problem{}
	default:
		return taken(a, `it is held by %s; choose another name, or pool the targets by giving both %s: "true"`,
			describe(holder.by.Object, a), v1alpha1.AnnotationShared)
	}
	return taken(a, "it is held by %s, with records that cannot be pooled with these; choose another name", describe(holder.by.Object, a))
}

// mixable reports whether two asks' sets are of sorts that can stand at one name.
func (e *entry) mixable(a, b []record.Set) bool {
	cname := func(sets []record.Set) bool { return slot(e.fit(sets[0])) == record.CNAME }
	return (cname(a) == cname(b) || sameTargets(a, b)) && has(a, record.NS) == has(b, record.NS) &&
		(a[0].ID == "") == (b[0].ID == "")
}

const toStandBeside = "to stand beside it, give another set-identifier and the same routing policy, " +
	"with a region, location or failover role of its own, and do not mix a CNAME with addresses or aliases"

// sideBySide reports whether one routing policy can choose between two fitted sets.
func sideBySide(a, b record.Set) bool {
	x, y := a.Settings.Get().Routing, b.Settings.Get().Routing
	x.HealthCheckID, y.HealthCheckID = "", ""
	exclusive := x.Policy == record.Latency || x.Policy == record.Failover || x.Policy == record.Geolocation
	return a.ID != "" && b.ID != "" && a.ID != b.ID && x.Policy == y.Policy && (x != y || !exclusive) &&
		(slot(a) == record.CNAME) == (slot(b) == record.CNAME)
}

// routingRival returns an ask that was seated earlier, with another identifier,
// beside which this one cannot stand. A backend would refuse them both.
func routingRival(a *binding) *binding {
	ours := a.at.fit(a.offer()[0])
	for _, b := range a.at.holders {
		if b == a || ours.ID == "" {
			break
		}
		if theirs := a.at.fit(b.sets[0]); theirs.ID != "" && theirs.ID != ours.ID && !sideBySide(ours, theirs) {
			return b
		}
	}
	return nil
}

func sameTargets(a, b []record.Set) bool {
	return slices.EqualFunc(a, b, func(s, t record.Set) bool {
		return record.Compare(s, t) == 0 &&
			slices.EqualFunc(s.Targets, t.Targets, func(x, y record.Target) bool { return x.Value == y.Value })
	})
}
