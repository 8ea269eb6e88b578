package nameserver

import (
	"slices"
	"sync/atomic"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver/wire"
)

// split is the groups of a set with weights. Each answer has one of them: resolvers shuffle records, so
// an order would say nothing.
type split struct {
	groups []wire.Records
	// ends has the sum of the weights up to and including each group.
	ends  []uint64
	turns atomic.Uint32
}

// newSplit returns nil for a set with no weights. The records are in the order of its targets.
func newSplit(set record.Set, records wire.Records) *split {
	weights := set.Settings.Get().Weights
	if weights == "" || !weights.Fit(set) {
		return nil
	}
	byValue := map[string]wire.Record{}
	for _, target := range set.Targets {
		byValue[target.Value], records = records.Cut()
	}
	s, sum := &split{}, uint64(0)
	for _, g := range weights.Groups() {
		var group wire.Records
		for _, value := range g.Values {
			group = append(group, byValue[value]...)
		}
		sum += uint64(g.Weight)
		s.groups, s.ends = append(s.groups, group), append(s.ends, sum)
	}
	return s
}

// next returns the group whose turn it is. Multiples of the golden ratio spread more evenly than random
// numbers do, and unlike a rotation they have no period for a client's queries to fall in with.
func (s *split) next() wire.Records {
	const goldenRatio = 0x9e3779b9 // Its fraction, in 32 bits.
	point := uint64(s.turns.Add(1)*goldenRatio) * s.ends[len(s.ends)-1] >> 32
	i, _ := slices.BinarySearch(s.ends, point+1)
	return s.groups[i]
}
