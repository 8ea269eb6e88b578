package inspect

import (
	"maps"
	"slices"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// addTargets gives each name what its DNSAccess says of the object's targets. Those of other clusters go
// to the first object that has the name.
func addTargets(w *plan.World, names []plan.Name) {
	type key struct{ namespace, name string }
	left := map[key][]v1alpha1.TargetStatus{}
	for namespace, access := range w.Access {
		for _, t := range access.Targets {
			left[key{namespace, t.Name}] = append(left[key{namespace, t.Name}], t)
		}
	}
	for i, n := range names {
		k := key{n.Object.Namespace, string(n.Name)}
		var own, theirs, rest []v1alpha1.TargetStatus
		for _, t := range left[k] {
			switch {
			case t.Cluster != "":
				theirs = append(theirs, t)
			case t.Object.Kind == n.Object.Kind && t.Object.Name == n.Object.Name:
				own = append(own, t)
			default:
				rest = append(rest, t)
			}
		}
		if len(own) > 0 {
			names[i].SetTargets(append(own, theirs...))
			left[k] = rest
		}
	}
}

// Targets returns those of all the askers in one zone.
func (e *Explanation) Targets(zone string) (targets []v1alpha1.TargetStatus) {
	for _, n := range e.Askers {
		targets = append(targets, slices.DeleteFunc(slices.Clone(n.Targets), func(t v1alpha1.TargetStatus) bool { return t.Zone != zone })...)
	}
	return targets
}

// answered returns a steered name's records as a server should give them, or nil for any other name.
func answered(targets []v1alpha1.TargetStatus) (records []plan.Records) {
	values := map[record.Type][]string{}
	for _, t := range targets {
		if typ, target, err := record.ParseDestination(t.Target); err == nil && t.Answered {
			values[typ] = append(values[typ], target.Value)
		}
	}
	for _, typ := range slices.Sorted(maps.Keys(values)) {
		records = append(records, plan.Records{Type: typ, Values: values[typ]})
	}
	return records
}
