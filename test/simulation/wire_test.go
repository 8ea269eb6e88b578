package simulation

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/memory"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// fate is what becomes of one call to the backend.
type fate string

const (
	served    fate = "is served"
	lost      fate = "is lost on its way"
	throttled fate = "is throttled"
	// These befall writes.
	unanswered fate = "is applied, but times out"
	delayed    fate = "times out, and is still on its way"
	// These befall reads.
	cut  fate = "breaks off half way"
	torn fate = "misses a set between two pages"
)

var errTimeout = errors.New("timed out")

// wire is the way from a leader to the zone. Each call waits on it for its fate.
type wire struct {
	*memory.Backend
	zone   *memory.Zone
	traits backend.Traits

	// waiting is nil unless a call waits.
	waiting *call
	fates   chan fate
	// late is the last write that was delayed.
	late func() error
}

// call is a write, the look-up of one set, or with neither a read of the zone.
type call struct {
	changes []record.Change
	lookup  record.Name
}

func newWire(zone *memory.Zone, traits backend.Traits, without safeguard) *wire {
	kept := traits
	if without == prerequisites {
		kept.Guarantee = backend.Unconditional
	}
	return &wire{Backend: zone.Open(kept), zone: zone, traits: traits, fates: make(chan fate)}
}

func (w *wire) Traits() backend.Traits { return w.traits }

func (w *wire) Read(ctx context.Context, since backend.Version) (backend.Contents, error) {
	fate := w.await(ctx, call{})
	defer w.zone.Intercept(nil)
	contents, err := w.Backend.Read(ctx, since)
	if fate == cut {
		all := w.zone.Sets()
		contents.Sets = all[:len(all)/2]
	}
	return contents, err
}

func (w *wire) Lookup(ctx context.Context, name record.Name, typ record.Type) (record.Set, error) {
	w.await(ctx, call{lookup: name})
	defer w.zone.Intercept(nil)
	return w.Backend.Lookup(ctx, name, typ)
}

func (w *wire) Apply(ctx context.Context, changes []record.Change) error {
	w.await(ctx, call{changes: slices.Clone(changes)})
	defer w.zone.Intercept(nil)
	return w.Backend.Apply(ctx, changes)
}

// await returns when the call may go on, with the zone set to give it its fate.
func (w *wire) await(ctx context.Context, c call) (f fate) {
	w.waiting = &c
	select {
	case f = <-w.fates:
	case <-ctx.Done():
	}
	w.waiting = nil
	w.zone.Intercept(func(_ context.Context, c memory.Call) error {
		switch f {
		case lost:
			return backend.ErrUnreachable
		case cut:
			return errTimeout
		case throttled:
			return &backend.ThrottledError{RetryAfter: time.Second}
		case unanswered:
			_ = c.Proceed() // Whatever the answer was, it is lost.
			return errTimeout
		case delayed:
			w.late = c.Proceed
			return errTimeout
		default:
			return c.Proceed()
		}
	})
	return f
}
