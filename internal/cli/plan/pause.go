package plan

import (
	"context"
	"slices"

	"github.com/zonesmith/zonesmith/internal/engine"
)

// resume ends every pause, and adds the changes that follow. The verdicts must have been reported.
func (r *run) resume(ctx context.Context) error {
	zones, paused := slices.Clone(r.Zones), false
	for i := range zones {
		paused, zones[i].Paused = paused || zones[i].Paused, false
	}
	if !paused {
		return nil
	}
	r.engine.Update(func(tx engine.Tx) { tx.SetZones(zones) })
	changes, err := r.rehearse(ctx)
	type place struct{ zone, name string }
	braked := map[place]bool{}
	for _, c := range r.Changes {
		braked[place{c.Zone, string(c.Name)}] = c.Braked
	}
	for _, c := range changes {
		if c.Paused = true; !c.Braked || !braked[place{c.Zone, string(c.Name)}] {
			r.Changes = append(r.Changes, c)
		}
	}
	return err
}
