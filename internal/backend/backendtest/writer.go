package backendtest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// writer is a publisher in miniature.
type writer struct {
	backend backend.Backend
	// known is what the last Read and the Applies since have left.
	known map[record.Name][]record.Set
}

func (w *writer) read(ctx context.Context) error {
	contents, err := read(ctx, w.backend, "")
	if err != nil {
		return fmt.Errorf("read: %w", err)
	}
	w.known = record.ByName(contents.Sets)
	return nil
}

func (w *writer) sets() []record.Set {
	return record.Sort(slices.Concat(slices.Collect(maps.Values(w.known))...))
}

// plan returns the changes, sorted by name, that leave the foreign sets and ours.
func (w *writer) plan(ctx context.Context, ours []record.Set) ([]record.Change, error) {
	ours, err := w.normalize(ctx, ours)
	if err != nil {
		return nil, err
	}
	foreign := slices.DeleteFunc(w.sets(), func(s record.Set) bool { return s.Owner.ID == OwnerID })
	// A real zone may have its own MX or TXT at the apex.
	ours = slices.DeleteFunc(ours, func(s record.Set) bool {
		_, taken := slices.BinarySearchFunc(foreign, s, record.Compare)
		return taken
	})
	desired := record.ByName(slices.Concat(foreign, ours))

	names := slices.AppendSeq(slices.Collect(maps.Keys(desired)), maps.Keys(w.known))
	slices.Sort(names)
	var changes []record.Change
	for _, name := range slices.Compact(names) {
		if change := (record.Change{Name: name, Old: w.known[name], New: desired[name]}); !change.Empty() {
			changes = append(changes, change)
		}
	}
	return changes, nil
}

// normalize holds Normalize to its contract. Otherwise a backend could pass by
// normalizing away whatever it fails to store.
func (w *writer) normalize(ctx context.Context, sets []record.Set) ([]record.Set, error) {
	argument := slices.Clone(sets)
	for i := range argument {
		argument[i].Targets = slices.Clone(argument[i].Targets)
	}
	normal, err := w.backend.Normalize(ctx, argument)
	if err != nil {
		return nil, fmt.Errorf("normalize: %w", err)
	}
	if !record.Equal(sets, argument) {
		return nil, fmt.Errorf("normalizing modified its argument (-before +after):\n%s", diff(sets, argument))
	}
	normal = record.Sort(slices.Clone(normal))
	// An alias may change its type, and become two sets.
	isAlias := func(s record.Set) bool { return s.Alias }
	if slices.ContainsFunc(sets, isAlias) && slices.ContainsFunc(normal, isAlias) {
		return normal, nil
	}
	if !slices.EqualFunc(sets, normal, func(a, b record.Set) bool {
		return record.Compare(a, b) == 0 && a.Owner == b.Owner && len(a.Targets) == len(b.Targets)
	}) {
		return nil, fmt.Errorf("normalizing lost a set, a target or an owner (-before +after):\n%s", diff(sets, normal))
	}
	return normal, nil
}

var errInterrupted = errors.New("a write was throttled half way")

// apply halves a batch that is refused, and waits when it is told to.
func (w *writer) apply(ctx context.Context, batch []record.Change) error {
	err := w.backend.Apply(ctx, batch)
	if waitedOut(ctx, err) {
		if errors.Is(err, backend.ErrPartial) {
			return errInterrupted
		}
		return w.apply(ctx, batch)
	}
	if half := len(batch) / 2; half > 0 && errors.Is(err, backend.ErrRefused) {
		if err := w.apply(ctx, batch[:half]); err != nil {
			return err
		}
		return w.apply(ctx, batch[half:])
	}
	if err != nil {
		return fmt.Errorf("apply a batch of %d, from %s on: %w", len(batch), batch[0].Name, err)
	}
	for _, change := range batch {
		w.known[change.Name] = change.New
	}
	return nil
}

// read waits when it is told to.
func read(ctx context.Context, b backend.Backend, since backend.Version) (backend.Contents, error) {
	for {
		if contents, err := b.Read(ctx, since); !waitedOut(ctx, err) {
			return contents, err
		}
	}
}

// waitedOut reports whether err was a throttle, which is now over.
func waitedOut(ctx context.Context, err error) bool {
	throttled, ok := errors.AsType[*backend.ThrottledError](err)
	if !ok {
		return false
	}
	select {
	case <-time.After(max(throttled.RetryAfter, time.Second)):
		return true
	case <-ctx.Done():
		return false
	}
}
