package record

import (
	"cmp"
	"slices"
)

// Health is how fit a target is to be answered.
type Health uint8

// The levels of health, best first.
const (
	Healthy Health = iota
	// Doubtful targets are answered only if none is healthy.
	Doubtful
	Unhealthy
)

// Standing orders the targets of a pool. Those with the best are answered, so an answer is never
// empty, and when all targets are unhealthy it is the same as if all were healthy.
type Standing struct {
	Health Health
	// Drained says that the weight is 0.
	Drained  bool
	Priority uint16
}

// Compare is negative if s is the better.
func (s Standing) Compare(o Standing) int {
	switch {
	case s.Health != o.Health:
		return cmp.Compare(s.Health, o.Health)
	case s.Drained == o.Drained:
		return cmp.Compare(s.Priority, o.Priority)
	case s.Drained:
		return 1
	}
	return -1
}

// Rank is what decides whether a share's targets are answered.
type Rank struct {
	// Stated says that the share's cluster chooses among shares. If one does not, as an earlier release
	// does not, all are answered: anything else it would take for damage, and repair.
	Stated bool
	// Unhealthy says that the cluster has no healthy target.
	Unhealthy, Drained bool
	Priority           uint16
	// Weights may have a single group, which counts beside those of other shares.
	Weights Weights
	// Heartbeat says that the cluster keeps one. Suspended is the only part of a share that another
	// cluster writes: it has seen that heartbeat stop.
	Heartbeat, Suspended bool
}

// Standing takes a suspended share for an unhealthy one. It may be only Zonesmith that has stopped there.
func (r Rank) Standing() Standing {
	s := Standing{Drained: r.Drained, Priority: r.Priority}
	if r.Unhealthy || r.Suspended {
		s.Health = Unhealthy
	}
	return s
}

// answer returns what a set with these shares holds. Every cluster works out the same.
func answer(shares []Share) ([]Target, Weights) {
	if slices.ContainsFunc(shares, func(s Share) bool { return !s.Rank.Stated }) {
		return union(shares), ""
	}
	best := slices.MinFunc(shares, func(a, b Share) int { return a.Rank.Standing().Compare(b.Rank.Standing()) }).Rank.Standing()
	shares = slices.DeleteFunc(slices.Clone(shares), func(s Share) bool { return s.Rank.Standing() != best })
	var groups []WeightedGroup
	weighted := false
	for _, s := range shares {
		if s.Rank.Weights == "" {
			groups = append(groups, WeightedGroup{1, Set{Targets: s.Targets}.Values()})
		} else {
			groups, weighted = append(groups, s.Rank.Weights.Groups()...), true
		}
	}
	if !weighted || len(groups) < 2 || len(groups) > MaxWeightedGroups {
		groups = nil
	}
	return union(shares), NewWeights(groups...)
}

func union(shares []Share) (targets []Target) {
	for _, share := range shares {
		targets = append(targets, share.Targets...)
	}
	return SortTargets(targets)
}
