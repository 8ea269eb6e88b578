// Package clustermarkertest keeps markers in memory.
package clustermarkertest

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/clustermarker"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Store is a [clustermarker.Store]. The zero Store is empty. It is not safe for concurrent use.
type Store struct {
	names  map[record.Name]clustermarker.Markers
	writes int
}

// List implements [clustermarker.Store].
func (s *Store) List(context.Context) ([]clustermarker.Markers, error) {
	return slices.Collect(maps.Values(s.names)), nil
}

// Put implements [clustermarker.Store].
func (s *Store) Put(_ context.Context, markers clustermarker.Markers) (version string, _ error) {
	if s.names[markers.Name].Version != markers.Version {
		return "", backend.ErrStale
	}
	if s.writes++; len(markers.Sets) == 0 {
		delete(s.names, markers.Name)
		return "", nil
	}
	if s.names == nil {
		s.names = map[record.Name]clustermarker.Markers{}
	}
	markers.Version = strconv.Itoa(s.writes)
	s.names[markers.Name] = markers
	return markers.Version, nil
}
