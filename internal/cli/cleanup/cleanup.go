// Package cleanup removes an owner's records from a zone's backend, and nothing else.
// Of a set that clusters share it removes that owner's share, and leaves the rest.
package cleanup

import (
	"maps"
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Scope says which records to remove.
type Scope struct {
	Domain record.Name
	// OwnerIDs are the owners whose sets are removed.
	OwnerIDs []string
	// Children are the domains of zones below this one. Their names stay.
	Children []record.Name
}

// Plan is the removals, and counts of the owned sets that stay.
type Plan struct {
	// Changes are sorted by name.
	Changes []record.Change
	// InChildren counts the sets that stay only because they lie in a child zone.
	InChildren int
	// Others counts the sets of other owners, by owner ID.
	Others map[string]int

	scope Scope
}

// NewPlan works out the removals from all that a zone holds.
func NewPlan(stored []record.Set, scope Scope) Plan {
	plan := Plan{Others: map[string]int{}, scope: scope}
	byName := record.ByName(stored)
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		var kept []record.Set
		for _, s := range record.Split(byName[name]) {
			switch {
			case s.Owner.ID == "" || !name.Within(scope.Domain):
			case !slices.Contains(scope.OwnerIDs, s.Owner.ID):
				plan.Others[s.Owner.ID]++
			case slices.ContainsFunc(scope.Children, name.Within):
				plan.InChildren++
			default:
				continue
			}
			kept = append(kept, s)
		}
		if change := (record.Change{Name: name, Old: byName[name], New: record.Join(byName[name], kept, nil)}); !change.Empty() {
			plan.Changes = append(plan.Changes, change)
		}
	}
	return plan
}

// Removed returns the sets that the plan removes. Of a shared set it returns the removed
// share.
func (p Plan) Removed() (sets []record.Set) {
	for _, change := range p.Changes {
		kept := record.Split(change.New)
		for _, s := range record.Split(change.Old) {
			if !slices.ContainsFunc(kept, func(k record.Set) bool { return k.Key() == s.Key() && k.Owner.ID == s.Owner.ID }) {
				sets = append(sets, s)
			}
		}
	}
	return sets
}
