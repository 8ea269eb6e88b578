// Package zonediff compares what two zones hold, as far as a client could tell them apart. It does no I/O.
package zonediff

import (
	"cmp"
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Zone is all that a backend holds of a domain.
type Zone struct {
	Domain record.Name
	Sets   []record.Set
}

// Difference is one record set that the zones do not agree on. One side is nil if that zone lacks the set.
type Difference struct {
	First, Second *record.Set
}

// Key returns the set's name, type and identifier.
func (d Difference) Key() record.Key { return cmp.Or(d.First, d.Second).Key() }

// Result is what Compare finds.
type Result struct {
	// Differences are sorted by name, type and identifier.
	Differences []Difference
	// Same counts the sets that the zones agree on.
	Same int
}

// Compare compares every record set, whoever made it, but for the SOA and the apex's NS records,
// which name each backend's own servers.
func Compare(first, second Zone, ignoreTTL bool) (r Result) {
	a, b := first.compared(), second.compared()
	for i := range a {
		switch j, found := slices.BinarySearchFunc(b, a[i], record.Compare); {
		case !found:
			r.Differences = append(r.Differences, Difference{First: &a[i]})
		case !answersAlike(a[i], b[j]) || !ignoreTTL && a[i].TTL != b[j].TTL:
			r.Differences = append(r.Differences, Difference{&a[i], &b[j]})
		default:
			r.Same++
		}
	}
	for j := range b {
		if _, found := slices.BinarySearchFunc(a, b[j], record.Compare); !found {
			r.Differences = append(r.Differences, Difference{Second: &b[j]})
		}
	}
	slices.SortFunc(r.Differences, func(x, y Difference) int {
		return record.Compare(*cmp.Or(x.First, x.Second), *cmp.Or(y.First, y.Second))
	})
	return r
}

func (z Zone) compared() []record.Set {
	return record.Sort(slices.DeleteFunc(slices.Clone(z.Sets), func(s record.Set) bool {
		return !s.Live() || s.Name == z.Domain && (s.Type == record.NS || s.Type == record.SOA)
	}))
}

// answersAlike leaves out what no answer shows, such as owners, comments and tags.
func answersAlike(a, b record.Set) bool {
	x, y := a.Settings.Get(), b.Settings.Get()
	return slices.Equal(a.Values(), b.Values()) && a.Alias == b.Alias && x.Routing == y.Routing && x.Unmodelled == y.Unmodelled &&
		(x.Proxied == record.On) == (y.Proxied == record.On) &&
		(x.EvaluateTargetHealth == record.On) == (y.EvaluateTargetHealth == record.On)
}

// Unmarked returns the sets that only the first zone has and that have no owner. No program will
// write those to the second zone.
func (r Result) Unmarked() (sets []record.Set) {
	for _, d := range r.Differences {
		if d.Second == nil && d.First.Owner.ID == "" {
			sets = append(sets, *d.First)
		}
	}
	return sets
}
