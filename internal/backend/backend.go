// Package backend is the contract between the publisher and the places where
// a zone's records live.
//
// A backend is a thin adapter for one zone. Batching, splitting, retries, rate
// limits and markers are the same for all, and live above it.
package backend

import (
	"context"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Backend stores the records of one zone. It is called from one goroutine at a
// time, and no call outlasts its context. Errors wrap one of this package's
// where one fits, and never contain a secret.
type Backend interface {
	// Traits says what the backend can do. It does no I/O and never changes.
	Traits() Traits

	// Read returns the whole zone or an error, never a part of it. It writes
	// nothing. If since is not empty and the zone is still at that version, it
	// may return ErrUnchanged instead.
	Read(ctx context.Context, since Version) (Contents, error)

	// Normalize returns sets as Read would after they were written: TTLs within
	// range, and without what the backend does not store. It writes nothing,
	// keeps the owners, and does not modify its argument. An alias, which is asked
	// for as a CNAME, may become an A and an AAAA set.
	Normalize(ctx context.Context, sets []record.Set) ([]record.Set, error)

	// Apply makes the changes: all or none where the provider has transactions,
	// and otherwise in the order given. Each is for another name, has normalized
	// sets and is not empty, and its Old is what the last Read and the Applies
	// since have left. Success means that the zone holds each New.
	//
	// After ErrRefused, ErrStale, or a ThrottledError without ErrPartial, the zone
	// is as it was. A SeparateError speaks for each change. After any other error only
	// the next Read tells what was made.
	Apply(ctx context.Context, changes []record.Change) error

	// Close releases connections.
	Close() error
}

// Contents is everything in a zone.
type Contents struct {
	// Sets are in no particular order. They leave out the SOA and what a server
	// derives for DNSSEC.
	Sets    []record.Set
	Version Version
}

// Version changes whenever a zone does. It is empty where a backend cannot tell.
type Version string

// Traits is what a backend declares about itself.
type Traits struct {
	record.Abilities

	// Owners means that the backend stores each set's Owner. One that does not
	// is wrapped in markers.
	Owners bool
	// Guarantee says what Apply does when someone else has changed the zone.
	Guarantee Guarantee
	// Unbatched means that each set or name is a call of its own. Markers then gain nothing by
	// sending several names in one Apply, and a batch costs the backend as much as its changes would alone.
	Unbatched bool
	// MaxChanges is the most changes that one Apply takes, at least 1.
	MaxChanges int

	// Account names the request budget that the calls use. Zones with the same
	// account share one rate limit, and all wait when one is throttled.
	Account string
	// CallsPerSecond is that budget; 0 means no limit.
	CallsPerSecond float64
	// Pace is set by a backend whose calls can take several requests.
	Pace *Pace

	// Changed is set by a backend that can tell, in one small request, whether someone else may have
	// changed the zone since the last Read. It is called like the backend's methods.
	Changed func(context.Context) (bool, error)
	// Refresh is set by a backend whose server removes records that nobody has written for some
	// days. It renews those of the sets that are ours, and changes none. Its errors are Apply's.
	Refresh func(context.Context, []record.Set) error
	// Tidy is set by a backend whose writes leave clean-up that can wait. Each call does a part
	// of it, changes no set, and reports whether more is left. The publisher calls Tidy shortly
	// after the last Apply, and repeats the call while more is left and no change is waiting.
	Tidy func(context.Context) (more bool)
	// ApplyOpen is set by a backend that can add changes to a batch while it is under way, so that a slow
	// write delays no other. It is Apply for the changes and then the latecomers, MaxChanges in all.
	// Markers do not wrap it, so it needs Owners.
	ApplyOpen func(context.Context, []record.Change, Latecomers) error
	// Heartbeats is set by a backend in which clusters can pool names.
	Heartbeats Heartbeats
	// Watched means that the publisher is told of other writers' changes, and need not poll for them.
	Watched bool
}

// Latecomers are the changes that become due while a batch is under way. The zero value has none.
type Latecomers struct {
	// Signal receives a value when there may be some.
	Signal <-chan struct{}
	// Take returns at most room of them, for names that are not in the batch yet. The backend
	// calls it from the goroutine that called ApplyOpen.
	Take func(room int) []record.Change
}

// Guarantee says how well a backend protects records that someone else wrote between
// our Read and our Apply. Each level includes the promises of the levels before it.
type Guarantee int

const (
	// Unconditional promises nothing: Apply may overwrite such records.
	Unconditional Guarantee = iota
	// ConditionalSets means that Apply returns ErrStale rather than overwrite a changed
	// set or put records beside a CNAME. It may add a set beside a new one of another type.
	ConditionalSets
	// AtomicSets adds that an Apply is made whole or not at all. Clusters can share a
	// name only from this level on.
	AtomicSets
	// AtomicNames adds that Apply returns ErrStale rather than add a set beside records
	// that the change's Old does not list.
	AtomicNames
)
