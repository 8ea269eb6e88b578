package google

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/rest"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// ListZones implements backend.ZoneLister.
func (b *Backend) ListZones(ctx context.Context, _ bool) (zones []backend.Zone, _ error) {
	type zonePage struct {
		Zones []managedZone `json:"managedZones"`
		Next  string        `json:"nextPageToken"`
	}
	project := *b.client
	project.URL = project.URL[:strings.LastIndex(project.URL, "/")]
	for query := ""; ; {
		p, err := rest.Fetch[zonePage](ctx, &project, http.MethodGet, query, nil)
		if err != nil {
			return nil, rest.Interpret(err, throttled)
		}
		for _, z := range p.Zones {
			if z.holdsRecords() {
				zones = append(zones, backend.Zone{Domain: record.StoredName(z.Domain), ID: z.Name, OtherID: z.Number, Private: z.Visibility == "private"})
			}
		}
		if p.Next == "" {
			return zones, nil
		}
		query = "?pageToken=" + url.QueryEscape(p.Next)
	}
}
