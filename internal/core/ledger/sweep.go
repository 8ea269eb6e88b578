package ledger

import (
	"iter"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// reason says whether a watched edit or deletion of its holder is why a set is no longer asked
// for. The sets that go for any other reason are the zone's sweep, which the brake judges.
type reason bool

const (
	explained   reason = true
	unexplained reason = false
)

// allowDeletion lets sets go without the brake, once no holder brings them.
func (s *slot) allowDeletion(sets []record.Set) {
	for _, set := range sets {
		if !s.mayDelete(set) {
			s.deletable = append(s.deletable, requestedKey(set))
		}
	}
}

func (s *slot) mayDelete(set record.Set) bool { return slices.Contains(s.deletable, requestedKey(set)) }

// givenUp reports whether the slot is free, and its sets are on their way out.
func (s *slot) givenUp() bool { return s.holder() == nil && len(s.deletable) > 0 }

// keepDesired takes back the permission to delete sets that are desired again, so that it
// cannot serve for a later deletion. In an UpsertOnly zone no permission lasts: should the
// policy change, that change is what would delete the records.
func (s *slot) keepDesired(desired []record.Set) {
	s.deletable = slices.DeleteFunc(s.deletable, func(key record.Key) bool {
		return s.entry.zone.UpsertOnly || slices.ContainsFunc(desired, func(set record.Set) bool { return requestedKey(set) == key })
	})
}

// forgetDeleted drops the permissions for sets that are gone, once no write can bring them back.
func (s *slot) forgetDeleted() {
	if len(s.deletable) == 0 {
		s.deletable = nil
	} else if s.entry.pendingWrite == nil {
		ours := s.ours()
		s.deletable = slices.DeleteFunc(s.deletable, func(key record.Key) bool {
			return !slices.ContainsFunc(ours, func(set record.Set) bool { return set.Live() && requestedKey(set) == key })
		})
	}
}

// sweepable reports whether a stored set may ever be deleted with nothing in its place. One of
// a previous owner may not, unless a holder has taken its slot over.
func (s *slot) sweepable(set record.Set) bool {
	z := s.entry.zone
	return !z.UpsertOnly && (set.Owner.ID == z.OwnerID || s.holder() != nil)
}

// protected returns the live sets of a free slot that a set in another slot must not replace,
// because their holder may yet come, or the brake has yet to let them go.
func (s *slot) protected() []record.Set {
	return filter(s.ours(), func(set record.Set) bool {
		return set.Live() && (s.searching() || s.awaited() || s.sweepable(set) && !s.mayDelete(set))
	})
}

func (l *Ledger) setSwept(e *entry, swept []record.Set) {
	z := e.zone
	if record.Equal(swept, z.sweep[e]) {
		return
	}
	if z.sweep[e] = swept; len(swept) == 0 {
		delete(z.sweep, e)
	}
	z.sweepVersion++
	l.effects.Zones.Insert(z.Name)
}

// Deletion is the sets at one name that wait for the brake.
type Deletion struct {
	Name record.Name
	// Namespace is the one whose Usage has the name.
	Namespace string
	Sets      []record.Set
	// Whole says that the name would have no records of ours left.
	Whole    bool
	observed []record.Set
}

// Change returns what the deletion would do to the backend.
func (d Deletion) Change() record.Change {
	kept := filter(record.Split(d.observed), func(set record.Set) bool { return !slices.ContainsFunc(d.Sets, set.Equal) })
	return record.Change{Name: d.Name, Old: d.observed, New: record.Join(d.observed, kept, nil)}
}

// Sweep returns the deletions that no watched edit of a holder explains, sorted by name. No
// write makes them until AllowSweep.
func (o Outbox) Sweep() (deletions []Deletion) {
	for _, e := range byName(sets.KeySet(o.z.sweep)) {
		swept := o.z.sweep[e]
		deletions = append(deletions, Deletion{e.name, e.counted.namespace, swept, len(swept) == e.counted.sets, e.observed})
	}
	return deletions
}

// SweepKnown reports whether the zone has been read and every kind is synced. Until then an empty
// sweep says nothing.
func (o Outbox) SweepKnown() bool { return o.z.read && o.z.allSynced() }

// AllowSweep lets the deletions that Sweep returns go ahead.
func (o Outbox) AllowSweep() {
	o.l.Because(claim.Trigger{Kind: claim.Swept})
	for _, e := range byName(sets.KeySet(o.z.sweep)) {
		for i, set := range o.z.sweep[e] {
			e.slot(groupOf(set.Type)).allowDeletion(o.z.sweep[e][i : i+1])
		}
		o.l.compose(e)
		o.l.markDirty(e)
	}
}

// sweptSlots yields the slot of each set in the zone's sweep.
func (z *zone) sweptSlots() iter.Seq[*slot] {
	return func(yield func(*slot) bool) {
		for e, swept := range z.sweep {
			for _, set := range swept {
				if !yield(e.findSlot(groupOf(set.Type))) {
					return
				}
			}
		}
	}
}

// SweepAwaits reports whether a restore still waits for the holder of a set in the sweep.
func (o Outbox) SweepAwaits() bool {
	for s := range o.z.sweptSlots() {
		if s.awaited() {
			return true
		}
	}
	return false
}

// Twin returns another zone that may be this one by another way, as when a server has
// two addresses: it has the same domain and owner ID, and the holder of a set in the
// sweep asks for that set there. Then the sweep could delete that zone's records.
func (o Outbox) Twin() (twin string, found bool) {
	z := o.z
	for _, view := range slices.Sorted(maps.Keys(o.l.views)) {
		other := o.l.views[view][z.Domain]
		if other == nil || other == z || other.OwnerID != z.OwnerID || z.abilities.Private || other.abilities.Private {
			continue
		}
		for s := range z.sweptSlots() {
			there := other.entries[s.entry.name]
			if s.search != searchFailed || there == nil {
				continue
			}
			for b := range there.bindings() {
				if b.slot.group == s.group && s.storedFor(b.object()) {
					return other.Name, true
				}
			}
		}
	}
	return "", false
}
