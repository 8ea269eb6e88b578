package record

import (
	"slices"
	"strconv"
	"strings"
)

// MaxWeightedGroups is the most that Route 53 takes at one name.
const MaxWeightedGroups = 100

// WeightedGroup is some of a set's addresses, which are answered together.
type WeightedGroup struct {
	Weight uint8
	// Values are sorted.
	Values []string
}

// Weights splits the answers for a set of addresses among groups, which between them have all its
// targets. It is in a form that == compares and that share records store:
//
//	1=192.0.2.3;3=192.0.2.1+192.0.2.2
type Weights string

// NewWeights returns the same for the same groups in any order.
func NewWeights(groups ...WeightedGroup) Weights {
	items := make([]string, len(groups))
	for i, g := range groups {
		items[i] = strconv.Itoa(int(g.Weight)) + "=" + strings.Join(g.Values, "+")
	}
	slices.Sort(items)
	return Weights(strings.Join(items, ";"))
}

// Groups gives an item that cannot be read the weight 0.
func (w Weights) Groups() (groups []WeightedGroup) {
	for item := range strings.FieldsFuncSeq(string(w), func(c rune) bool { return c == ';' }) {
		number, values, _ := strings.Cut(item, "=")
		weight, err := strconv.ParseUint(number, 10, 8)
		if err != nil {
			weight = 0
		}
		groups = append(groups, WeightedGroup{uint8(weight), strings.Split(values, "+")})
	}
	return groups
}

// Fit reports whether every group has a weight, and the groups have just the set's addresses.
func (w Weights) Fit(set Set) bool {
	var all []string
	for _, g := range w.Groups() {
		if g.Weight == 0 {
			return false
		}
		all = append(all, g.Values...)
	}
	slices.Sort(all)
	return (set.Type == A || set.Type == AAAA) && !set.Alias && slices.Equal(slices.Compact(all), set.Values())
}

// WithWeights returns the same settings but for their weights.
func (r SettingsRef) WithWeights(weights Weights) SettingsRef {
	s := r.Get()
	s.Weights = weights
	return s.Ref()
}
