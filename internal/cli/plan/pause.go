package plan

import (
	"context"
	"maps"
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/engine"
)

// resume ends every pause, and adds the changes that follow. The verdicts must have been reported.
func (r *run) resume(ctx context.Context) error {
	zones, paused := slices.Clone(r.Zones), false
	for i := range zones {
		paused, zones[i].Paused = paused || zones[i].Paused, false
	}
	var resumed []source.Update
	for _, id := range slices.SortedFunc(maps.Keys(r.claims), record.Object.Compare) {
		if c := r.claims[id]; c.Paused {
			if _, filed := r.Files.Objects[id]; filed || len(r.Files.Objects) == 0 {
				r.Notes = append(r.Notes, r.describe(id)+" is paused")
			}
			c.Paused = false
			resumed = append(resumed, source.Update{Claim: c, Explained: true})
		}
	}
	if !paused && resumed == nil {
		return nil
	}
	r.engine.Update(func(tx engine.Tx) {
		tx.SetZones(zones)
		tx.SetClaims(resumed...)
	})
	changes, err := r.rehearse(ctx)
	type zoneName struct{ zone, name string }
	braked := map[zoneName]bool{}
	for _, c := range r.Changes {
		braked[zoneName{c.Zone, string(c.Name)}] = c.Braked
	}
	for _, c := range changes {
		if c.Paused = true; !c.Braked || !braked[zoneName{c.Zone, string(c.Name)}] {
			r.Changes = append(r.Changes, c)
		}
	}
	return err
}
