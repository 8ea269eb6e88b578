// Package powerdns keeps a zone's records in the PowerDNS Authoritative Server,
// over its HTTP API.
//
// A write is one PATCH, which the server's SQL and LMDB backends make in one
// transaction. The API has no conditions, so a record that someone makes between a
// read and our write at the same name and type is overwritten.
package powerdns

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/pdnslimit"
	"github.com/zonesmith/zonesmith/internal/backend/rest"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

const (
	maxNames = 1500
	// maxBody is within the server's default webserver-max-bodysize of 2 MiB. Past
	// that it may drop the connection, which would leave the outcome in doubt.
	maxBody = 1 << 20
)

// Config says which server to use.
type Config struct {
	Domain record.Name
	// URL is the server's, without /api/v1.
	URL      string
	ServerID string
	APIKey   string
	// Aliases says that the server expands ALIAS records. One that does not would
	// store them all the same, and answer nothing.
	Aliases bool
	// MaxTargets is the most records in one set; 0 means no limit.
	MaxTargets        int
	RequestsPerSecond float64
	HTTP              *http.Client
}

// storedTypes are the record types that this backend writes.
var storedTypes = []record.Type{
	record.A, record.AAAA, record.CAA, record.CNAME, record.DNAME, record.DS, record.HTTPS, record.MX,
	record.NAPTR, record.NS, record.PTR, record.SRV, record.SVCB, record.TLSA, record.TXT,
}

// Traits returns what a backend with this Config can do.
func (c Config) Traits() backend.Traits {
	return backend.Traits{
		Abilities:      record.Abilities{Types: storedTypes, Aliases: c.Aliases, MaxTargets: c.MaxTargets},
		MaxChanges:     maxNames,
		Account:        "powerdns " + c.URL,
		CallsPerSecond: c.RequestsPerSecond,
	}
}

// Backend is one zone on a server.
type Backend struct {
	rest.Base
	config Config
	api    *rest.Client
	path   string
	// disabled has the values that the last Read found disabled.
	disabled map[record.Key][]record.Target
	// long has the zone's long records, of which the server can transfer only so many.
	long pdnslimit.LongRecords
	// readAt is when the last Read ended, and readSerial the zone's serial then.
	readAt     time.Time
	readSerial uint32
}

var _ backend.Backend = (*Backend)(nil)

// New does no I/O.
func New(config Config) *Backend {
	b := &Backend{
		config: config,
		path:   "/api/v1/servers/" + url.PathEscape(config.ServerID) + "/zones/" + zoneID(config.Domain),
		api: &rest.Client{
			Provider:  "PowerDNS",
			URL:       config.URL,
			HTTP:      config.HTTP,
			Authorize: func(context.Context) (http.Header, error) { return http.Header{"X-Api-Key": {config.APIKey}}, nil },
			Explain:   explain,
		},
	}
	traits := config.Traits()
	traits.Changed = b.changed
	b.Base = rest.NewBase(traits, config.HTTP)
	return b
}

// zoneID is the API's name for a zone. Of the bytes that it escapes, a domain of
// ours can have only the underscore and the slash.
func zoneID(domain record.Name) string {
	return strings.NewReplacer("_", "=5F", "/", "=2F").Replace(domain.FQDN())
}

func explain(body []byte) (codes []string, words string) {
	var answer struct{ Error string }
	_ = json.Unmarshal(body, &answer) // A body that is not JSON leaves only the status to report.
	return nil, answer.Error
}

// Read gets the zone in one call. The serial is no version: whether an edit moves
// it depends on the zone's SOA-EDIT-API.
func (b *Backend) Read(ctx context.Context, _ backend.Version) (backend.Contents, error) {
	z, err := rest.Fetch[apiZone](ctx, b.api, http.MethodGet, b.path, nil)
	switch err = rest.Interpret(err, rest.NotFound); {
	case errors.Is(err, backend.ErrNoZone):
		return backend.Contents{}, fmt.Errorf("%w; create the zone, and check url and serverID", err)
	case errors.Is(err, backend.ErrCredentials):
		return backend.Contents{}, fmt.Errorf("%w; copy the server's api-key into the Secret", err)
	case errors.Is(err, backend.ErrUnreachable):
		return backend.Contents{}, fmt.Errorf("%w; check url, and the server's webserver-allow-from", err)
	case err != nil:
		return backend.Contents{}, err
	case record.StoredName(z.Name) != b.config.Domain || z.RRSets == nil:
		return backend.Contents{}, errors.New("the reply is not the zone with its records; check url")
	case z.isCopy():
		return backend.Contents{}, fmt.Errorf("%w: it has only a copy, which the next transfer would overwrite; give the url of the primary", backend.ErrNoZone)
	}
	var contents backend.Contents
	b.readAt, b.readSerial = time.Now(), z.Serial
	b.disabled = map[record.Key][]record.Target{}
	for _, r := range z.RRSets {
		set, disabled := r.decode()
		// A set without records is only a comment.
		if set.Live() && set.Type != record.SOA {
			contents.Sets = append(contents.Sets, set)
		}
		if len(disabled) > 0 {
			b.disabled[set.Key()] = disabled
		}
	}
	b.long = pdnslimit.Measure(contents.Sets)
	return contents, nil
}

// Normalize drops settings and availability zones. A TXT set stays Unmodelled, so that its
// disabled records stay disabled when a marker beside them is edited.
func (b *Backend) Normalize(_ context.Context, sets []record.Set) ([]record.Set, error) {
	normal := make([]record.Set, len(sets))
	for i, s := range sets {
		normal[i] = s.Bare()
		normal[i].Alias = s.Alias
		normal[i].Settings = record.Settings{Unmodelled: s.Settings.Get().Unmodelled && s.Type == record.TXT}.Ref()
	}
	return normal, nil
}

// Apply sends one PATCH.
func (b *Backend) Apply(ctx context.Context, changes []record.Change) error {
	var patch apiZone
	edits := record.Edits(changes)
	long, err := b.long.After(edits)
	if err != nil {
		return fmt.Errorf("%w: %w", backend.ErrRefused, err)
	}
	// Deletions go first, so that no new set meets a CNAME that is about to become an ALIAS.
	for _, edit := range edits {
		// A CNAME and an ALIAS are one set to us, and two to the server.
		if edit.Old != nil && (edit.New == nil || edit.New.Alias != edit.Old.Alias) {
			patch.RRSets = append(patch.RRSets, deletion(*edit.Old))
		}
	}
	for _, edit := range edits {
		if edit.New != nil {
			var disabled []record.Target
			if edit.New.Settings.Get().Unmodelled {
				disabled = b.disabled[edit.Key()]
			}
			patch.RRSets = append(patch.RRSets, replacement(*edit.New, disabled...))
		}
	}
	body, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	if len(body) > maxBody {
		return fmt.Errorf("%w: the records are more than the %d MiB that are sent at once; publish fewer", backend.ErrTooLarge, maxBody>>20)
	}
	reply, err := b.api.Call(ctx, http.MethodPatch, b.path, json.RawMessage(body))
	switch {
	case err == nil && reply.Status != http.StatusNoContent:
		return fmt.Errorf("the answer to a write was %d, where PowerDNS gives 204; check url", reply.Status)
	case err == nil:
		b.long = long
	case strings.Contains(err.Error(), "Conflicts with pre-existing RRset"):
		return fmt.Errorf("%w: %w", backend.ErrStale, err)
	}
	return rest.Interpret(err, rest.NotFound, rest.BadRequest)
}
