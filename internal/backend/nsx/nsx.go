// Package nsx keeps a zone's records in a project DNS zone of VMware NSX 9.2 or
// later, through the Policy API. Each set is one NSX record, with its owner in
// the record's tags.
//
// A record that is changed keeps its ID and other people's tags. So those that
// nsx-operator wrote can be adopted just by reading their tags as ours.
package nsx

import (
	"context"
	"fmt"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// callsPerSecond keeps within NSX's default of 100 requests a second for one user.
const callsPerSecond = 80

// Config describes one zone.
type Config struct {
	Connection
	Zone   ZonePath
	Domain record.Name
	// AdoptCluster, if set, gives nsx-operator's records for that cluster the OwnerID.
	AdoptCluster string
	OwnerID      string
	// BesideOperator says that nsx-operator still writes the records of AdoptCluster.
	BesideOperator bool
}

// Backend is one zone in NSX.
type Backend struct {
	config Config
	client *client
	// known has the zone's records as they were last seen or written. It says
	// which IDs a name has; their revisions are fetched before each write.
	known map[record.Name][]dnsRecord
}

// New returns a backend. It does no I/O.
func New(config Config) *Backend {
	return &Backend{config: config, client: newClient(config.Connection), known: map[record.Name][]dnsRecord{}}
}

// Traits returns what the backend of a zone can do. It gives no Guarantee: no record is
// overwritten unseen, but NSX cannot make a write depend on a name having no other record.
func Traits(domain record.Name) backend.Traits {
	return backend.Traits{
		Abilities:      record.Abilities{Types: storedTypes, Check: check, CheckNew: checkNew(domain)},
		Owners:         true,
		MaxChanges:     maxLeaves,
		CallsPerSecond: callsPerSecond,
	}
}

// Traits implements backend.Backend.
func (b *Backend) Traits() backend.Traits {
	traits := Traits(b.config.Domain)
	traits.Account, traits.Pace = "nsx "+b.config.Managers[0]+" "+b.config.Username, &b.client.pace
	return traits
}

// Read checks the zone's domain and lists its records. NSX has no version for them.
func (b *Backend) Read(ctx context.Context, _ backend.Version) (backend.Contents, error) {
	b.client.alreadyWaited = true
	switch domain, err := b.client.domain(ctx, b.config.Zone); {
	case err != nil:
		return backend.Contents{}, err
	case domain != b.config.Domain:
		return backend.Contents{}, fmt.Errorf("%w: %s is the zone of %s, not of %s", backend.ErrNoZone, b.config.Zone, domain, b.config.Domain)
	}
	if err := b.list(ctx); err != nil {
		return backend.Contents{}, err
	}
	var contents backend.Contents
	for name, records := range b.known {
		contents.Sets = append(contents.Sets, b.config.setsOf(name, records)...)
	}
	return contents, nil
}

func (b *Backend) list(ctx context.Context) error {
	records, err := b.client.records(ctx, b.config.Zone)
	if err != nil {
		return fmt.Errorf("list the records: %w", err)
	}
	b.known = make(map[record.Name][]dnsRecord, len(records))
	for _, r := range records {
		b.remember(r)
	}
	return nil
}

func (b *Backend) remember(r dnsRecord) {
	if r.ZonePath == b.config.Zone.String() && !r.Deleted {
		name := b.config.nameOf(r)
		b.known[name] = append(b.known[name], r)
	}
}

// Normalize brings TTLs within NSX's range, and drops all but values and owners.
func (b *Backend) Normalize(_ context.Context, sets []record.Set) ([]record.Set, error) {
	normal := make([]record.Set, len(sets))
	for i, s := range sets {
		normal[i] = s.Bare()
		normal[i].TTL = min(max(s.TTL, minTTL), maxTTL)
	}
	return normal, nil
}

// Close logs out, and releases connections.
func (b *Backend) Close() error {
	b.client.close()
	return nil
}
