// Package webhook keeps a zone with any provider that speaks ExternalDNS's webhook
// protocol.
//
// The protocol promises little. A listing holds every zone, a write is neither
// conditional nor atomic, and every failure of the provider is a bare 500. What a
// failed write means is therefore found out by looking at the zone.
package webhook

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/rest"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// maxChanges is small, since many providers make a call of their own for each set
// before they answer.
const maxChanges = 30

// Config says where a webhook is, and what the protocol cannot tell about it.
type Config struct {
	Domain record.Name
	// URL is as rest.ParseURL returns it.
	URL  string
	HTTP *http.Client
	// Types are those that the provider stores, beside A, AAAA, CNAME and TXT.
	Types  []record.Type
	SetIDs bool
	// ReadBack checks each write with a listing.
	ReadBack bool
	// PlainText sends text without its quotes, except in markers. NoText is for a provider with no TXT records.
	PlainText, NoText bool
	OwnerID           string
}

// Traits returns what a backend with this Config can do.
func (c Config) Traits() backend.Traits {
	traits := backend.Traits{
		Abilities: record.Abilities{
			Types:      append([]record.Type{record.A, record.AAAA, record.CNAME, record.TXT}, c.Types...),
			SetIDs:     c.SetIDs,
			Privileges: []record.Privilege{record.PrivilegeProperties},
		},
		MaxChanges: maxChanges,
		Account:    "webhook " + c.URL,
	}
	if c.NoText {
		traits.Types = slices.DeleteFunc(traits.Types, func(t record.Type) bool { return t == record.TXT })
	}
	if c.PlainText {
		traits.Check = checkPlain
	}
	return traits
}

// Backend is one zone behind a webhook.
type Backend struct {
	rest.Base
	config Config
	client *rest.Client

	filter filter
	stored map[record.Key]entry
	// failedBefore has the names whose last write failed.
	failedBefore map[record.Name]bool
}

// entry is one set of the zone.
type entry struct {
	set record.Set
	// endpoint is in the provider's own spelling, which it wants back in a write.
	endpoint endpoint
	// unlisted means that no listing has shown the set since we wrote it.
	unlisted bool
}

var _ backend.Backend = (*Backend)(nil)

// New does no I/O.
func New(config Config) *Backend {
	return &Backend{
		Base:         rest.NewBase(config.Traits(), config.HTTP),
		config:       config,
		client:       &rest.Client{Provider: "the webhook", URL: config.URL, HTTP: config.HTTP, MediaType: mediaType},
		stored:       map[record.Key]entry{},
		failedBefore: map[record.Name]bool{},
	}
}

// Read implements backend.Backend. It negotiates each time, since the webhook may
// have been restarted with another filter.
func (b *Backend) Read(ctx context.Context, _ backend.Version) (contents backend.Contents, _ error) {
	if err := b.negotiate(ctx); err != nil {
		return contents, err
	}
	listed, err := b.list(ctx)
	if err != nil {
		return contents, err
	}
	stored := make(map[record.Key]entry, len(listed))
	for key, e := range listed {
		stored[key] = b.stored[key].listedAs(e)
		contents.Sets = append(contents.Sets, stored[key].set)
	}
	b.stored = stored
	return contents, nil
}

// listedAs returns the entry after a listing. Many providers store another TTL or other
// properties than adjustendpoints returned. So the first listing after a write is taken as the
// provider's form of the written set. Otherwise the set would be rewritten at every resync.
func (was entry) listedAs(e endpoint) entry {
	now := entry{set: e.set(), endpoint: e}
	if was.unlisted && slices.Equal(was.set.Targets, now.set.Targets) || !was.unlisted && was.endpoint.set().Equal(now.set) {
		now.set = was.set
	}
	return now
}

// list returns the zone's part of all that the webhook has.
func (b *Backend) list(ctx context.Context) (map[record.Key]endpoint, error) {
	endpoints, err := rest.Fetch[[]endpoint](ctx, b.client, http.MethodGet, "/records", nil)
	if err != nil {
		return nil, err
	}
	listed := byKey(endpoints)
	maps.DeleteFunc(listed, func(key record.Key, _ endpoint) bool {
		return key.Type == record.SOA || !key.Name.Within(b.config.Domain)
	})
	return listed, nil
}

// providerFailed is how adjustendpoints objects to a set.
var providerFailed = rest.Rule{Statuses: []int{http.StatusInternalServerError}, Means: backend.ErrRefused}

// Normalize implements backend.Backend by asking the webhook.
func (b *Backend) Normalize(ctx context.Context, sets []record.Set) ([]record.Set, error) {
	if len(sets) == 0 {
		return nil, nil
	}
	wanted := make([]endpoint, len(sets))
	for i, set := range sets {
		if !b.filter.admits(set.Name) {
			return nil, fmt.Errorf("%w: the webhook's domain filter leaves out %s", backend.ErrRefused, set.Name)
		}
		bare := set.Bare()
		// The protocol takes a TTL of 0 for none.
		bare.ID, bare.TTL = set.ID, max(bare.TTL, 1)
		bare.Settings = record.Settings{Properties: set.Settings.Get().Properties, Marker: set.Settings.Get().Marker}.Ref()
		if set.Settings.Get().Marker {
			bare.TTL = 0 // ExternalDNS sends none, and UniFi takes none on text.
		}
		wanted[i] = b.config.endpointOf(bare)
	}
	reply, err := rest.Fetch[[]endpoint](ctx, b.client, http.MethodPost, "/adjustendpoints", wanted)
	if err != nil {
		return nil, rest.Interpret(err, rest.BadRequest, providerFailed)
	}
	adjusted := byKey(reply)
	normal := make([]record.Set, len(sets))
	for i, set := range sets {
		e, kept := adjusted[set.Key()]
		if !kept {
			return nil, fmt.Errorf("%w: the webhook does not take the %s record of %s as it is; its log may say why", backend.ErrRefused, set.Type, set.Name)
		}
		normal[i] = e.set()
		settings := normal[i].Settings.Get()
		settings.Marker = set.Settings.Get().Marker
		normal[i].Owner, normal[i].Settings = set.Owner, settings.Ref()
	}
	return normal, nil
}
