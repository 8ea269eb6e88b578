package main

import (
	"context"
	"time"
)

const (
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

// measureZones gives the same number of names one zone, and then a zone for each Ingress.
func (b *bench) measureZones(ctx context.Context) error {
	b.oneZone.zones, b.manyZones.zones = 1, b.zones
	if err := b.measureSpread(ctx, ingresses, &b.oneZone); err != nil {
		return err
	}
	return b.measureSpread(ctx, zonedIngresses, &b.manyZones)
}

func (b *bench) measureSpread(ctx context.Context, k kind, f *zoneFigures) error {
	return b.within(ctx, k, b.zones, func(w *world) error {
		return b.take(ctx, w, builtin, &f.figures, func(ctx context.Context, t *turn) error {
			if err := t.routine(ctx, b.samples, pace{b.samples / 2, builtinGap}); err != nil {
				return err
			}
			var times, cpus samples
			for range min(b.starts, restarts) {
				took, cpu, err := t.resume(ctx)
				if err != nil {
					return err
				}
				times, cpus = append(times, took), append(cpus, cpu)
			}
			f.resuming, f.resumingCPU = times.percentile(50), cpus.percentile(50)
			return nil
		})
	})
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
