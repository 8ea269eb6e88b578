package open

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/zonesmith/zonesmith/internal/backend"
)

// ListZones returns the zones that a backend's credentials reach, sorted. The inputs need no domain
// and no zone's ID. The error is [errors.ErrUnsupported] for a backend that cannot tell.
func ListZones(ctx context.Context, in Inputs, tags bool) (zones []backend.Zone, err error) {
	if in.Backend.Builtin != nil || in.Backend.RFC2136 != nil {
		return nil, errors.ErrUnsupported // These cannot even be opened without a domain.
	}
	b, err := in.kind().open(in, Cluster{})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, b.Close()) }()
	lister, lists := b.(backend.ZoneLister)
	if !lists {
		return nil, errors.ErrUnsupported
	}
	zones, err = lister.ListZones(ctx, tags)
	slices.SortFunc(zones, func(a, b backend.Zone) int { return cmp.Or(cmp.Compare(a.Domain, b.Domain), cmp.Compare(a.ID, b.ID)) })
	return zones, err
}
