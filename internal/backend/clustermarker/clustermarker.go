// Package clustermarker keeps each record's owner in the cluster, for providers that take no TXT
// records and for admins who want no markers in a public zone.
//
// A marker and its record cannot be written together. So a marker is written before its record and
// removed after it, and it lists the values that it vouches for:
//
//	marker {192.0.2.1}             then the record is created
//	marker {192.0.2.2, 192.0.2.1}  then the record is changed
//	the record is deleted          then the marker
//
// A set is ours only if its marker lists all its values. Wherever a crash comes, our records are
// marked, and a record that someone else makes in the meantime is not.
package clustermarker

import (
	"context"
	"slices"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Store has the markers of one zone.
type Store interface {
	List(context.Context) ([]Markers, error)
	// Put stores a name's markers, or removes the name if it has none, and returns the new version.
	// It returns [backend.ErrStale] if the stored version is not the given one.
	Put(context.Context, Markers) (version string, err error)
}

// Markers are those of one name.
type Markers struct {
	Name record.Name
	// Version is empty if nothing is stored.
	Version string
	Sets    []Marker
}

// Marker says whose one set is.
type Marker struct {
	record.Key
	Owner record.Owner
	// Values are what the last write meant the set to have. Earlier are those that it may have
	// instead, if that write failed.
	Values, Earlier []string
}

func (m Marker) vouchesFor(set record.Set) bool {
	return !slices.ContainsFunc(set.Values(), func(value string) bool {
		return !slices.Contains(m.Values, value) && !slices.Contains(m.Earlier, value)
	})
}

func (m Markers) find(key record.Key) (Marker, bool) {
	if i := slices.IndexFunc(m.Sets, func(marker Marker) bool { return marker.Key == key }); i >= 0 {
		return m.Sets[i], true
	}
	return Marker{}, false
}

func (m Markers) without(key record.Key) Markers {
	m.Sets = slices.DeleteFunc(slices.Clone(m.Sets), func(marker Marker) bool { return marker.Key == key })
	return m
}

// Wrap returns a backend that stores owners. As with markers in the zone, Read returns a marker of
// ours that has no record as a set without targets.
func Wrap(inner backend.Backend, store Store, ownerID string) backend.Backend {
	return &marked{Backend: inner, store: store, ownerID: ownerID}
}

// Traits returns the traits that a backend has once it is wrapped. It pools no names, since other
// clusters cannot see the markers.
func Traits(inner backend.Traits) backend.Traits {
	inner.Owners = true
	if inner.Unbatched {
		inner.MaxChanges = 1
	}
	return inner
}

type marked struct {
	backend.Backend
	store   Store
	ownerID string
	// These are what the last Read and the Applies since have left.
	records map[record.Name][]record.Set
	markers map[record.Name]Markers
}

func (m *marked) Traits() backend.Traits {
	traits := Traits(m.Backend.Traits())
	if traits.Refresh != nil {
		traits.Refresh = m.refresh
	}
	return traits
}

// Read gives no version, since that of the zone says nothing of the markers.
func (m *marked) Read(ctx context.Context, _ backend.Version) (contents backend.Contents, _ error) {
	zone, err := m.Backend.Read(ctx, "")
	if err != nil {
		return contents, err
	}
	listed, err := m.store.List(ctx)
	if err != nil {
		return contents, err
	}
	m.records, m.markers = record.ByName(zone.Sets), make(map[record.Name]Markers, len(listed))
	for _, markers := range listed {
		if m.markers[markers.Name] = markers; m.records[markers.Name] == nil {
			contents.Sets = append(contents.Sets, m.setsAt(markers.Name)...)
		}
	}
	for name := range m.records {
		contents.Sets = append(contents.Sets, m.setsAt(name)...)
	}
	return contents, nil
}

// setsAt returns a name's sets with their owners, sorted.
func (m *marked) setsAt(name record.Name) []record.Set {
	sets := slices.Clone(m.records[name])
	for _, marker := range m.markers[name].Sets {
		i := slices.IndexFunc(sets, func(set record.Set) bool { return set.Key() == marker.Key })
		if i >= 0 && marker.vouchesFor(sets[i]) {
			sets[i].Owner = marker.Owner
		} else if i < 0 && marker.Owner.ID == m.ownerID {
			sets = append(sets, record.Set{Name: name, Type: marker.Type, ID: marker.ID, Owner: marker.Owner})
		}
	}
	return record.Sort(sets)
}

func (m *marked) Normalize(ctx context.Context, sets []record.Set) ([]record.Set, error) {
	return backend.NormalizeLive(ctx, m.Backend, sets)
}

func (m *marked) refresh(ctx context.Context, sets []record.Set) error {
	var ours []record.Set
	for _, asked := range sets {
		for _, set := range backend.Live(m.setsAt(asked.Name)) {
			if set.Key() == asked.Key() && set.Owner.ID == m.ownerID {
				ours = append(ours, set)
			}
		}
	}
	return m.Backend.Traits().Refresh(ctx, ours)
}
