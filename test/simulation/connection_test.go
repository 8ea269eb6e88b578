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

// outcome is what becomes of one call to the backend.
type outcome string

const (
	served    outcome = "is served"
	lost      outcome = "is lost on its way"
	throttled outcome = "is throttled"
	// These are for writes.
	unanswered outcome = "is applied, but times out"
	delayed    outcome = "times out, and is still on its way"
	// These are for reads.
	cut        outcome = "breaks off half way"
	incomplete outcome = "misses a set between two pages"
)

var errTimeout = errors.New("timed out")

// connection leads from a publisher to a zone. Each call waits until the history picks its outcome.
type connection struct {
	*memory.Backend
	zone   *memory.Zone
	traits backend.Traits

	// waiting is nil unless a call waits.
	waiting  *call
	outcomes chan outcome
	// late is the last write that was delayed.
	late func() error
}

// call is a write, the look-up of one set, or with neither a read of the zone.
type call struct {
	changes []record.Change
	lookup  record.Name
}

func newConnection(zone *memory.Zone, traits backend.Traits, without safeguard) *connection {
	kept := traits
	kept.Check = func(set record.Set) error {
		if slices.ContainsFunc(targetsOf(set), target.rejected) {
			return errors.New("the server's policy forbids it")
		}
		return nil
	}
	if without == prerequisites {
		kept.Guarantee = backend.Unconditional
	}
	return &connection{Backend: zone.Open(kept), zone: zone, traits: traits, outcomes: make(chan outcome)}
}

func (c *connection) Traits() backend.Traits { return c.traits }

// Normalize makes each alias an A record, as Route 53 does.
func (c *connection) Normalize(ctx context.Context, sets []record.Set) ([]record.Set, error) {
	sets, err := c.Backend.Normalize(ctx, sets)
	for i := range sets {
		if sets[i].Alias {
			sets[i].Type = record.A
		}
	}
	return record.Sort(sets), err
}

func (c *connection) Read(ctx context.Context, since backend.Version) (backend.Contents, error) {
	o := c.await(ctx, call{})
	defer c.zone.Intercept(nil)
	contents, err := c.Backend.Read(ctx, since)
	if o == cut {
		all := c.zone.Sets()
		contents.Sets = all[:len(all)/2]
	}
	return contents, err
}

func (c *connection) Lookup(ctx context.Context, name record.Name, typ record.Type) (record.Set, error) {
	c.await(ctx, call{lookup: name})
	defer c.zone.Intercept(nil)
	return c.Backend.Lookup(ctx, name, typ)
}

func (c *connection) Apply(ctx context.Context, changes []record.Change) error {
	c.await(ctx, call{changes: slices.Clone(changes)})
	defer c.zone.Intercept(nil)
	return c.Backend.Apply(ctx, changes)
}

// await returns when the call may go on, with the zone set to give it its outcome.
func (c *connection) await(ctx context.Context, next call) (o outcome) {
	c.waiting = &next
	select {
	case o = <-c.outcomes:
	case <-ctx.Done():
	}
	c.waiting = nil
	c.zone.Intercept(func(_ context.Context, sent memory.Call) error {
		switch o {
		case lost:
			return backend.ErrUnreachable
		case cut:
			return errTimeout
		case throttled:
			return &backend.ThrottledError{RetryAfter: time.Second}
		case unanswered:
			_ = sent.Proceed() // Whatever the answer was, it is lost.
			return errTimeout
		case delayed:
			c.late = sent.Proceed
			return errTimeout
		default:
			return sent.Proceed()
		}
	})
	return o
}
