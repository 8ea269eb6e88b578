// Package cleanup removes an owner's records from a zone's backend, and nothing else.
// Of a set that clusters share it removes that owner's share, and leaves the rest.
package cleanup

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

// Scope says which records to remove.
type Scope struct {
	Domain record.Name
	// OwnerIDs are the owners whose sets are removed.
	OwnerIDs []string
	// Children are the domains of zones below this one. Their names stay.
	Children []record.Name
}

// Plan is the removals, and counts of the owned sets that stay.
type Plan struct {
	// Changes are sorted by name.
	Changes []record.Change
	// InChildren counts the sets that stay only because they lie in a child zone.
	InChildren int
	// Others counts the sets of other owners, by owner ID.
	Others map[string]int

	scope Scope
}

// NewPlan works out the removals from all that a zone holds.
func NewPlan(stored []record.Set, scope Scope) Plan {
	plan := Plan{Others: map[string]int{}, scope: scope}
	byName := record.ByName(stored)
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		var kept []record.Set
		for _, s := range record.Split(byName[name]) {
			switch {
			case s.Owner.ID == "" || !name.Within(scope.Domain):
			case !slices.Contains(scope.OwnerIDs, s.Owner.ID):
				plan.Others[s.Owner.ID]++
			case slices.ContainsFunc(scope.Children, name.Within):
				plan.InChildren++
			default:
				continue
			}
			kept = append(kept, s)
		}
		if change := (record.Change{Name: name, Old: byName[name], New: record.Join(byName[name], kept, nil)}); !change.Empty() {
			plan.Changes = append(plan.Changes, change)
		}
	}
	return plan
}

// Removed returns the sets that the plan removes. Of a shared set it returns the removed
// share.
func (p Plan) Removed() (sets []record.Set) {
	for _, change := range p.Changes {
		kept := record.Split(change.New)
		for _, s := range record.Split(change.Old) {
			if !slices.ContainsFunc(kept, func(k record.Set) bool { return k.Key() == s.Key() && k.Owner.ID == s.Owner.ID }) {
				sets = append(sets, s)
			}
		}
	}
	return sets
}

const (
	// maxThrottles is how often one batch is retried after the backend has throttled it.
	maxThrottles                = 8
	shortestPause, longestPause = time.Second, time.Minute
	// maxRaces is how often one batch is retried after another cluster has written to its
	// shared names first.
	maxRaces = 20
)

// Apply makes the plan's changes in the backend that it was read from, and returns how many
// sets it removed. It goes on after a refused name, and stops at any other failure.
func (p Plan) Apply(ctx context.Context, b backend.Backend) (removed int, _ error) {
	r := remover{backend: b, scope: p.scope, budget: rate.NewLimiter(rate.Inf, 1)}
	if limit := b.Traits().CallsPerSecond; limit > 0 {
		r.budget.SetLimit(rate.Limit(limit))
	}
	if pace := b.Traits().Pace; pace != nil {
		pace.Follow(r.budget.Wait)
	}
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
	for throttles, races := 0, 0; ; {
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
		throttled, ok := errors.AsType[*backend.ThrottledError](err)
		if !ok || throttles == maxThrottles {
			return batch, err
		}
		select {
		case <-ctx.Done():
			return batch, ctx.Err()
		case <-time.After(min(max(throttled.RetryAfter, shortestPause<<throttles), longestPause)):
			throttles++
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
