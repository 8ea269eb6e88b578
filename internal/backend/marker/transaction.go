package marker

import (
	"cmp"
	"maps"
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// markerTTL is what most providers give ExternalDNS's markers.
const markerTTL = 300

// transaction changes the copy of the zone in place, and remembers what each name held before.
// From that it computes the wrapped backend's changes, or rolls back.
type transaction struct {
	*zoneCopy
	before map[record.Name]node
	// dependencies holds, for each record name, the markers that prove that we own it.
	dependencies map[record.Name][]marker
}

func newTransaction(z *zoneCopy) *transaction {
	return &transaction{zoneCopy: z, before: map[record.Name]node{}, dependencies: map[record.Name][]marker{}}
}

// put stores a set, or removes it if it has no targets.
func (tx *transaction) put(set record.Set) {
	n := tx.node(set.Name)
	if _, touched := tx.before[set.Name]; !touched {
		tx.before[set.Name] = n
	}
	stored := slices.DeleteFunc(slices.Clone(n.stored), func(s record.Set) bool { return record.Compare(s, set) == 0 })
	if set.Live() {
		stored = record.Sort(append(stored, set))
	}
	tx.setNode(set.Name, tx.newNode(stored))
}

// putRecords stores a set, along with any markers that share its TXT records.
func (tx *transaction) putRecords(set record.Set) {
	set.Owner, set.Shares = record.Owner{}, nil
	if markers := tx.markersAt(set.Name, set.ID); set.Type == record.TXT && len(markers) > 0 {
		targets := slices.Clone(set.Targets)
		for _, m := range markers {
			targets = append(targets, record.Target{Value: m.value})
		}
		if !set.Live() {
			set = tx.stored(recordKey{set.Name, set.Type}, set.ID)
		}
		set.Targets = record.SortTargets(targets)
	}
	tx.put(set)
}

func (tx *transaction) removeMarker(m marker) { tx.swapMarker(m, "") }

// swapMarker replaces m's value in its TXT set. An empty value removes the marker, and an m
// without a value adds one. Other values of the TXT set stay.
func (tx *transaction) swapMarker(m marker, value string) {
	txt := tx.stored(recordKey{m.at, record.TXT}, m.id)
	if !txt.Live() {
		txt.TTL = markerTTL
	}
	txt.Targets = slices.DeleteFunc(slices.Clone(txt.Targets), func(t record.Target) bool { return t.Value == m.value })
	if value != "" {
		txt.Targets = record.SortTargets(append(txt.Targets, record.Target{Value: value}))
	}
	tx.put(txt)
}

func (tx *transaction) rollback() {
	for name, n := range tx.before {
		tx.setNode(name, n)
	}
}

// writtenMarkers returns the new and changed sets that hold a marker or a share.
func (tx *transaction) writtenMarkers() (sets []record.Set) {
	for name := range tx.before {
		for _, set := range tx.node(name).stored {
			if set.Type == record.TXT && len(tx.markersAt(name, set.ID))+len(tx.node(name).shares) > 0 && !tx.unchanged(set) {
				settings := set.Settings.Get()
				settings.Marker = !tx.node(name).withoutMarkers(set).Live()
				set.Settings = settings.Ref()
				sets = append(sets, set)
			}
		}
	}
	return record.Sort(sets)
}

// changes returns what the wrapped backend must do, sorted by writeOrder and name.
func (tx *transaction) changes() (changes []record.Change) {
	for _, name := range slices.Sorted(maps.Keys(tx.before)) {
		change := record.Change{Name: name, Old: tx.before[name].stored, New: tx.node(name).stored}
		if !change.Empty() {
			change.Given = tx.unchangedMarkers(name)
			changes = append(changes, change)
		}
	}
	slices.SortStableFunc(changes, func(a, b record.Change) int { return cmp.Compare(tx.writeOrder(a.Name), tx.writeOrder(b.Name)) })
	return changes
}

// unchangedMarkers returns the markers that a name's change depends on. It leaves out those
// that the transaction changes, which are in some change's Old already.
func (tx *transaction) unchangedMarkers(name record.Name) (sets []record.Set) {
	for _, m := range tx.dependencies[name] {
		if set := tx.stored(recordKey{m.at, record.TXT}, m.id); set.Live() && tx.unchanged(set) {
			sets = append(sets, set)
		}
	}
	return slices.CompactFunc(record.Sort(sets), record.Set.Equal)
}

// unchangedRecords returns the sets, even absent ones, of which only a marker or a share
// changes. The write must be conditional on them: if someone has replaced such a set since the
// Read, the new marker would claim that person's records.
func (tx *transaction) unchangedRecords(changes []record.Change) (sets []record.Set) {
	for _, change := range changes {
		before := tx.before[change.Name]
		for _, edit := range change.Edits() {
			key := edit.Key()
			if set := tx.stored(recordKey{key.Name, key.Type}, key.ID); before.find(record.Set{Name: key.Name, Type: key.Type, ID: key.ID}).Equal(set) {
				sets = append(sets, set)
			}
		}
		if record.Equal(before.stored, tx.node(change.Name).stored) {
			sets = append(sets, tx.unchangedMarkers(change.Name)...)
		}
	}
	return sets
}

// writeOrder is negative for a name at which a marker is written, and positive for a name that
// only loses markers. So a marker is created before its record and removed after it.
func (tx *transaction) writeOrder(name record.Name) int {
	before, after := tx.before[name], tx.node(name)
	written := func(m marker) bool {
		return !slices.ContainsFunc(before.markers, func(old marker) bool { return old.id == m.id && old.value == m.value })
	}
	switch {
	case slices.ContainsFunc(after.markers, written):
		return -1
	case len(after.markers) == len(before.markers):
		return 0
	case slices.ContainsFunc(before.stored, func(s record.Set) bool { return before.withoutMarkers(s).Live() }):
		// The records at this name may have markers elsewhere, which must be removed later.
		return 1
	}
	return 2
}

// unchanged reports whether a stored set was exactly the same before the transaction.
func (tx *transaction) unchanged(set record.Set) bool {
	n, touched := tx.before[set.Name]
	return !touched || slices.ContainsFunc(n.stored, set.Equal)
}
