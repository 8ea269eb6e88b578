package source

import (
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// mayBeNear reports whether the object's targets carry their availability zones, without
// which every client gets them all.
func (b *builder) mayBeNear() bool { return b.topology() != "none" }

// targetZones maps the value of a target to its availability zone.
type targetZones map[string]string

// add notes where targets run. A target that is added for two availability zones keeps
// the one that sorts first, so the result does not depend on the order of the calls.
func (z targetZones) add(availabilityZone string, items ...string) {
	if availabilityZone == "" {
		return
	}
	for _, item := range items {
		if _, target, err := record.ParseDestination(item); err == nil && (z[target.Value] == "" || availabilityZone < z[target.Value]) {
			z[target.Value] = availabilityZone
		}
	}
}

// mark returns the targets with their addresses' availability zones.
func (z targetZones) mark(t targets) targets {
	if len(z) == 0 {
		return t
	}
	t.v4, t.v6 = slices.Clone(t.v4), slices.Clone(t.v6)
	for _, list := range [][]record.Target{t.v4, t.v6} {
		for i := range list {
			list[i].AvailabilityZone = z[list[i].Value]
		}
	}
	return t
}

// targetsIn returns the targets in the object's annotation, or else its own, which are in
// an availability zone.
func (b *builder) targetsIn(availabilityZone string, own []string) targets {
	located := targetZones{}
	if b.mayBeNear() {
		located.add(availabilityZone, own...)
	}
	return located.mark(b.annotations.targetsOr(own))
}
