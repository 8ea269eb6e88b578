package clustermarker

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// maxEarlier bounds what a marker gathers while the writes of its set keep failing.
const maxEarlier = 1000

func (m *marked) Apply(ctx context.Context, changes []record.Change) error {
	var writes []record.Change
	for _, change := range changes {
		if !record.Equal(backend.Live(change.Old), backend.Live(m.setsAt(change.Name))) {
			return backend.ErrStale
		}
		if write := (record.Change{Name: change.Name, Old: m.records[change.Name], New: unowned(change.New)}); !write.Empty() {
			writes = append(writes, write)
		}
	}
	before, err := m.addMarkers(ctx, changes)
	if err == nil && len(writes) > 0 {
		err = m.Backend.Apply(ctx, writes)
	}
	if err != nil {
		return m.rollBack(ctx, before, err)
	}
	for _, write := range writes {
		if m.records[write.Name] = write.New; len(write.New) == 0 {
			delete(m.records, write.Name)
		}
	}
	if err := m.removeMarkers(ctx, changes); err != nil {
		return backend.HalfWay(err)
	}
	return nil
}

func unowned(sets []record.Set) []record.Set {
	sets = backend.Live(sets)
	for i := range sets {
		sets[i].Owner = record.Owner{}
	}
	return sets
}

// addMarkers marks the sets that are about to be written. It returns the markers that it has replaced.
func (m *marked) addMarkers(ctx context.Context, changes []record.Change) (before []Markers, _ error) {
	for _, change := range changes {
		old := m.markers[change.Name]
		old.Name = change.Name
		next := old
		for _, edit := range change.Edits() {
			if edit.New != nil && edit.New.Owner.ID != "" {
				last, _ := old.find(edit.Key())
				next = next.without(edit.Key())
				next.Sets = append(next.Sets, markerFor(edit, last))
			}
		}
		if reflect.DeepEqual(old, next) {
			continue
		}
		if err := m.put(ctx, next); err != nil {
			return before, err
		}
		before = append(before, old)
	}
	return before, nil
}

// markerFor returns a marker that is true both before and after an edit.
func markerFor(edit record.Edit, last Marker) Marker {
	marker := Marker{Key: edit.Key(), Owner: edit.New.Owner, Values: edit.New.Values()}
	if edit.Old != nil {
		marker.Earlier = edit.Old.Values()
	}
	if !slices.Equal(marker.Earlier, last.Values) {
		// The last write has not shown, and may yet arrive.
		pending := slices.Concat(last.Values, last.Earlier)
		marker.Earlier = append(marker.Earlier, pending[:min(len(pending), maxEarlier)]...)
	}
	marker.Earlier = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(marker.Earlier))), edit.New.Has)
	return marker
}

func (m *marked) removeMarkers(ctx context.Context, changes []record.Change) error {
	for _, change := range changes {
		next := m.markers[change.Name]
		for _, edit := range change.Edits() {
			if edit.New == nil || edit.New.Owner.ID == "" {
				next = next.without(edit.Key())
			}
		}
		if len(next.Sets) < len(m.markers[change.Name].Sets) {
			if err := m.put(ctx, next); err != nil {
				return err
			}
		}
	}
	return nil
}

// rollBack restores markers after a failure which promises that nothing has changed, and returns the
// failure. After any other the records may have been written, and need their new markers.
func (m *marked) rollBack(ctx context.Context, before []Markers, failure error) error {
	_, throttled := errors.AsType[*backend.ThrottledError](failure)
	if !errors.Is(failure, backend.ErrStale) && !errors.Is(failure, backend.ErrRefused) && (!throttled || errors.Is(failure, backend.ErrPartial)) {
		return failure
	}
	for _, old := range before {
		old.Version = m.markers[old.Name].Version
		if err := m.put(ctx, old); err != nil {
			return backend.HalfWay(fmt.Errorf("%w; and taking back its markers failed: %w", failure, err))
		}
	}
	return failure
}

func (m *marked) put(ctx context.Context, markers Markers) (err error) {
	if markers.Version, err = m.store.Put(ctx, markers); err != nil {
		return fmt.Errorf("store a marker: %w", err)
	}
	if m.markers[markers.Name] = markers; len(markers.Sets) == 0 {
		delete(m.markers, markers.Name)
	}
	return nil
}
