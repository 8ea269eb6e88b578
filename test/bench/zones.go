package main

import (
	"context"
	"time"
)

const (
	// zoneRounds is how many parts the changes are made in.
	zoneRounds = 5
	// restarts is how many are timed. The median counts.
	restarts = 3
	// missedChanges is how many changes a restart has to catch up with, spread evenly over the objects.
	missedChanges = 10
)

// zoneFigures are those of the built-in backend, with the names in some number of zones.
type zoneFigures struct {
	figures
	zones int
	// resuming is from a restart until changes that were made meanwhile answer, and
	// resumingCPU is the CPU time until the process is calm.
	resuming, resumingCPU time.Duration
}

// measureZones gives the same number of names one zone, and in a second cluster a zone for each Ingress.
func (b *bench) measureZones(ctx context.Context) error {
	b.oneZone.zones, b.manyZones.zones = 1, b.zones
	return b.startSpread(ctx, ingresses, &b.oneZone, func(ctx context.Context, one *turn) error {
		return b.startSpread(ctx, zonedIngresses, &b.manyZones, func(ctx context.Context, many *turn) error {
			return b.compareSpreads(ctx, []spread{{one, &b.oneZone}, {many, &b.manyZones}})
		})
	})
}

// startSpread calls measure once Zonesmith has published a new cluster's names, and is at rest.
func (b *bench) startSpread(ctx context.Context, k kind, f *zoneFigures, measure func(context.Context, *turn) error) error {
	return b.within(ctx, k, b.zones, func(w *world) error {
		return b.take(ctx, w, builtin, &f.figures, func(ctx context.Context, t *turn) error {
			if _, err := t.rest(ctx); err != nil {
				return err
			}
			return measure(ctx, t)
		})
	})
}

// spread is a running Zonesmith, with its names in some number of zones.
type spread struct {
	turn    *turn
	figures *zoneFigures
}

// compareSpreads alternates between them, so that a drift in the machine's speed counts for both.
func (b *bench) compareSpreads(ctx context.Context, spreads []spread) error {
	cpus, latencies := make([]time.Duration, len(spreads)), make([]samples, len(spreads))
	for range zoneRounds {
		for i, s := range spreads {
			if err := s.turn.routine(ctx, b.samples/zoneRounds, pace{b.samples / zoneRounds / 2, builtinGap}); err != nil {
				return err
			}
			cpus[i], latencies[i] = cpus[i]+s.turn.cost.cpu, append(latencies[i], s.turn.latency...)
			if _, err := s.turn.rest(ctx); err != nil {
				return err
			}
		}
	}
	resumings, resumingCPUs := make([]samples, len(spreads)), make([]samples, len(spreads))
	for range min(b.starts, restarts) {
		for i, s := range spreads {
			took, cpu, err := s.turn.resume(ctx)
			if err != nil {
				return err
			}
			resumings[i], resumingCPUs[i] = append(resumings[i], took), append(resumingCPUs[i], cpu)
		}
	}
	for i, s := range spreads {
		f := s.figures
		f.cost.cpu, f.latency = cpus[i]/zoneRounds, latencies[i]
		f.resuming, f.resumingCPU = resumings[i].percentile(50), resumingCPUs[i].percentile(50)
	}
	return nil
}

// resume times a restart until the new leader publishes again. Stored names answer sooner
// than that, since answering needs no leader.
func (t *turn) resume(ctx context.Context) (took, cpu time.Duration, err error) {
	t.process.stop()
	var changed []*object
	objects := t.world.objects
	for i := len(objects) - 1; i >= 0; i -= max(1, len(objects)/missedChanges) {
		changed = append(changed, objects[i])
	}
	if err := each(ctx, changed, t.world.readdress); err != nil {
		return 0, 0, err
	}
	if err := t.launch(); err != nil {
		return 0, 0, err
	}
	answered, err := t.awaitAll(ctx, changed)
	if err != nil {
		return 0, 0, err
	}
	if err := t.awaitCalm(ctx); err != nil {
		return 0, 0, err
	}
	cpu, err = t.process.cpu()
	return answered.Sub(t.process.started), cpu, err
}
