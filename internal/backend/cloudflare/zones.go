package cloudflare

import (
	"context"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// ListZones implements backend.ZoneLister.
func (b *Backend) ListZones(ctx context.Context, _ bool) (zones []backend.Zone, _ error) {
	const zonePageSize = 50
	type zone struct{ ID, Name string }
	account := New(b.config)
	account.client.URL = b.config.URL
	listed, err := list(ctx, account, "/zones", zonePageSize, func(z zone) string { return z.ID })
	for _, z := range listed {
		zones = append(zones, backend.Zone{Domain: record.ProviderName(z.Name), ID: z.ID})
	}
	return zones, err
}
