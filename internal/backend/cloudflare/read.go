package cloudflare

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/rest"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

var errShifted = errors.New("the zone changed between two pages of its listing")

type zoneDetails struct {
	Name string
	Plan struct {
		ID string `json:"legacy_id"`
	}
}

// Read implements backend.Backend.
func (b *Backend) Read(ctx context.Context, _ backend.Version) (contents backend.Contents, _ error) {
	zone, err := call[zoneDetails](ctx, b, http.MethodGet, "", nil, rest.NotFound)
	if err != nil {
		return contents, err
	}
	if name := record.ProviderName(zone.Result.Name); name != b.config.Domain {
		return contents, fmt.Errorf("%w: zoneID is that of %s, not %s", backend.ErrNoZone, name, b.config.Domain)
	}
	if b.minTTL = minTTL; zone.Result.Plan.ID == "enterprise" {
		b.minTTL = minEnterpriseTTL
	}
	records, err := list(ctx, b, "/dns_records", pageSize, func(r dnsRecord) string { return r.ID })
	if err != nil {
		return contents, err
	}
	hostnames, err := b.listHostnames(ctx)
	if err != nil {
		return contents, err
	}
	b.stored, b.hostnames = map[record.Key][]dnsRecord{}, hostnames
	for _, r := range records {
		if key := r.key(); key.Type != record.SOA {
			b.stored[key] = append(b.stored[key], r)
		}
	}
	for _, records := range b.stored {
		set := setOf(records)
		set.Alias = b.flattened(set)
		if proxiable(set.Type) {
			settings := set.Settings.Get()
			settings.CustomHostnames, settings.RegionKey = record.NewList(hostnames.customAt(set.Name)...), hostnames.regions[set.Name]
			set.Settings = settings.Ref()
		}
		contents.Sets = append(contents.Sets, set)
	}
	return contents, nil
}

// list returns every record by its ID. Pages go by number, so an edit between two
// of them could hide a record; the counts give that away.
func list[T any](ctx context.Context, b *Backend, path string, size int, id func(T) string) (map[string]T, error) {
	records := map[string]T{}
	for page, total := 1, 0; ; page++ {
		if page == 1 { // The zone's details were the first request.
			if err := b.Traits().Pace.Wait(ctx); err != nil {
				return nil, err
			}
		}
		reply, err := backend.Page(ctx, b.Traits().Pace, page == 1, func() (envelope[[]T], error) {
			return call[[]T](ctx, b, http.MethodGet, fmt.Sprintf("%s?page=%d&per_page=%d", path, page, size), nil, rest.NotFound)
		})
		if err != nil {
			return nil, err
		}
		if page == 1 {
			total = reply.Info.Total
		}
		had := len(records)
		for _, r := range reply.Result {
			records[id(r)] = r
		}
		switch {
		case reply.Info.Total != total, len(records) != had+len(reply.Result):
			return nil, errShifted
		case len(records) == total:
			return records, nil
		case len(reply.Result) == 0:
			return nil, errShifted
		}
	}
}
