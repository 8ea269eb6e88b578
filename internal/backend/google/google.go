// Package google keeps a zone in Google Cloud DNS, public or private.
//
// A batch is one atomic change. It deletes each old set just as it was read, which
// fails if the set is no longer so, and adds each new one, which fails if there is
// one.
//
// The official SDK brings gRPC and OpenTelemetry, which three calls do not pay for.
// Credentials are left to Google's own library.
package google

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/rest"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// DefaultURL is the API of Cloud DNS.
const DefaultURL = "https://dns.googleapis.com"

const (
	// maxChanges ordinary changes stay within the default quotas of 1,000 additions
	// and 100,000 bytes. A batch that does not is refused, and split.
	maxChanges = 600
	// maxTargets is the default quota of records in a set.
	maxTargets = 100
)

// Config says where a zone is and how to get in.
type Config struct {
	Domain               record.Name
	Project, ManagedZone string
	// Key is nil for the application default credentials, such as GKE's workload identity.
	Key *Key
	// URL is as rest.ParseURL returns it.
	URL  string
	HTTP *http.Client
}

// storedTypes are the record types that this backend writes.
var storedTypes = []record.Type{
	record.A, record.AAAA, record.CAA, record.CNAME, record.DS, record.HTTPS, record.MX,
	record.NAPTR, record.NS, record.PTR, record.SRV, record.SVCB, record.TLSA, record.TXT,
}

// Traits returns what a backend with this Config can do.
func (c Config) Traits() backend.Traits {
	return backend.Traits{
		Abilities:  record.Abilities{Types: storedTypes, MaxTargets: maxTargets},
		Guarantee:  backend.AtomicSets,
		MaxChanges: maxChanges,
		Account:    "google " + c.Project,
		Pace:       &backend.Pace{},
	}
}

// Backend is one managed zone.
type Backend struct {
	rest.Base
	domain record.Name
	client *rest.Client
	stored map[record.Key]rrset
}

var _ backend.Backend = (*Backend)(nil)

// New does no I/O.
func New(config Config) *Backend {
	return &Backend{
		Base:   rest.NewBase(config.Traits(), config.HTTP),
		domain: config.Domain,
		client: &rest.Client{
			Provider:  "Cloud DNS",
			URL:       config.URL + "/dns/v1/projects/" + url.PathEscape(config.Project) + "/managedZones/" + url.PathEscape(config.ManagedZone),
			HTTP:      config.HTTP,
			Authorize: newIdentity(config.Key, config.HTTP).authorize,
			Explain:   explain,
		},
		stored: map[record.Key]rrset{},
	}
}

// Normalize implements backend.Backend. It does no I/O.
func (b *Backend) Normalize(_ context.Context, sets []record.Set) ([]record.Set, error) {
	return backend.Bare(sets), nil
}

type rrset struct {
	Name   string      `json:"name"`
	Type   record.Type `json:"type"`
	TTL    uint32      `json:"ttl"`
	Values []string    `json:"rrdatas,omitempty"`
	// RoutingPolicy stands in place of Values.
	RoutingPolicy json.RawMessage `json:"routingPolicy,omitempty"`
}

func (r rrset) set() record.Set {
	set := record.Set{Name: record.StoredName(r.Name), Type: r.Type, TTL: r.TTL}
	for _, value := range r.Values {
		set.Targets = append(set.Targets, record.StoredTarget(r.Type, value))
	}
	if set.Targets = record.SortTargets(set.Targets); !set.Live() {
		set.Targets = []record.Target{record.TextTarget("a routing policy")}
	}
	return set
}

type managedZone struct {
	Name             string    `json:"name"`
	Number           string    `json:"id"`
	Visibility       string    `json:"visibility"`
	Domain           string    `json:"dnsName"`
	Peering          *struct{} `json:"peeringConfig"`
	Forwarding       *struct{} `json:"forwardingConfig"`
	ServiceDirectory *struct{} `json:"serviceDirectoryConfig"`
	ReverseLookup    *struct{} `json:"reverseLookupConfig"`
}

// holdsRecords is false for a zone that takes its answers from elsewhere.
func (z managedZone) holdsRecords() bool {
	return cmp.Or(z.Peering, z.Forwarding, z.ServiceDirectory, z.ReverseLookup) == nil
}

type page struct {
	Sets []rrset `json:"rrsets"`
	Next string  `json:"nextPageToken"`
}

// Read implements backend.Backend.
func (b *Backend) Read(ctx context.Context, _ backend.Version) (contents backend.Contents, _ error) {
	zone, err := rest.Fetch[managedZone](ctx, b.client, http.MethodGet, "", nil)
	switch name := record.StoredName(zone.Domain); {
	case err != nil:
		return contents, rest.Interpret(err, throttled, rest.NotFound)
	case name != b.domain:
		return contents, fmt.Errorf("%w: managedZone is that of %s, not %s", backend.ErrNoZone, name, b.domain)
	case !zone.holdsRecords():
		return contents, fmt.Errorf("%w: managedZone only peers or forwards, or answers from Service Directory or for reverse look-ups; name the zone that holds the records", backend.ErrNoZone)
	}
	stored := map[record.Key]rrset{}
	for query := ""; ; {
		p, err := backend.Page(ctx, b.Traits().Pace, query == "", func() (page, error) {
			p, err := rest.Fetch[page](ctx, b.client, http.MethodGet, "/rrsets"+query, nil)
			return p, rest.Interpret(err, throttled, rest.NotFound)
		})
		if err != nil {
			return backend.Contents{}, err
		}
		for _, r := range p.Sets {
			if set := r.set(); set.Type != record.SOA && set.Type != "DNSKEY" {
				stored[set.Key()], contents.Sets = r, append(contents.Sets, set)
			}
		}
		if p.Next == "" {
			b.stored = stored
			return contents, nil
		}
		query = "?pageToken=" + url.QueryEscape(p.Next)
	}
}

// Lookup implements backend.SetReader with a listing of one name and type.
func (b *Backend) Lookup(ctx context.Context, name record.Name, typ record.Type) (record.Set, error) {
	query := url.Values{"name": {name.FQDN()}, "type": {string(typ)}}
	p, err := rest.Fetch[page](ctx, b.client, http.MethodGet, "/rrsets?"+query.Encode(), nil)
	if err != nil {
		return record.Set{}, rest.Interpret(err, throttled, rest.NotFound)
	}
	key := record.Key{Name: name, Type: typ}
	delete(b.stored, key)
	for _, r := range p.Sets {
		if set := r.set(); set.Key() == key {
			b.stored[key] = r
			return set, nil
		}
	}
	return record.Set{Name: name, Type: typ}, nil
}

type change struct {
	Deletions []rrset `json:"deletions,omitempty"`
	Additions []rrset `json:"additions,omitempty"`
}

// Apply implements backend.Backend with one change.
func (b *Backend) Apply(ctx context.Context, changes []record.Change) error {
	var request change
	touched := map[record.Key]bool{}
	for _, edit := range record.Edits(changes) {
		touched[edit.Key()] = true
		if edit.Old != nil {
			request.Deletions = append(request.Deletions, b.stored[edit.Key()])
		}
		if set := edit.New; set != nil {
			request.Additions = append(request.Additions, rrset{Name: set.Name.FQDN(), Type: set.Type, TTL: set.TTL, Values: set.Values()})
		}
	}
	for _, c := range changes {
		for _, given := range c.Given {
			// Replacing a set by itself makes the change depend on it.
			if key := given.Key(); !touched[key] {
				touched[key] = true
				request.Deletions, request.Additions = append(request.Deletions, b.stored[key]), append(request.Additions, b.stored[key])
			}
		}
	}
	reply, err := rest.Fetch[change](ctx, b.client, http.MethodPost, "/changes", request)
	if err != nil {
		return rest.Interpret(err, throttled, stale, overQuota, rest.BadRequest)
	}
	if len(reply.Additions) < len(request.Additions) {
		return errors.New("the reply of Cloud DNS does not list every set that was added")
	}
	for key := range touched {
		delete(b.stored, key)
	}
	for _, r := range reply.Additions {
		b.stored[r.set().Key()] = r
	}
	return nil
}

var (
	throttled = rest.Rule{Codes: []string{"rateLimitExceeded", "userRateLimitExceeded"}, Means: &backend.ThrottledError{}}
	overQuota = rest.Rule{Codes: []string{"quotaExceeded"}, Means: backend.ErrRefused}
	stale     = rest.Rule{
		Statuses: []int{http.StatusNotFound, http.StatusConflict, http.StatusPreconditionFailed},
		Codes:    []string{"cnameResourceRecordSetConflict"},
		Means:    backend.ErrStale,
	}
)

func explain(body []byte) (codes []string, words string) {
	var reply struct {
		Error struct {
			Message string
			Errors  []struct{ Reason string }
		}
	}
	if json.Unmarshal(body, &reply) != nil {
		return nil, ""
	}
	for _, e := range reply.Error.Errors {
		codes = append(codes, e.Reason)
	}
	return codes, reply.Error.Message
}
