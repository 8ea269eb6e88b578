package source

import (
	"fmt"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// targets are where an object's names should point, sorted.
type targets struct {
	v4, v6, hosts []record.Target
	// fault is set if any of them could not be read. Then none is used, since
	// publishing a part could send all traffic to the wrong place.
	fault error
	// noTargetReason tells the user why there are no targets, if there are none.
	noTargetReason string
	// problem, if set, says why they are not known for now. Its message follows the name, which
	// keeps the records that it has.
	problem claim.Problem
	// undecided says that there are none because it is not known yet who will serve the name. So
	// a zone's default does not stand in.
	undecided bool
	// excluded says that the zone has left out all that there were.
	excluded bool
}

func (t targets) empty() bool { return len(t.v4)+len(t.v6)+len(t.hosts) == 0 }

// parseTargets reads addresses and host names. It skips empty items.
func parseTargets(items []string) targets { return targets{}.with(items).sorted() }

// with appends further targets, and leaves them to be sorted.
func (t targets) with(items []string) targets {
	for _, item := range items {
		if item == "" {
			continue
		}
		switch typ, target, err := record.ParseDestination(item); {
		case err != nil:
			return targets{fault: fmt.Errorf("%s is neither an address nor a host name: %w", claim.Quote(item), err)}
		case typ == record.A:
			t.v4 = append(t.v4, target)
		case typ == record.AAAA:
			t.v6 = append(t.v6, target)
		default:
			t.hosts = append(t.hosts, target)
		}
	}
	return t
}

func (t targets) sorted() targets {
	t.v4, t.v6, t.hosts = record.SortTargets(t.v4), record.SortTargets(t.v6), record.SortTargets(t.hosts)
	return t
}

// override returns what the target annotation lists.
func (a annotations) override() []string { return split(a.value(v1alpha1.AnnotationTarget)) }

// targetsOr returns the targets in the object's annotation, or else its own.
func (a annotations) targetsOr(own []string) targets {
	return parseTargets(firstOf(a.override(), own))
}

// firstOf returns the first list that is not empty.
func firstOf[T any](lists ...[]T) []T {
	for _, list := range lists {
		if len(list) > 0 {
			return list
		}
	}
	return nil
}

// sets returns the records, without a name. Addresses win over host names, of which
// only the first is used, since a CNAME has one target.
func (t targets) sets() []record.Set {
	v4, v6 := record.Set{Type: record.A, Targets: t.v4}, record.Set{Type: record.AAAA, Targets: t.v6}
	switch {
	case v4.Live() && v6.Live():
		return []record.Set{v4, v6}
	case v4.Live():
		return []record.Set{v4}
	case v6.Live():
		return []record.Set{v6}
	case len(t.hosts) > 0:
		return []record.Set{{Type: record.CNAME, Targets: t.hosts[:1]}}
	}
	return nil
}

func (t targets) warning() claim.Problem {
	if len(t.v4)+len(t.v6) > 0 || len(t.hosts) < 2 {
		return claim.Problem{}
	}
	return claim.Problemf(v1alpha1.CauseTargetsDropped,
		"a CNAME has one target, so of %d host names only the first, %s, is used; give addresses to use several",
		len(t.hosts), record.StoredName(t.hosts[0].Value))
}
