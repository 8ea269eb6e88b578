package clustermarker_test

import (
	"testing"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/backendtest"
	"github.com/zonesmith/zonesmith/internal/backend/clustermarker"
	"github.com/zonesmith/zonesmith/internal/backend/clustermarker/clustermarkertest"
	"github.com/zonesmith/zonesmith/internal/backend/memory"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

func TestExam(t *testing.T) {
	backendtest.Run(t, func(*testing.T) backendtest.Zone {
		zone, store, traits := memory.NewZone(backendtest.Domain), &clustermarkertest.Store{}, memory.Traits()
		traits.Owners = false
		return backendtest.Zone{
			Domain: backendtest.Domain,
			Open:   func() backend.Backend { return clustermarker.Wrap(zone.Open(traits), store, backendtest.OwnerID) },
			Plant:  func(set record.Set) { zone.Plant(set) },
		}
	})
}
