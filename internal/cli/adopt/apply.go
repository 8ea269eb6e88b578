package adopt

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/time/rate"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/cli/throttle"
	"github.com/zonesmith/zonesmith/internal/core/record"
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
	w := writer{backend: b, budget: throttle.NewLimiter(b.Traits())}
	for batch := range slices.Chunk(changes, b.Traits().MaxChanges) {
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
	var backoff throttle.Backoff
	for {
		if err := w.budget.Wait(ctx); err != nil {
			return err
		}
		err := w.backend.Apply(ctx, batch)
		if err == nil || errors.Is(err, backend.ErrPartial) {
			return err
		}
		if err := backoff.Wait(ctx, err); err != nil {
			return err
		}
	}
}
