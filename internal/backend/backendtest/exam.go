package backendtest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// exam is the state of one scenario.
type exam struct {
	zone   Zone
	opened []backend.Backend

	writer *writer
	// reader only reads, so a write that stays in the writer's memory fools nobody.
	reader backend.Backend
	seen   backend.Contents
}

func (e *exam) open() backend.Backend {
	b := e.zone.Open()
	e.opened = append(e.opened, b)
	return b
}

func (e *exam) close() (err error) {
	for _, b := range e.opened {
		err = errors.Join(err, b.Close())
	}
	return err
}

func (e *exam) begin(ctx context.Context) (err error) {
	e.reader = e.open()
	switch traits := e.reader.Traits(); {
	case !traits.Owners:
		return errors.New("the backend does not store owners; wrap it in markers")
	case traits.MaxChanges < 1:
		return fmt.Errorf("its MaxChanges is %d, want at least 1", traits.MaxChanges)
	case !slices.Contains(traits.Types, record.A):
		return errors.New("the backend does not store A records")
	}
	e.writer, err = e.newWriter(ctx)
	return err
}

// newWriter starts a writer that knows only what it reads, as after a restart.
func (e *exam) newWriter(ctx context.Context) (*writer, error) {
	w := &writer{backend: e.open()}
	return w, w.read(ctx)
}

// cleanUp doubles as the last step of every scenario: a backend removes records
// that it did not write itself.
func (e *exam) cleanUp(ctx context.Context) error {
	w, err := e.newWriter(ctx)
	if err == nil {
		err = e.publish(ctx, w, nil)
	}
	if err != nil {
		return fmt.Errorf("remove everything: %w", err)
	}
	return nil
}

// publish makes ours the only sets of ours in the zone, and checks the result.
func (e *exam) publish(ctx context.Context, w *writer, ours []record.Set) error {
	changes, err := w.plan(ctx, ours)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(changes, w.backend.Traits().MaxChanges) {
		switch err := w.apply(ctx, batch); {
		case errors.Is(err, errInterrupted):
			if err := w.read(ctx); err != nil {
				return err
			}
			return e.publish(ctx, w, ours)
		case err != nil:
			return err
		}
	}
	return e.expect(ctx, w.sets())
}

// expect checks that the zone holds the sorted sets want, and nothing else.
func (e *exam) expect(ctx context.Context, want []record.Set) error {
	switch now, err := read(ctx, e.reader, e.seen.Version); {
	case errors.Is(err, backend.ErrUnchanged) && e.seen.Version != "":
	case err != nil:
		return fmt.Errorf("read back: %w", err)
	default:
		now.Sets = record.Sort(slices.Clone(now.Sets))
		if now.Version != "" && now.Version == e.seen.Version && !record.Equal(now.Sets, e.seen.Sets) {
			return fmt.Errorf("the zone changed, but its version is still %q", now.Version)
		}
		e.seen = now
	}
	if !record.Equal(want, e.seen.Sets) {
		return fmt.Errorf("the zone differs from the desired (-want +got):\n%s", diff(want, e.seen.Sets))
	}
	return nil
}

// plant adds foreign sets, and returns the zone as it must then be.
func (e *exam) plant(ctx context.Context, lines []line) ([]record.Set, error) {
	if e.zone.Plant == nil {
		return nil, fmt.Errorf("%w: the zone cannot hold foreign records", errSkipped)
	}
	sets, err := e.sets(lines)
	if err == nil {
		sets, err = e.writer.normalize(ctx, sets)
	}
	if err != nil {
		return nil, err
	}
	for i := range sets {
		sets[i].Owner = record.Owner{}
		e.zone.Plant(sets[i])
	}
	want := record.Sort(append(sets, e.writer.sets()...))
	if err := e.expect(ctx, want); err != nil {
		return nil, fmt.Errorf("plant foreign records: %w", err)
	}
	return want, nil
}

// diff shows sets field by field, where their own methods would hide the owner.
func diff(want, got []record.Set) string {
	type fields record.Set
	return cmp.Diff(want, got, cmpopts.EquateEmpty(),
		cmp.Transformer("Set", func(s record.Set) fields { return fields(s) }), cmp.Transformer("Settings", record.SettingsRef.Get))
}
