package plan

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend/open"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
)

// RankZones returns the world's zones. One that has run has the owner ID that it ran with,
// unless it states another.
func (w *World) RankZones(ownerID string) []zoneset.Zone {
	zones := slices.Collect(maps.Values(w.Zones))
	for i, zone := range zones {
		if zone.Status.OwnerID != "" && statedOwnerID(zone) == "" {
			zone = *zone.DeepCopy()
			if zone.Spec.Markers == nil {
				zone.Spec.Markers = &v1alpha1.Markers{}
			}
			zone.Spec.Markers.OwnerID = v1alpha1.OwnerID(zone.Status.OwnerID)
			zones[i] = zone
		}
	}
	return zoneset.Rank(zones, ownerID, open.Places)
}

// OwnerIDOf returns the owner ID that a zone states, or else has run with. It is empty if neither is so.
func OwnerIDOf(zone v1alpha1.DNSZone) string { return cmp.Or(statedOwnerID(zone), zone.Status.OwnerID) }

func statedOwnerID(zone v1alpha1.DNSZone) string {
	if zone.Spec.Markers == nil {
		return ""
	}
	return string(zone.Spec.Markers.OwnerID)
}

// ControllerOwnerID returns the owner ID that the controller has given to the zones that state none.
// It is empty if no such zone has run, or if they disagree.
func (w *World) ControllerOwnerID() string {
	ids := sets.New[string]()
	for _, zone := range w.Zones {
		// An older status may have an ID that the spec stated then.
		if zone.Status.OwnerID != "" && statedOwnerID(zone) == "" && zone.Status.ObservedGeneration == zone.Generation {
			ids.Insert(zone.Status.OwnerID)
		}
	}
	if len(ids) != 1 {
		return ""
	}
	return sets.List(ids)[0]
}
