package backend

import (
	"context"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// SetReader is a backend that can read one set far more cheaply than the whole zone.
type SetReader interface {
	// Lookup returns a set that has no identifier, without targets if there is none. It may be
	// a wildcard's answer for a name that does not exist. A later change's Old may rely on the
	// result, as on that of a Read.
	Lookup(ctx context.Context, name record.Name, typ record.Type) (record.Set, error)
}

// OvertakenError is an ErrStale that needs no Read: another cluster has written to
// some shared names first, and they have been read again.
type OvertakenError struct {
	// Sets are what those names hold now, sorted.
	Sets map[record.Name][]record.Set
}

func (e *OvertakenError) Error() string { return ErrStale.Error() }
func (e *OvertakenError) Unwrap() error { return ErrStale }
