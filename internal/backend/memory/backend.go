package memory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Traits returns traits for a test to start from: every type, stored owners and
// conditional writes, in batches of 100.
func Traits() backend.Traits {
	return backend.Traits{
		Abilities:  record.Abilities{Types: record.Types()},
		Owners:     true,
		Guarantee:  backend.AtomicNames,
		MaxChanges: 100,
	}
}

// Backend is one caller's connection to a Zone.
type Backend struct {
	zone   *Zone
	traits backend.Traits

	busy   sync.Mutex
	closed bool
	// known is what the caller has been told that the zone holds. It is nil before
	// the first Read, and after an error that leaves doubt.
	known contents
}

// Open returns a backend that lives up to traits and no more. Without Owners it
// drops them, like a plain DNS server, and can be wrapped in markers.
func (z *Zone) Open(traits backend.Traits) *Backend {
	return &Backend{zone: z, traits: traits}
}

// Traits returns what the backend was opened with.
func (b *Backend) Traits() backend.Traits { return b.traits }

// Read returns the zone's sets in random order.
func (b *Backend) Read(ctx context.Context, since backend.Version) (backend.Contents, error) {
	defer b.enter("Read")()
	var version backend.Version
	found := contents{}
	err := b.zone.call(ctx, nil, func() error {
		b.zone.reads++
		version = backend.Version(strconv.Itoa(b.zone.version))
		for name, sets := range b.zone.names {
			found.put(name, b.visible(sets))
		}
		return nil
	})
	if err != nil {
		return backend.Contents{}, err
	}
	b.known = found
	if since == version {
		return backend.Contents{}, backend.ErrUnchanged
	}
	return backend.Contents{Sets: found.all(), Version: version}, nil
}

// Normalize raises TTLs to the zone's minimum. Everything else is stored as given.
func (b *Backend) Normalize(_ context.Context, sets []record.Set) ([]record.Set, error) {
	defer b.enter("Normalize")()
	b.zone.mu.Lock()
	defer b.zone.mu.Unlock()
	sets = slices.Clone(sets)
	for i := range sets {
		settings := sets[i].Settings.Get()
		settings.Marker = false
		sets[i].TTL, sets[i].Settings = max(sets[i].TTL, b.zone.minTTL), settings.Ref()
	}
	return sets, nil
}

// Apply makes all the changes or none.
func (b *Backend) Apply(ctx context.Context, changes []record.Change) error {
	defer b.enter("Apply")()
	if err := b.checkContract(changes); err != nil {
		panic("memory: Apply: " + err.Error())
	}
	err := b.zone.call(ctx, changes, func() error { return b.commit(changes) })
	switch {
	case err == nil:
		for _, change := range changes {
			b.known.put(change.Name, b.visible(change.New))
		}
	case leavesDoubt(err):
		b.known = nil
	}
	return err
}

// Close makes any further Read, Normalize or Apply panic.
func (b *Backend) Close() error {
	b.busy.Lock()
	defer b.busy.Unlock()
	b.closed = true
	return nil
}

// commit runs under the zone's lock.
func (b *Backend) commit(changes []record.Change) error {
	next := contents{}
	for _, change := range changes {
		change.Old, change.New = b.visible(change.Old), b.visible(change.New)
		current := b.zone.names[change.Name]
		if !b.asRead(change) {
			return fmt.Errorf("change %s: %w", change.Name, backend.ErrStale)
		}
		next[change.Name] = edited(current, change.Edits()...)
		if err := b.checkRecords(change, next[change.Name]); err != nil {
			return fmt.Errorf("%w: %w", backend.ErrRefused, err)
		}
	}
	for name, sets := range next {
		b.zone.names.put(name, sets)
	}
	b.zone.version++
	b.zone.writes++
	return nil
}

// visible returns a copy of sets, less what this backend does not store.
func (b *Backend) visible(sets []record.Set) []record.Set {
	sets = slices.Clone(sets)
	if b.traits.Owners {
		return sets
	}
	for i := range sets {
		sets[i].Owner, sets[i].Shares = record.Owner{}, nil
	}
	return slices.DeleteFunc(sets, func(s record.Set) bool { return !s.Live() })
}

func leavesDoubt(err error) bool {
	_, throttled := errors.AsType[*backend.ThrottledError](err)
	return !throttled && !errors.Is(err, backend.ErrRefused) && !errors.Is(err, backend.ErrStale)
}
