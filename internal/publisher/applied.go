package publisher

import (
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Applied is a change to one holder's records at one name, which the backend has accepted.
type Applied struct {
	Zone   string
	Name   record.Name
	Holder record.Object
	// Old and New are the sets that differ, and must not be modified. Old never has the sets of
	// another namespace, since the holder is told of them.
	Old, New []record.Set
	Trigger  claim.Trigger
	// First says that the name had no records of ours before.
	First bool
}

// appliedBy returns what a job has changed, holder by holder. A change to markers alone is none.
func appliedBy(zone string, j job) (all []Applied) {
	ours := func(sets []record.Set) []record.Set {
		return slices.DeleteFunc(slices.Clone(record.Split(sets)), func(s record.Set) bool {
			return !s.Live() || slices.ContainsFunc(j.write.Kept, s.Equal)
		})
	}
	before, after := ours(j.change.Old), ours(j.change.New)
	of := func(holder record.Object) *Applied {
		i := slices.IndexFunc(all, func(a Applied) bool { return a.Holder == holder })
		if i < 0 {
			i, all = len(all), append(all, Applied{Zone: zone, Name: j.change.Name, Holder: holder, Trigger: j.write.Trigger, First: len(before) == 0})
		}
		return &all[i]
	}
	for _, set := range after {
		if !slices.ContainsFunc(before, set.SameRecords) {
			a := of(set.Owner.Holder)
			a.New = append(a.New, set)
		} else if old, next := find(j.change.Old, set), find(j.change.New, set); !old.SameRecords(next) {
			// Our share is the same, so the write has put a pool back to the sum of its shares.
			a := of(set.Owner.Holder)
			a.Old, a.New = append(a.Old, old), append(a.New, next)
		}
	}
	for _, set := range before {
		if !slices.ContainsFunc(after, set.SameRecords) {
			a := of(successor(set, after))
			a.Old = append(a.Old, set)
		}
	}
	return all
}

// successor returns who is told that a set has gone: the object of its namespace that has taken its
// place, or else its own holder.
func successor(old record.Set, after []record.Set) record.Object {
	for _, set := range after {
		samePlace := set.ID == old.ID && (set.Type == old.Type || set.Type.DirectsTraffic() && old.Type.DirectsTraffic())
		if samePlace && set.Owner.Holder.Namespace == old.Owner.Holder.Namespace {
			return set.Owner.Holder
		}
	}
	return old.Owner.Holder
}

func find(sets []record.Set, like record.Set) record.Set {
	if i, found := slices.BinarySearchFunc(sets, like, record.Compare); found {
		return sets[i]
	}
	return record.Set{}
}
