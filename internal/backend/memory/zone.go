// Package memory is a backend for tests, whose zone is a map.
//
// It is stricter than any real one. What a DNS server would refuse it refuses,
// and a caller that breaks the contract of [backend.Backend] gets a panic, which
// no retry can hide.
package memory

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Zone plays the server: it outlives the backends that are opened on it, and a
// test can edit it behind their backs. It is safe for concurrent use.
type Zone struct {
	domain record.Name

	mu            sync.Mutex
	names         contents
	version       int
	minTTL        uint32
	hook          Hook
	reads, writes int
}

// NewZone returns an empty zone.
func NewZone(domain record.Name) *Zone {
	return &Zone{domain: domain, names: contents{}}
}

// Plant stores sets as they are, in place of any of the same name, type and
// identifier. One with an owner and no targets stands for a leftover marker.
func (z *Zone) Plant(sets ...record.Set) {
	z.mu.Lock()
	defer z.mu.Unlock()
	for _, set := range sets {
		z.names.put(set.Name, edited(z.names[set.Name], record.Edit{New: &set}))
	}
	z.version++
}

// Remove deletes the sets of a name and type, whoever owns them.
func (z *Zone) Remove(name record.Name, typ record.Type) {
	z.mu.Lock()
	defer z.mu.Unlock()
	z.names.put(name, slices.DeleteFunc(slices.Clone(z.names[name]), func(s record.Set) bool { return s.Type == typ }))
	z.version++
}

// Sets returns everything in the zone, sorted.
func (z *Zone) Sets() []record.Set {
	z.mu.Lock()
	defer z.mu.Unlock()
	return record.Sort(z.names.all())
}

// SetMinTTL makes Normalize raise lower TTLs to ttl, as some providers do.
func (z *Zone) SetMinTTL(ttl uint32) {
	z.mu.Lock()
	defer z.mu.Unlock()
	z.minTTL = ttl
}

// Reads counts the calls of Read that reached the zone, ErrUnchanged included.
func (z *Zone) Reads() int {
	z.mu.Lock()
	defer z.mu.Unlock()
	return z.reads
}

// Writes counts the calls of Apply that changed the zone.
func (z *Zone) Writes() int {
	z.mu.Lock()
	defer z.mu.Unlock()
	return z.writes
}

// Call is one Read or Apply on its way to the zone.
type Call struct {
	// Changes is empty for a Read.
	Changes []record.Change
	// Proceed lets the call take effect, and returns its error.
	Proceed func() error
}

// IsRead tells a Read from an Apply.
func (c Call) IsRead() bool { return len(c.Changes) == 0 }

// Hook stands between a backend and its zone; the caller gets the error that it
// returns. It can fail in place of Proceed (a lost request), fail after it (a
// lost reply), block, or edit the zone.
type Hook func(ctx context.Context, call Call) error

// Intercept sends every later Read and Apply through hook, or through none if it
// is nil.
func (z *Zone) Intercept(hook Hook) {
	z.mu.Lock()
	defer z.mu.Unlock()
	z.hook = hook
}

// call runs effect under the lock, if and when the hook lets it.
func (z *Zone) call(ctx context.Context, changes []record.Change, effect func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	z.mu.Lock()
	hook := z.hook
	z.mu.Unlock()

	proceed := func() error {
		z.mu.Lock()
		defer z.mu.Unlock()
		return effect()
	}
	if hook == nil {
		return proceed()
	}
	return hook(ctx, Call{Changes: changes, Proceed: proceed})
}

// contents holds the sorted sets of each name. A name's slice is replaced, never
// modified.
type contents map[record.Name][]record.Set

func (c contents) put(name record.Name, sets []record.Set) {
	if len(sets) == 0 {
		delete(c, name)
		return
	}
	c[name] = sets
}

func (c contents) all() []record.Set {
	return slices.Concat(slices.Collect(maps.Values(c))...)
}

// edited returns one name's sets as the edits leave them.
func edited(sets []record.Set, edits ...record.Edit) []record.Set {
	sets = slices.Clone(sets)
	for _, edit := range edits {
		set := edit.New
		if set == nil {
			set = edit.Old
		}
		sets = slices.DeleteFunc(sets, func(s record.Set) bool { return record.Compare(s, *set) == 0 })
		if edit.New != nil {
			sets = append(sets, *edit.New)
		}
	}
	return record.Sort(sets)
}
