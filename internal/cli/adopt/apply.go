package adopt

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

const (
	// maxThrottles is how often one batch is sent again after the backend has throttled it.
	maxThrottles                = 8
	shortestPause, longestPause = time.Second, time.Minute
)

// Apply marks a zone's adoptions, in the backend that they were read from. It goes on after a name
// that is refused or has changed since, and stops at any other failure.
func (p *Plan) Apply(ctx context.Context, zone string) error {
	before, after := record.ByName(p.snapshots[zone].Sets), record.ByName(p.marked(zone))
	var changes []record.Change
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if change := (record.Change{Name: name, Old: before[name], New: after[name]}); !change.Empty() {
			changes = append(changes, change)
		}
	}
	return write(ctx, p.snapshots[zone].Backend(), changes)
}

func write(ctx context.Context, b backend.Backend, changes []record.Change) error {
	w, traits := writer{backend: b, budget: rate.NewLimiter(rate.Inf, 1)}, b.Traits()
	if traits.CallsPerSecond > 0 {
		w.budget.SetLimit(rate.Limit(traits.CallsPerSecond))
	}
	if traits.Pace != nil {
		traits.Pace.Follow(w.budget.Wait)
	}
	for batch := range slices.Chunk(changes, traits.MaxChanges) {
		if err := w.write(ctx, batch); err != nil {
			return err
		}
	}
	if len(w.failures) > 0 {
		return fmt.Errorf("%d of %d names could not be marked; the first is %w", len(w.failures), len(changes), w.failures[0])
	}
	return nil
}

type writer struct {
	backend  backend.Backend
	budget   *rate.Limiter
	failures []error
}

// write halves a batch that the backend turns down, until the names at fault stand alone.
func (w *writer) write(ctx context.Context, batch []record.Change) error {
	switch err := w.send(ctx, batch); {
	case !errors.Is(err, backend.ErrRefused) && !errors.Is(err, backend.ErrStale):
		return err
	case len(batch) == 1:
		w.failures = append(w.failures, fmt.Errorf("%s: %w", batch[0].Name, err))
		return nil
	}
	half := len(batch) / 2
	if err := w.write(ctx, batch[:half]); err != nil {
		return err
	}
	return w.write(ctx, batch[half:])
}

// send waits out a throttle that has left the zone as it was.
func (w *writer) send(ctx context.Context, batch []record.Change) error {
	for throttles := 0; ; throttles++ {
		if err := w.budget.Wait(ctx); err != nil {
			return err
		}
		err := w.backend.Apply(ctx, batch)
		throttled, ok := errors.AsType[*backend.ThrottledError](err)
		if !ok || throttles == maxThrottles || errors.Is(err, backend.ErrPartial) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(max(throttled.RetryAfter, shortestPause<<throttles), longestPause)):
		}
	}
}
