// Package store keeps a zone in the cluster itself, one DNSRecord for each name.
//
// The leader writes them through a [Backend]. Every replica, the leader included,
// watches them with a [Mirror] and answers from what it has seen. What no object
// holds (the SOA, the name servers, ACME challenges) is in one more, the head.
//
// # The serial
//
// Each write to a name carries the next of one count, and each write to the head
// the next of another. The zone's serial is the highest name's plus the head's. So
// every write raises it, whichever replica makes it, and since one watch delivers
// them all in one order, replicas agree on what a serial stands for without talking
// to each other. For it not to go back, a removed name stays as a tombstone, a
// DNSRecord with no sets, until a later write carries a higher one.
//
// Only someone else can change the store without raising the serial. The zone is
// then damaged: replicas hold the serial and give no transfers, until one of them
// writes the head with a serial that is higher than any before.
package store

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver"
)

const pageSize = 500

// Config says where a zone is stored.
type Config struct {
	// Client must not read from a cache.
	Client client.Client
	// Namespace holds the DNSRecords.
	Namespace string
	// Apex says which zone it is, and which names are the name servers', and so nobody else's.
	Apex Apex
	// OwnerID is given to every set that is read: all that is stored here is ours.
	OwnerID string
}

// Backend is the [backend.Backend] of one built-in zone.
type Backend struct {
	config Config
	zone   record.ZoneKey

	// serial is the highest that was read or tried. It outlives a Read, so that a
	// DNSRecord deleted by hand does not take it back.
	serial int64
	// versions has the resource version of each DNSRecord, tombstones included.
	versions   map[record.Name]string
	tombstones map[record.Name]struct{}
}

// New returns the backend of a zone. It does no I/O.
func New(config Config) *Backend {
	return &Backend{
		config:     config,
		zone:       record.ZoneKey{Domain: config.Apex.Domain, View: config.Apex.View},
		versions:   map[record.Name]string{},
		tombstones: map[record.Name]struct{}{},
	}
}

// Traits allows one change at a time, because Kubernetes has no transactions and serials must
// be committed in order. It does not use the Client.
func (b *Backend) Traits() backend.Traits {
	return backend.Traits{
		Abilities: record.Abilities{
			Types: []record.Type{
				record.A, record.AAAA, record.CAA, record.CNAME, record.DNAME, record.DS, record.HTTPS, record.MX,
				record.NAPTR, record.NS, record.PTR, record.SRV, record.SVCB, record.TLSA, record.TXT,
			},
			Private: true,
			Check: func(set record.Set) error {
				return cmp.Or(nameserver.Check(b.zone.Domain, set), b.config.Apex.guard(set, true))
			},
			// A name server with no glue keeps the addresses that an object has given it.
			CheckNew: func(set record.Set) error { return b.config.Apex.guard(set, false) },
		},
		Owners:     true,
		Guarantee:  backend.AtomicNames,
		MaxChanges: 1,
	}
}

// Read lists the zone's DNSRecords. It gives no version: nothing cheaper than the
// list would show an edit made by hand.
func (b *Backend) Read(ctx context.Context, _ backend.Version) (backend.Contents, error) {
	var contents backend.Contents
	versions, tombstones := map[record.Name]string{}, map[record.Name]struct{}{}
	for token, more := "", true; more; more = token != "" {
		var page v1alpha1.DNSRecordList
		err := b.config.Client.List(ctx, &page, client.InNamespace(b.config.Namespace),
			client.MatchingLabels{v1alpha1.LabelZone: zoneLabel(b.zone)}, client.Limit(pageSize), client.Continue(token))
		if err != nil {
			return backend.Contents{}, fmt.Errorf("list DNSRecords: %w", readError(err))
		}
		for i := range page.Items {
			e, ok := decode(&page.Items[i])
			if !ok {
				continue
			}
			b.serial = max(b.serial, e.serial)
			versions[e.name] = page.Items[i].ResourceVersion
			if e.tombstone() {
				tombstones[e.name] = struct{}{}
			}
			for _, set := range e.sets {
				set.Owner.ID = b.config.OwnerID
				contents.Sets = append(contents.Sets, set)
			}
		}
		token = page.Continue
	}
	b.versions, b.tombstones = versions, tombstones
	return contents, nil
}

// Normalize clears the provider settings, and caps TTLs as RFC 2181 does.
func (b *Backend) Normalize(_ context.Context, sets []record.Set) ([]record.Set, error) {
	sets = slices.Clone(sets)
	for i := range sets {
		sets[i].TTL = min(sets[i].TTL, math.MaxInt32)
		sets[i].Settings = record.SettingsRef{}
	}
	return sets, nil
}

// Close does nothing: the client is the caller's.
func (b *Backend) Close() error { return nil }
