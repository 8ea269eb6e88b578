package cleanup

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/time/rate"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/cli/throttle"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// maxRaces is how often one batch is retried after another cluster has written to its shared names first.
const maxRaces = 20

// Apply makes the plan's changes in the backend that it was read from, and returns how many
// sets it removed. It goes on after a refused name, and stops at any other failure.
func (p Plan) Apply(ctx context.Context, b backend.Backend) (removed int, _ error) {
	r := remover{backend: b, scope: p.scope, budget: throttle.NewLimiter(b.Traits())}
	for batch := range slices.Chunk(p.Changes, b.Traits().MaxChanges) {
		if err := r.remove(ctx, batch); err != nil {
			return r.removed, err
		}
	}
	if len(r.refusals) > 0 {
		return r.removed, fmt.Errorf("names that could not be removed: %d; the first is %w", len(r.refusals), r.refusals[0])
	}
	return r.removed, r.removeHeartbeats(ctx)
}

type remover struct {
	backend  backend.Backend
	scope    Scope
	budget   *rate.Limiter
	removed  int
	refusals []error
}

// remove applies a batch. If the batch is refused, it tries each half.
func (r *remover) remove(ctx context.Context, batch []record.Change) error {
	remaining, err := r.applyWithRetries(ctx, batch)
	r.removed += len(Plan{Changes: batch}.Removed()) - len(Plan{Changes: remaining}.Removed())
	switch {
	case !errors.Is(err, backend.ErrRefused):
		return err
	case len(remaining) == 1:
		r.refusals = append(r.refusals, fmt.Errorf("%s: %w", remaining[0].Name, err))
		return nil
	}
	half := len(remaining) / 2
	if err := r.remove(ctx, remaining[:half]); err != nil {
		return err
	}
	return r.remove(ctx, remaining[half:])
}

// applyWithRetries retries after throttling and after races for shared names. It returns the
// changes that it has not made.
func (r *remover) applyWithRetries(ctx context.Context, batch []record.Change) (remaining []record.Change, err error) {
	mustReread := false
	var backoff throttle.Backoff
	for races := 0; ; {
		if mustReread {
			batch, err = r.replan(ctx, batch)
			mustReread = err != nil
		}
		if !mustReread {
			if err = r.apply(ctx, batch); err == nil {
				return nil, nil
			}
			mustReread = errors.Is(err, backend.ErrPartial)
		}
		if errors.Is(err, backend.ErrStale) && races < maxRaces && slices.ContainsFunc(batch, shared) {
			mustReread, races = true, races+1
			continue
		}
		if err := backoff.Wait(ctx, err); err != nil {
			return batch, err
		}
	}
}

func shared(change record.Change) bool { return slices.ContainsFunc(change.Old, record.Set.Shared) }

func (r *remover) apply(ctx context.Context, batch []record.Change) error {
	if len(batch) == 0 {
		return nil
	}
	if err := r.budget.Wait(ctx); err != nil {
		return err
	}
	return r.backend.Apply(ctx, batch)
}

// replan reads the zone again, and returns what remains to be done of a failed batch, or with
// an error the whole batch. Sending the batch again could remove records that someone else has
// since made at its names.
func (r *remover) replan(ctx context.Context, batch []record.Change) ([]record.Change, error) {
	if err := r.budget.Wait(ctx); err != nil {
		return batch, err
	}
	contents, err := r.backend.Read(ctx, "")
	if err != nil {
		return batch, fmt.Errorf("read the zone again: %w", err)
	}
	stored := record.ByName(contents.Sets)
	var sets []record.Set
	for _, change := range batch {
		sets = append(sets, stored[change.Name]...)
	}
	return NewPlan(sets, r.scope).Changes, nil
}

// removeHeartbeats keeps the other clusters from reporting an owner as dead for ever.
func (r *remover) removeHeartbeats(ctx context.Context) (err error) {
	heartbeats := r.backend.Traits().Heartbeats
	if heartbeats == nil {
		return nil
	}
	for range maxRaces {
		err = nil
		for _, ownerID := range r.scope.OwnerIDs {
			err = errors.Join(err, heartbeats.Remove(ctx, ownerID))
		}
		if !errors.Is(err, backend.ErrStale) {
			break
		}
		if _, err = heartbeats.Others(ctx); err != nil {
			break
		}
		err = backend.ErrStale
	}
	if err != nil {
		return fmt.Errorf("remove the heartbeat: %w", err)
	}
	return nil
}
