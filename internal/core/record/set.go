package record

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/miekg/dns"
)

// Set is all the records of one name, type and set identifier.
type Set struct {
	Name Name
	Type Type
	// ID tells apart sets of one name and type that a routing policy chooses
	// between.
	ID  string
	TTL uint32
	// Alias means that the one target is a host name, which the backend
	// resolves to addresses itself.
	Alias bool
	// Targets are sorted by value and distinct. A set that was read from a
	// backend has none if only its marker or its shares are left.
	Targets  []Target
	Settings SettingsRef
	Owner    Owner
	// Shares, sorted by owner ID, are there if clusters may pool the set.
	Shares []Share
}

// Key tells one set of a zone from another.
type Key struct {
	Name Name
	Type Type
	ID   string
}

// Key returns the set's key.
func (s Set) Key() Key { return Key{s.Name, s.Type, s.ID} }

// Equal reports whether two sets are the same in every respect.
func (s Set) Equal(o Set) bool {
	return s.SameRecords(o) && s.Owner == o.Owner && slices.EqualFunc(s.Shares, o.Shares, Share.Equal)
}

// SameRecords reports whether two sets are the same but for their owners and shares.
func (s Set) SameRecords(o Set) bool {
	return s.Name == o.Name && s.Type == o.Type && s.ID == o.ID && s.TTL == o.TTL &&
		s.Alias == o.Alias && s.Settings == o.Settings && slices.Equal(s.Targets, o.Targets)
}

// Live reports whether the set has records, and is more than a leftover marker.
func (s Set) Live() bool { return len(s.Targets) > 0 }

// maxSetBytes lets a set and its replacement share one DNS message of 65,535 bytes,
// as a conditional update needs.
const maxSetBytes = 30_000

// WithinMessage returns the set with as many of its targets as fit in a DNS
// message, the first in sort order, and at least one.
func (s Set) WithinMessage() Set {
	size := 0
	for i, t := range s.Targets {
		size += s.Type.RecordBytes(t)
		if size > maxSetBytes && i > 0 {
			s.Targets = s.Targets[:i]
			break
		}
	}
	return s
}

// RecordBytes returns about how much of a DNS message a record takes. It goes by the length of the
// value's text, which is seldom below that of its data.
func (t Type) RecordBytes(target Target) int {
	// A compressed name, the type, class, TTL and length.
	const overhead = 12
	size := len(target.Value)
	switch {
	case t == A:
		size = net.IPv4len
	case t == AAAA:
		size = net.IPv6len
	case t.facts().pointsTo == toHostAndHints && strings.Contains(target.Value, "ipv6hint="):
		// An IPv6 address can be far shorter as text.
		if rr, err := parseRR(t, target.Value); err == nil {
			size = max(size, dns.Len(rr)-overhead)
		}
	}
	return overhead + size
}

// Spread reports whether the set has addresses in several availability zones, so that
// the name server can answer a client with only the near ones.
func (s Set) Spread() bool {
	if s.Type != A && s.Type != AAAA {
		return false
	}
	var first string
	for _, t := range s.Targets {
		if first == "" {
			first = t.AvailabilityZone
		} else if t.AvailabilityZone != "" && t.AvailabilityZone != first {
			return true
		}
	}
	return false
}

// Has reports whether one of the targets has a value.
func (s Set) Has(value string) bool {
	_, found := slices.BinarySearchFunc(s.Targets, value, func(t Target, v string) int { return cmp.Compare(t.Value, v) })
	return found
}

// Values returns the targets' values.
func (s Set) Values() []string {
	values := make([]string, len(s.Targets))
	for i, t := range s.Targets {
		values[i] = t.Value
	}
	return values
}

// String reads like a zone file line: "web.example.com 300 A 192.0.2.1, 192.0.2.2".
func (s Set) String() string {
	text := fmt.Sprintf("%s %d %s %s", s.Name, s.TTL, s.Type, strings.Join(s.Values(), ", "))
	if s.ID != "" {
		text += fmt.Sprintf(" (set %q)", s.ID)
	}
	return text
}

// Compare orders sets by name, type and identifier, which together tell one
// set from another.
func Compare(a, b Set) int {
	return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Type, b.Type), cmp.Compare(a.ID, b.ID))
}

// Sort puts sets in the order of Compare, and returns them.
func Sort(sets []Set) []Set {
	slices.SortFunc(sets, Compare)
	return sets
}

// Equal reports whether two sorted lists hold equal sets.
func Equal(a, b []Set) bool { return slices.EqualFunc(a, b, Set.Equal) }

// ByName groups sets by their name, each group sorted.
func ByName(sets []Set) map[Name][]Set {
	groups := make(map[Name][]Set, len(sets))
	for _, s := range sets {
		groups[s.Name] = append(groups[s.Name], s)
	}
	for _, group := range groups {
		Sort(group)
	}
	return groups
}
