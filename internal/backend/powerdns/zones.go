package powerdns

import (
	"context"
	"net/http"
	"path"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/rest"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// ListZones implements backend.ZoneLister.
func (b *Backend) ListZones(ctx context.Context, _ bool) (zones []backend.Zone, _ error) {
	listed, err := rest.Fetch[[]apiZone](ctx, b.api, http.MethodGet, path.Dir(b.path)+"?dnssec=false", nil)
	for _, z := range listed {
		if !z.isCopy() && z.Kind != "Producer" {
			zones = append(zones, backend.Zone{Domain: record.StoredName(z.Name)})
		}
	}
	return zones, err
}

// isCopy reports whether the server has the zone from another, by transfer.
func (z apiZone) isCopy() bool {
	return z.Kind == "Slave" || z.Kind == "Secondary" || z.Kind == "Consumer"
}
