// Package store keeps a zone in the cluster itself, one DNSRecord for each name.
//
// The leader writes them through a [Backend]. Every replica, the leader included,
// watches them with a [Mirror] and answers from what it has seen. What no object
// holds (the SOA, the name servers, ACME challenges) is in one more, the head.
//
// # The serial
//
// Writes to names are counted, and so are writes to the head. The zone's serial is the sum of the
// two counts. The writes of one batch go side by side, and the API server may take them in any order.
// So they all carry the same serial, the count that the first to arrive makes, and the names' count
// is the highest serial plus one for each further name that has it:
//
//	stored serials   a:7 b:8         count 8
//	a batch of three a:7 b:8 d:9     count 9
//	                 a:9 b:8 d:9     count 10
//	                 a:9 b:8 c:9 d:9 count 11, and the next batch carries 12
//
// So every write raises the zone's serial, whichever replica makes it, and since one watch delivers
// them all in one order, replicas agree on what a serial stands for without talking
// to each other. For it not to go back, a removed name stays as a tombstone, a
// DNSRecord with no sets, until a later batch carries a higher one.
//
// Only someone else can change the store without raising the serial. The zone is
// then damaged: replicas hold the serial and give no transfers, until one of them
// writes the head with a serial that is higher than any before.
package store

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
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
	// Cache may be nil. Then every Read lists the zone.
	Cache *Cache
	// WriteLimit may be nil.
	WriteLimit *WriteLimit
	// MaxTargets is the most records in one set; 0 means no limit.
	MaxTargets int
}

// Backend is the [backend.Backend] of one built-in zone.
type Backend struct {
	config Config
	zone   record.ZoneKey

	// count is the highest count of writes that was read or tried. It outlives a Read, so that a
	// DNSRecord deleted by hand does not take it back.
	count int64
	// versions has the resource version of each DNSRecord, tombstones included.
	versions map[record.Name]string
	// tombstones has the serial of each, and lastSerial is that of the last write since the last Read.
	tombstones map[record.Name]int64
	lastSerial int64
	knowledge  knowledge
}

// knowledge says how far a Backend's versions can be relied on.
type knowledge int

const (
	unread knowledge = iota
	// current means that they include every write of the backend's own.
	current
	// doubtful means that a write has failed: it may have been made, or have met someone else's.
	doubtful
)

// New returns the backend of a zone. It does no I/O.
func New(config Config) *Backend {
	return &Backend{
		config:     config,
		zone:       record.ZoneKey{Domain: config.Apex.Domain, View: config.Apex.View},
		versions:   map[record.Name]string{},
		tombstones: map[record.Name]int64{},
	}
}

// Traits does not use the Client.
func (b *Backend) Traits() backend.Traits {
	return backend.Traits{
		Abilities:  abilities(b.config),
		Owners:     true,
		Guarantee:  backend.AtomicNames,
		Unbatched:  true,
		MaxChanges: batchSize,
		Watched:    true,
		Tidy:       b.pruneTombstones,
		ApplyOpen:  b.applyOpen,
	}
}

// Read takes the zone from the Cache if that is current, and else lists its DNSRecords. It gives
// no version, since a read from the Cache costs no request.
func (b *Backend) Read(ctx context.Context, _ backend.Version) (backend.Contents, error) {
	entries, err := b.entries(ctx)
	if err != nil {
		return backend.Contents{}, fmt.Errorf("list DNSRecords: %w", readError(err))
	}
	var contents backend.Contents
	b.versions, b.tombstones, b.lastSerial, b.knowledge = map[record.Name]string{}, map[record.Name]int64{}, 0, current
	var last lastBatch
	for _, e := range entries {
		last.add(e.serial)
		b.versions[e.name] = e.version
		if e.tombstone() {
			b.tombstones[e.name] = e.serial
		}
		for _, set := range e.sets {
			set.Owner.ID = b.config.OwnerID
			contents.Sets = append(contents.Sets, set)
		}
	}
	b.count = max(b.count, last.count())
	return contents, nil
}

func (b *Backend) entries(ctx context.Context) ([]entry, error) {
	cache := b.config.Cache
	if cache == nil || b.knowledge == doubtful {
		return b.list(ctx)
	}
	versions, known := slices.Collect(maps.Values(b.versions)), true
	if b.knowledge == unread {
		var err error
		if versions, known, err = cache.borrow(ctx, b.zone); err != nil {
			return nil, err
		}
	}
	if entries, ok := cache.mirror.entriesAt(b.zone, versions); ok && known {
		return entries, nil
	}
	return b.list(ctx)
}

func (b *Backend) list(ctx context.Context) (entries []entry, _ error) {
	for token, more := "", true; more; more = token != "" {
		var page v1alpha1.DNSRecordList
		err := b.config.Client.List(ctx, &page, client.InNamespace(b.config.Namespace),
			client.MatchingLabels{v1alpha1.LabelZone: zoneLabel(b.zone)}, client.Limit(pageSize), client.Continue(token))
		if err != nil {
			return nil, err
		}
		for i := range page.Items {
			if e, ok := decode(&page.Items[i]); ok {
				entries = append(entries, e)
			}
		}
		token = page.Continue
	}
	return entries, nil
}

// Normalize clears the provider settings, and caps TTLs as RFC 2181 does.
func (b *Backend) Normalize(_ context.Context, sets []record.Set) ([]record.Set, error) {
	sets = slices.Clone(sets)
	for i := range sets {
		sets[i].TTL = min(sets[i].TTL, math.MaxInt32)
		sets[i].Settings = record.Settings{Weights: sets[i].Settings.Get().Weights}.Ref()
	}
	return sets, nil
}

// Close leaves what the backend knows with the Cache, for the zone's next backend. The client is the caller's.
func (b *Backend) Close() error {
	if b.config.Cache != nil && b.knowledge == current {
		b.config.Cache.giveBack(b.zone, slices.Collect(maps.Values(b.versions)))
	}
	return nil
}
