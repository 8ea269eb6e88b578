package ledger

import (
	"cmp"
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// group is the record types that have one holder: the address types together, and each
// other type by itself.
type group record.Type

// address is the group of A, AAAA, CNAME, aliases and HTTPS.
const address = group(record.A)

func groupOf(t record.Type) group {
	if t.DirectsTraffic() {
		return address
	}
	return group(t)
}

func (g group) contains(set record.Set) bool { return groupOf(set.Type) == g }

// compareGroups puts first the address and then NS, on which other groups can depend.
func compareGroups(a, b group) int {
	lastFirst := []group{group(record.NS), address}
	return cmp.Or(cmp.Compare(slices.Index(lastFirst, b), slices.Index(lastFirst, a)), cmp.Compare(a, b))
}

// slot is one group of record types at one name. It exists while a claimant asks for it, or
// the backend has sets of our owner IDs in it.
type slot struct {
	entry    *entry
	group    group
	bindings []*binding
	// holders are the bindings that publish here: the holder, and then those who share with it.
	holders []*binding
	// firsts caches firstOfEachID, for a slot with set identifiers.
	firsts []*binding
	// deletable are the sets that an edit, or the brake, has allowed to go.
	deletable []record.Key
	// unaccounted are stored targets that no known holder brings, and that are kept because an
	// object of an unsynced kind may.
	unaccounted []record.Set

	// steering is nil unless a holder asks that the targets be chosen among.
	steering *steering

	// capacities counts the contenders by namespace. It is nil until the slot has had more than maxContenders bindings.
	capacities map[string]*capacity
	// leftTo are the namespaces to which the last holder let the name pass, while its neighbours still hold other slots.
	leftTo []string

	search searchState
	// provisional says that the holders were found while a kind was unsynced.
	provisional bool
	// shared says that the slot's sets are published as this cluster's shares.
	shared bool
	// overfull says that the pool has targets with no room, and wasOverfull that it had before.
	overfull, wasOverfull bool
	// wasLive is what live said when the entry's sets were last stored.
	wasLive bool
}

// findSlot returns nil if the entry has none for the group.
func (e *entry) findSlot(g group) *slot {
	if i := slices.IndexFunc(e.slots, func(s *slot) bool { return s.group == g }); i >= 0 {
		return e.slots[i]
	}
	return nil
}

// slot returns the entry's slot for a group, making it if need be.
func (e *entry) slot(g group) *slot {
	i, found := slices.BinarySearchFunc(e.slots, g, func(s *slot, g group) int { return compareGroups(s.group, g) })
	if !found {
		e.slots = slices.Insert(e.slots, i, &slot{entry: e, group: g})
	}
	return e.slots[i]
}

func (s *slot) unused() bool {
	return len(s.bindings)+len(s.deletable) == 0 && !s.awaited() &&
		!slices.ContainsFunc(s.entry.observedParts, func(set record.Set) bool { return s.group.contains(set) && s.entry.zone.Owns(set) })
}

// holder returns the binding that holds the slot, or nil.
func (s *slot) holder() *binding {
	if len(s.holders) == 0 {
		return nil
	}
	return s.holders[0]
}

func (s *slot) manages(set record.Set) bool {
	return s.group.contains(set) && s.entry.zone.manages(set)
}

// ours returns the slot's observed sets that are ours to change.
func (s *slot) ours() []record.Set { return filter(s.entry.observedParts, s.manages) }

// live reports whether the slot has records of ours, not just markers.
func (s *slot) live() bool {
	return slices.ContainsFunc(s.entry.observedParts, func(set record.Set) bool { return set.Live() && s.manages(set) })
}

// storedOwner returns what the slot's markers say. One that has records counts before one
// that is left over.
func (s *slot) storedOwner() record.Owner {
	ours := s.ours()
	if len(ours) == 0 {
		return record.Owner{}
	}
	return ours[max(0, slices.IndexFunc(ours, record.Set.Live))].Owner
}

// storedFor reports whether the backend says that an object holds the slot.
func (s *slot) storedFor(object record.Object) bool {
	return slices.ContainsFunc(s.entry.observedParts, func(set record.Set) bool { return set.Owner.Holder == object && s.manages(set) })
}
