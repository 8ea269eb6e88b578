package marker

import (
	"cmp"
	"maps"
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// markerTTL is what most providers give ExternalDNS's markers.
const markerTTL = 300

// draft changes a zone in place, and remembers what stood at each name it
// touches. That gives the inner backend's changes, or the way back.
type draft struct {
	*zone
	before map[record.Name]node
	// relied holds, for each record name, the markers that made it ours to change.
	relied map[record.Name][]marker
}

func newDraft(z *zone) *draft {
	return &draft{zone: z, before: map[record.Name]node{}, relied: map[record.Name][]marker{}}
}

// put stores a set, or removes it if it has no targets.
func (d *draft) put(set record.Set) {
	n := d.node(set.Name)
	if _, touched := d.before[set.Name]; !touched {
		d.before[set.Name] = n
	}
	stored := slices.DeleteFunc(slices.Clone(n.stored), func(s record.Set) bool { return record.Compare(s, set) == 0 })
	if set.Live() {
		stored = record.Sort(append(stored, set))
	}
	d.open[set.Name] = d.newNode(stored)
}

// putRecords stores a set, along with any markers that share its TXT records.
func (d *draft) putRecords(set record.Set) {
	set.Owner, set.Shares = record.Owner{}, nil
	if markers := d.markersAt(set.Name, set.ID); set.Type == record.TXT && len(markers) > 0 {
		targets := slices.Clone(set.Targets)
		for _, m := range markers {
			targets = append(targets, record.Target{Value: m.value})
		}
		if !set.Live() {
			set = d.stored(subject{set.Name, set.Type}, set.ID)
		}
		set.Targets = record.SortTargets(targets)
	}
	d.put(set)
}

func (d *draft) removeMarker(m marker) { d.swapMarker(m, "") }

// swapMarker puts value, if any, in the place of m's, if any. Other values of
// the TXT set stay.
func (d *draft) swapMarker(m marker, value string) {
	txt := d.stored(subject{m.at, record.TXT}, m.id)
	if !txt.Live() {
		txt.TTL = markerTTL
	}
	txt.Targets = slices.DeleteFunc(slices.Clone(txt.Targets), func(t record.Target) bool { return t.Value == m.value })
	if value != "" {
		txt.Targets = record.SortTargets(append(txt.Targets, record.Target{Value: value}))
	}
	d.put(txt)
}

func (d *draft) undo() {
	for name, n := range d.before {
		d.open[name] = n
	}
}

// writtenMarkers returns the new and changed sets that hold a marker or a share.
func (d *draft) writtenMarkers() (sets []record.Set) {
	for name := range d.before {
		for _, set := range d.node(name).stored {
			if set.Type == record.TXT && len(d.markersAt(name, set.ID))+len(d.node(name).shares) > 0 && !d.unchanged(set) {
				sets = append(sets, set)
			}
		}
	}
	return record.Sort(sets)
}

// changes returns what the inner backend must do, sorted by stage and name.
func (d *draft) changes() (changes []record.Change) {
	for _, name := range slices.Sorted(maps.Keys(d.before)) {
		change := record.Change{Name: name, Old: d.before[name].stored, New: d.node(name).stored}
		if !change.Empty() {
			change.Given = d.reliedOn(name)
			changes = append(changes, change)
		}
	}
	slices.SortStableFunc(changes, func(a, b record.Change) int { return cmp.Compare(d.stage(a.Name), d.stage(b.Name)) })
	return changes
}

// reliedOn returns the markers that made a name ours to change, but for those that are
// changed, and so are in some change's Old already.
func (d *draft) reliedOn(name record.Name) (sets []record.Set) {
	for _, m := range d.relied[name] {
		if set := d.stored(subject{m.at, record.TXT}, m.id); set.Live() && d.unchanged(set) {
			sets = append(sets, set)
		}
	}
	return slices.CompactFunc(record.Sort(sets), record.Set.Equal)
}

// spokenOf returns the records, perhaps none, of which only a marker or a share is
// changed. Were they no longer as they were read, that would be said of other records.
func (d *draft) spokenOf(changes []record.Change) (sets []record.Set) {
	for _, change := range changes {
		before := d.before[change.Name]
		for _, edit := range change.Edits() {
			key := edit.Key()
			if set := d.stored(subject{key.Name, key.Type}, key.ID); before.find(record.Set{Name: key.Name, Type: key.Type, ID: key.ID}).Equal(set) {
				sets = append(sets, set)
			}
		}
		if record.Equal(before.stored, d.node(change.Name).stored) {
			sets = append(sets, d.reliedOn(change.Name)...)
		}
	}
	return sets
}

// stage is below 0 for a name that has a marker written, and above 0 for one that
// only loses some: a marker is there before its record, and stays until that is gone.
func (d *draft) stage(name record.Name) int {
	before, after := d.before[name], d.node(name)
	written := func(m marker) bool {
		return !slices.ContainsFunc(before.markers, func(old marker) bool { return old.id == m.id && old.value == m.value })
	}
	switch {
	case slices.ContainsFunc(after.markers, written):
		return -1
	case len(after.markers) == len(before.markers):
		return 0
	case slices.ContainsFunc(before.stored, func(s record.Set) bool { return before.withoutMarkers(s).Live() }):
		// Its own records may have markers elsewhere, which must outlast them.
		return 1
	}
	return 2
}

// unchanged reports whether a stored set was there, just so, before the draft.
func (d *draft) unchanged(set record.Set) bool {
	n, touched := d.before[set.Name]
	return !touched || slices.ContainsFunc(n.stored, set.Equal)
}
