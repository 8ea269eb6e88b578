package azure

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/dns/armdns"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/rest"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// step writes one set, or removes it if properties is nil.
type step struct {
	key        record.Key
	properties *armdns.RecordSetProperties
}

// Apply implements backend.Backend with one call for each set.
func (b *Backend) Apply(ctx context.Context, changes []record.Change) error {
	var steps, undo []step
	for _, edit := range record.Edits(changes) {
		s := step{key: edit.Key()}
		if edit.New != nil {
			var err error
			if s.properties, err = propertiesOf(*edit.New); err != nil {
				return fmt.Errorf("%w: %w", backend.ErrRefused, err)
			}
		}
		steps = append(steps, s)
	}
	for i, s := range steps {
		back, apply := step{s.key, b.stored[s.key].properties}, b.applyStep
		if i > 0 {
			apply = b.applyLaterStep
		}
		if err := apply(ctx, s); err != nil {
			return b.rollBack(ctx, undo, err)
		}
		undo = append(undo, back)
	}
	return nil
}

// rollBack undoes the steps that were made before a write failed, if that is safe, and returns
// the error of the write.
func (b *Backend) rollBack(ctx context.Context, undo []step, failure error) error {
	if len(undo) == 0 {
		return failure
	}
	if !errors.Is(failure, backend.ErrStale) && !errors.Is(failure, backend.ErrRefused) {
		// The failed call may have taken effect, and its record would lose its marker.
		return backend.HalfWay(failure)
	}
	for _, s := range slices.Backward(undo) {
		if err := b.applyLaterStep(ctx, s); err != nil {
			return backend.HalfWay(fmt.Errorf("%w; and taking it back failed: %w", failure, err))
		}
	}
	return failure
}

// applyLaterStep waits out a throttle. Giving up would leave a marker without its record, or the reverse.
func (b *Backend) applyLaterStep(ctx context.Context, s step) error {
	_, err := backend.Continue(ctx, b.Traits().Pace, func() (struct{}, error) { return struct{}{}, b.applyStep(ctx, s) })
	return err
}

func (b *Backend) applyStep(ctx context.Context, s step) (err error) {
	name, etag := relative(s.key.Name, b.config.Domain), b.stored[s.key].etag
	if s.properties == nil {
		if err = b.api.remove(ctx, name, s.key.Type, etag); err == nil {
			delete(b.stored, s.key)
		}
	} else if etag, err = b.api.put(ctx, name, s.key.Type, s.properties, etag); err == nil {
		if etag == nil {
			return errors.New("the reply to a write has no ETag")
		}
		b.stored[s.key] = entry{s.properties, etag}
	}
	return b.interpret(ctx, err, locked, stale, rest.NotFound, rest.BadRequest)
}
