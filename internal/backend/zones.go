package backend

import (
	"context"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Zone is one of the zones at a provider.
type Zone struct {
	Domain record.Name
	// ID is what a DNSZone names it by, and is empty where the domain does that. OtherID is a
	// second one that the provider has for it.
	ID, OtherID string
	Private     bool
	Tags        map[string]string
}

// ZoneLister is a backend that can list the zones which its credentials reach. It need not have
// been opened for any of them.
type ZoneLister interface {
	// ListZones leaves out the zones that hold no records of their own. Tags may take a further
	// permission, so they are read only if they are asked for.
	ListZones(ctx context.Context, tags bool) ([]Zone, error)
}
