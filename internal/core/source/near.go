package source

import (
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// mayBeNear reports whether the object's targets carry their availability zones, without
// which every client gets them all.
func (d *draft) mayBeNear() bool { return d.topology() != "none" }

// places has availability zones by the value of a target.
type places map[string]string

// add takes targets in any order: of two availability zones for one, the least stays.
func (p places) add(availabilityZone string, items ...string) {
	if availabilityZone == "" {
		return
	}
	for _, item := range items {
		if _, target, err := parseTarget(item); err == nil && (p[target.Value] == "" || availabilityZone < p[target.Value]) {
			p[target.Value] = availabilityZone
		}
	}
}

// mark returns the targets with their addresses' availability zones.
func (p places) mark(t targets) targets {
	if len(p) == 0 {
		return t
	}
	t.v4, t.v6 = slices.Clone(t.v4), slices.Clone(t.v6)
	for _, list := range [][]record.Target{t.v4, t.v6} {
		for i := range list {
			list[i].AvailabilityZone = p[list[i].Value]
		}
	}
	return t
}

// targetsIn returns the targets in the object's annotation, or else its own, which are in
// an availability zone.
func (d *draft) targetsIn(availabilityZone string, own []string) targets {
	where := places{}
	if d.mayBeNear() {
		where.add(availabilityZone, own...)
	}
	return where.mark(d.annotations.targetsOr(own))
}
