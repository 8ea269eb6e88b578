package webhook

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/rest"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// filter is the names that a provider serves. It drops writes to others without an
// error. The zero value admits all.
type filter struct {
	// A domain with a leading dot stands only for the names below it.
	Include      []string       `json:"include"`
	Exclude      []string       `json:"exclude"`
	RegexInclude *regexp.Regexp `json:"regexInclude"`
	RegexExclude *regexp.Regexp `json:"regexExclude"`
}

func (b *Backend) readFilter(ctx context.Context) (f filter, _ error) {
	reply, err := b.client.Call(ctx, http.MethodGet, "/", nil)
	if err != nil {
		return f, err
	}
	if reply.MediaType != mediaType {
		return f, fmt.Errorf("%s answers with %.80q, not %s; check that it is the webhook's API port, usually 8888", b.client.URL, reply.MediaType, mediaType)
	}
	if err := json.Unmarshal(reply.Body, &f); err != nil {
		return f, fmt.Errorf("read the webhook's domain filter: %w", err)
	}
	blank := func(domain string) bool { return strings.TrimSpace(domain) == "" }
	f.Include, f.Exclude = slices.DeleteFunc(f.Include, blank), slices.DeleteFunc(f.Exclude, blank)
	return f, nil
}

// ListZones implements backend.ZoneLister. The protocol has no zones, so these are the domains of the filter.
func (b *Backend) ListZones(ctx context.Context, _ bool) (zones []backend.Zone, _ error) {
	f, err := b.readFilter(ctx)
	for _, text := range f.Include {
		domain, _ := parseDomain(text)
		zones = append(zones, backend.Zone{Domain: domain})
	}
	return zones, err
}

// negotiate makes sure that a webhook answers, and serves some of the zone.
func (b *Backend) negotiate(ctx context.Context) error {
	f, err := b.readFilter(ctx)
	if err != nil {
		return err
	}
	if len(f.Include) > 0 && !slices.ContainsFunc(f.Include, func(text string) bool {
		domain, _ := parseDomain(text)
		return domain.Within(b.config.Domain) || b.config.Domain.Within(domain)
	}) {
		return fmt.Errorf("%w: the webhook serves only %s; add %s to its domain filter", backend.ErrNoZone, rest.OneLine(strings.Join(f.Include, ", ")), b.config.Domain)
	}
	b.filter = f
	return nil
}

func (f filter) admits(name record.Name) bool {
	covers := func(text string) bool {
		domain, onlyBelow := parseDomain(text)
		return name.Within(domain) && (!onlyBelow || name != domain)
	}
	return (len(f.Include) == 0 || slices.ContainsFunc(f.Include, covers)) && !slices.ContainsFunc(f.Exclude, covers) &&
		(f.RegexInclude == nil || f.RegexInclude.MatchString(string(name))) &&
		(f.RegexExclude == nil || f.RegexExclude.String() == "" || !f.RegexExclude.MatchString(string(name)))
}

func parseDomain(text string) (domain record.Name, onlyBelow bool) {
	text, onlyBelow = strings.CutPrefix(strings.TrimSpace(text), ".")
	return record.ProviderName(text), onlyBelow
}
