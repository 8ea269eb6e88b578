package marker

import (
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// zone is what the inner backend holds, with the markers and shares picked out.
type zone struct {
	*rules
	// open has the nodes that the call under way has used, and hides folded.
	open   map[record.Name]node
	folded map[record.Name]folded
	// shared is false while no node has shares, which saves looking for them.
	shared bool
}

// node is what stands at one name. It is replaced, never modified.
type node struct {
	stored  []record.Set // sorted
	markers []marker
	shares  []share
}

// marker is one value of a TXT set.
type marker struct {
	at record.Name
	// id is the set identifier, which a marker shares with its record.
	id string
	// value is exactly as it is stored.
	value  string
	labels labels
}

func newZone(rules *rules, stored []record.Set) *zone {
	z := &zone{rules: rules, open: make(map[record.Name]node, len(stored)), folded: make(map[record.Name]folded, len(stored))}
	for name, sets := range record.ByName(stored) {
		z.open[name] = z.newNode(sets)
	}
	return z
}

func (z *zone) newNode(stored []record.Set) node {
	n := node{stored: stored}
	for _, set := range stored {
		if set.Type != record.TXT {
			continue
		}
		for _, target := range set.Targets {
			if labels, ok := z.decode(target.Value); ok {
				n.markers = append(n.markers, marker{set.Name, set.ID, target.Value, labels})
			}
		}
		n.shares = append(n.shares, z.sharesIn(set)...)
	}
	z.shared = z.shared || len(n.shares) > 0
	return n
}

// sets returns the zone as it is shown: records with their owners, and a set
// without targets for each record of which only our marker or the shares are left.
// It must come before the first fold.
func (z *zone) sets() []record.Set {
	var sets, bereft, leftovers []record.Set
	for name, n := range z.open {
		sets = append(sets, z.recordsAt(name)...)
		if len(n.shares) > 0 {
			sharedName, _ := SharedName(name)
			bereft = append(bereft, z.orphanSharesAt(sharedName)...)
		}
		for _, m := range n.markers {
			if m.labels.get(ownerLabel) != z.ownerID {
				continue
			}
			if subjects := z.subjectsOf(m); len(subjects) == 1 && !z.has(subjects[0], m.id) {
				set := record.Set{Name: subjects[0].name, Type: subjects[0].typ, ID: m.id}
				if set.Owner = z.inForce(z.markersOf(set)).owner(); set.Owner.ID == z.ownerID {
					leftovers = append(leftovers, set)
				}
			}
		}
	}
	record.Sort(bereft)
	leftovers = slices.DeleteFunc(leftovers, func(s record.Set) bool {
		_, shown := slices.BinarySearchFunc(bereft, s, record.Compare)
		return shown
	})
	return append(append(sets, bereft...), slices.CompactFunc(record.Sort(leftovers), record.Set.Equal)...)
}

// recordsAt returns the sorted sets at a name, with their owners and shares in place
// of the records that store those.
func (z *zone) recordsAt(name record.Name) (sets []record.Set) {
	n := z.node(name)
	for _, set := range n.stored {
		if set = n.withoutShares(n.withoutMarkers(set)); set.Live() {
			set.Owner = z.inForce(z.markersOf(set)).owner()
			sets = append(sets, z.withShares(set))
		}
	}
	return sets
}

// has reports whether the subject has records, other than markers.
func (z *zone) has(s subject, id string) bool {
	return z.node(s.name).withoutMarkers(z.stored(s, id)).Live()
}

// stored returns a set as the inner backend has it, without targets if it has none.
func (z *zone) stored(s subject, id string) record.Set {
	return z.node(s.name).find(record.Set{Name: s.name, Type: s.typ, ID: id})
}

func (z *zone) markersAt(at record.Name, id string) (markers []marker) {
	for _, m := range z.node(at).markers {
		if m.id == id {
			markers = append(markers, m)
		}
	}
	return markers
}

// find returns the stored set of key's name, type and identifier, or else key.
func (n node) find(key record.Set) record.Set {
	if i, ok := slices.BinarySearchFunc(n.stored, key, record.Compare); ok {
		return n.stored[i]
	}
	return key
}

func (n node) withoutMarkers(set record.Set) record.Set {
	if set.Type == record.TXT && len(n.markers) > 0 {
		set.Targets = slices.DeleteFunc(slices.Clone(set.Targets), func(t record.Target) bool {
			return slices.ContainsFunc(n.markers, func(m marker) bool { return m.id == set.ID && m.value == t.Value })
		})
	}
	return set
}
