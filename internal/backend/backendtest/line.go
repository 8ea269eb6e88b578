package backendtest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// line is a set as a scenario writes it down, before the zone is known.
type line struct {
	// name is relative to the zone, and "@" is the apex.
	name string
	typ  record.Type
	// values can name a host in the zone as "host.@".
	values []string
	alias  bool

	ttl              uint32
	holder           record.Object
	availabilityZone string
}

func set(name string, typ record.Type, values ...string) line {
	holder := record.Object{Kind: "Service", Namespace: "shop", Name: "web"}
	return line{name: name, typ: typ, values: values, ttl: 300, holder: holder}
}

func (l line) withTTL(ttl uint32) line {
	l.ttl = ttl
	return l
}

func (l line) heldBy(kind record.Kind, namespace, name string) line {
	l.holder = record.Object{Kind: kind, Namespace: namespace, Name: name}
	return l
}

func (l line) asAlias() line {
	l.alias = true
	return l
}

func (l line) in(availabilityZone string) line {
	l.availabilityZone = availabilityZone
	return l
}

func (l line) parse(domain record.Name) (record.Set, error) {
	s := record.Set{Name: domain, Type: l.typ, TTL: l.ttl, Alias: l.alias, Owner: record.Owner{ID: OwnerID, Holder: l.holder}}
	if l.name != "@" {
		s.Name = record.Name(l.name+".") + domain
	}
	for _, value := range l.values {
		target, err := record.ParseTarget(l.typ, strings.Replace(value, ".@", "."+domain.FQDN(), 1))
		if err != nil {
			return record.Set{}, fmt.Errorf("parse %q: %w", value, err)
		}
		target.AvailabilityZone = l.availabilityZone
		s.Targets = append(s.Targets, target)
	}
	s.Targets = record.SortTargets(s.Targets)
	return s, nil
}

// sets returns the lines as sorted sets of ours, or errSkipped if the backend
// declares that it cannot store one.
func (e *exam) sets(lines []line) ([]record.Set, error) {
	sets := make([]record.Set, len(lines))
	for i, l := range lines {
		var err error
		if sets[i], err = l.parse(e.zone.Domain); err != nil {
			return nil, err
		}
		if e.zone.SlashOnlyInReverseNames && strings.Contains(l.name, "/") {
			return nil, fmt.Errorf("%w: the zone is no reverse zone", errSkipped)
		}
		if err := storable(e.reader.Traits().Abilities, sets[i]); err != nil {
			return nil, fmt.Errorf("%w: %w", errSkipped, err)
		}
	}
	return record.Sort(sets), nil
}

func storable(can record.Abilities, s record.Set) error {
	switch {
	case !slices.Contains(can.Types, s.Type):
		return fmt.Errorf("the backend has no %s records", s.Type)
	case s.Alias && !can.Aliases:
		return errors.New("the backend has no aliases")
	case can.MaxTargets > 0 && len(s.Targets) > can.MaxTargets:
		return fmt.Errorf("the backend takes %d targets in a set", can.MaxTargets)
	}
	for _, check := range []func(record.Set) error{can.Check, can.CheckNew} {
		if check != nil {
			if err := check(s); err != nil {
				return err
			}
		}
	}
	return nil
}
