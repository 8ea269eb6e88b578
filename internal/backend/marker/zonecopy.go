package marker

import (
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// zoneCopy is what the wrapped backend holds, with the markers and shares parsed.
type zoneCopy struct {
	*rules
	// unpacked has the nodes that the current call has used. They override those in packed.
	unpacked map[record.Name]node
	packed   map[record.Name]packed
	// shared is false while no node has shares, which saves looking for them.
	shared bool
	// markedBelow counts the names with markers below each name. It is nil until a DNAME is added.
	markedBelow map[record.Name]int
}

// node is the records at one name. It is replaced, never modified.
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

func newZoneCopy(rules *rules, stored []record.Set) *zoneCopy {
	z := &zoneCopy{rules: rules, unpacked: make(map[record.Name]node, len(stored)), packed: make(map[record.Name]packed, len(stored))}
	for name, sets := range record.ByName(stored) {
		z.unpacked[name] = z.newNode(sets)
	}
	return z
}

func (z *zoneCopy) newNode(stored []record.Set) node {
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

// sets returns the zone as Read returns it: records with their owners, and a set without
// targets for each record of which only our marker or the shares are left. It must be called
// before the first pack.
func (z *zoneCopy) sets() []record.Set {
	var sets, orphanShares, orphanMarkers []record.Set
	for name, n := range z.unpacked {
		sets = append(sets, z.recordsAt(name)...)
		if len(n.shares) > 0 {
			sharedName, _ := SharedName(name)
			orphanShares = append(orphanShares, z.orphanSharesAt(sharedName)...)
		}
		for _, m := range n.markers {
			if m.labels.get(ownerLabel) != z.ownerID {
				continue
			}
			if keys := z.recordsMarkedBy(m); len(keys) == 1 && !z.has(keys[0], m.id) {
				set := record.Set{Name: keys[0].name, Type: keys[0].typ, ID: m.id}
				if set.Owner = z.effectiveLabels(z.markersOf(set)).owner(); set.Owner.ID == z.ownerID {
					orphanMarkers = append(orphanMarkers, set)
				}
			}
		}
	}
	record.Sort(orphanShares)
	orphanMarkers = slices.DeleteFunc(orphanMarkers, func(s record.Set) bool {
		_, shown := slices.BinarySearchFunc(orphanShares, s, record.Compare)
		return shown
	})
	return append(append(sets, orphanShares...), slices.CompactFunc(record.Sort(orphanMarkers), record.Set.Equal)...)
}

// recordsAt returns the sorted sets at a name, with their owners and shares in place
// of the records that store those.
func (z *zoneCopy) recordsAt(name record.Name) (sets []record.Set) {
	n := z.node(name)
	for _, set := range n.stored {
		if set = n.withoutShares(n.withoutMarkers(set)); set.Live() && !z.holdsHeartbeats(set) {
			set.Owner = z.ownerOf(set)
			sets = append(sets, z.withShares(set))
		}
	}
	return sets
}

// has reports whether there are records of a name and type, other than markers.
func (z *zoneCopy) has(key recordKey, id string) bool {
	return z.node(key.name).withoutMarkers(z.stored(key, id)).Live()
}

// stored returns a set as the wrapped backend has it, without targets if it has none.
func (z *zoneCopy) stored(key recordKey, id string) record.Set {
	return z.node(key.name).find(record.Set{Name: key.name, Type: key.typ, ID: id})
}

func (z *zoneCopy) markersAt(at record.Name, id string) (markers []marker) {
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
