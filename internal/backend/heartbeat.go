package backend

import (
	"context"
	"time"
)

// Heartbeat is one cluster's sign of life in a zone. It has no time in it: a reader goes by whether Beat changes.
type Heartbeat struct {
	OwnerID string
	Beat    uint64
	// Every is how often its cluster means to write it.
	Every time.Duration
}

// Heartbeats are those of the clusters that pool names in a zone. The methods are called like the
// backend's own, and each is one small request.
type Heartbeats interface {
	// Others returns those of the other clusters.
	Others(ctx context.Context) ([]Heartbeat, error)
	// Beat changes ours. It returns ErrStale if another has changed since the last call of Others.
	Beat(ctx context.Context, every time.Duration) error
	// Remove takes away that of an owner ID, or ours if that is empty. It is conditional as Beat is.
	Remove(ctx context.Context, ownerID string) error
}
