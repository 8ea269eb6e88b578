// Package marker keeps each record's owner in a TXT record beside it, for
// backends that have no place for one. The format is that of ExternalDNS's TXT
// registry, byte for byte, so either program can take over from the other.
//
//	www.example.com        A    192.0.2.1
//	_zs-a.www.example.com  TXT  "heritage=external-dns,external-dns/owner=ID,external-dns/resource=service/shop/web"
//
// Above this package there are no markers, only sets with owners.
//
// # Markers without a record
//
// Read returns such a marker of ours as a set with an owner and no targets, of type A
// if the marker's name has no type in it. Another owner's is not returned, reserves
// nothing and is never cleaned up. We replace it only when we create the very record
// that it describes: otherwise it would give our record to its owner, who would delete
// it. A marker whose name fits no record under the zone's naming is never touched.
//
// # Markers that fit two records
//
// With some namings a marker's name fits several records, its candidates:
// a-b.example.com may mark the A record of b.example.com, or a-b.example.com itself in
// the old form. If more than one candidate exists in the zone, the marker is ambiguous,
// and gives none of them an owner. When a marker that we write would be ambiguous, and
// only then, it gets a further label that names its record. ExternalDNS keeps labels
// that it does not know.
//
// # Shares
//
// A marker has room for one owner. Where clusters pool a name, each lists what it
// brings in a record of its own, and these are shown as the sets' Shares.
//
//	_zs-share.www.example.com  TXT  "heritage=zonesmith-share,owner=east,resource=service/shop/web,type=A,ttl=300,targets=192.0.2.1"
//	                           TXT  "heritage=zonesmith-share,owner=west,resource=service/shop/web,type=A,ttl=60,targets=192.0.2.2"
//
// The shares of all clusters and types at a name are one TXT set, and every write to
// a shared set replaces it, on condition that it is as it was read. So the writes to
// one name follow each other, and each has seen the last. After each of them a shared
// set has just the targets of its best-ranked shares and the lowest of all their TTLs, and its
// marker names the owner of one of them.
package marker

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// namesPerChange is what a change usually grows to: its own name, and those of
// two markers. A batch that grows beyond the backend's limit is refused, and split.
const namesPerChange = 3

// Config says how a zone's markers are named and written.
type Config struct {
	Domain record.Name
	// OwnerID is ours. A marker is written with the ID in its set's Owner.
	OwnerID string
	Naming  Naming
	// Key, if not zero, encrypts the markers that are written. Plain ones are
	// still read.
	Key Key
}

// Wrap returns a backend that stores owners, in markers that it keeps in inner.
// A record and its markers are always written in one Apply, in an order that leaves
// no record unmarked should it stop half way.
func Wrap(inner backend.Backend, config Config) backend.Backend {
	rules := newRules(inner.Traits(), config)
	return &marked{Backend: inner, rules: rules, zone: newZoneCopy(rules, nil)}
}

// Traits returns the traits that a backend has once it is wrapped.
func Traits(inner backend.Traits, config Config) backend.Traits {
	return newRules(inner, config).traits()
}

type marked struct {
	backend.Backend
	rules *rules
	// zone is what the last Read and the Applies since have left in Backend.
	zone *zoneCopy
	read bool
}

func (m *marked) Traits() backend.Traits {
	traits := m.rules.traits()
	if traits.Refresh != nil {
		traits.Refresh = m.refresh
	}
	if reader, ok := m.Backend.(backend.SetReader); ok && traits.CheckShare != nil {
		traits.Heartbeats = heartbeats{m, reader}
	}
	return traits
}

// refresh renews our sets, as they are now, together with their markers.
func (m *marked) refresh(ctx context.Context, sets []record.Set) error {
	defer m.zone.pack()
	var renewed []record.Set
	for _, set := range sets {
		if set = m.zone.stored(recordKey{set.Name, set.Type}, set.ID); set.Live() && m.zone.ownerOf(set).ID == m.rules.ownerID {
			renewed = append(renewed, set)
			for _, match := range m.zone.markersOf(set) {
				renewed = append(renewed, m.zone.stored(recordKey{match.at, record.TXT}, set.ID))
			}
		}
	}
	return m.rules.inner.Refresh(ctx, slices.CompactFunc(record.Sort(renewed), record.Set.Equal))
}

func (m *marked) Read(ctx context.Context, since backend.Version) (backend.Contents, error) {
	if !m.read {
		since = "" // The caller may know that version, but this wrapper has no copy of it.
	}
	contents, err := m.Backend.Read(ctx, since)
	if err != nil {
		return backend.Contents{}, err
	}
	m.zone, m.read = newZoneCopy(m.rules, contents.Sets), true
	defer m.zone.pack()
	return backend.Contents{Sets: m.zone.sets(), Version: contents.Version}, nil
}

func (m *marked) Normalize(ctx context.Context, sets []record.Set) ([]record.Set, error) {
	return backend.NormalizeLive(ctx, m.Backend, sets)
}

func (m *marked) Apply(ctx context.Context, changes []record.Change) error {
	defer m.zone.pack()
	for _, change := range changes {
		if !record.Equal(backend.Live(change.Old), m.zone.recordsAt(change.Name)) {
			return backend.ErrStale
		}
	}
	err := m.write(ctx, changes)
	if errors.Is(err, backend.ErrTooLarge) && len(changes) == 1 && len(changes[0].Edits()) > 1 {
		err = m.writeSetBySet(ctx, changes[0])
	}
	if errors.Is(err, backend.ErrStale) {
		return m.rereadSharedNames(ctx, changes, err)
	}
	return err
}

// writeSetBySet makes a change that is too large for one request. Each set is written together
// with its markers, so the zone is in order after every step.
func (m *marked) writeSetBySet(ctx context.Context, change record.Change) error {
	step := record.Change{Name: change.Name, New: change.Old}
	for i, edit := range change.Edits() {
		step.Old = step.New
		step.New = slices.DeleteFunc(slices.Clone(step.Old), func(s record.Set) bool { return s.Key() == edit.Key() })
		if edit.New != nil {
			step.New = record.Sort(append(step.New, *edit.New))
		}
		if err := m.write(ctx, []record.Change{step}); err != nil {
			if i > 0 {
				return backend.HalfWay(err)
			}
			return err
		}
	}
	return nil
}

func (m *marked) write(ctx context.Context, changes []record.Change) (err error) {
	tx := newTransaction(m.zone)
	defer func() {
		if err != nil {
			tx.rollback()
		}
	}()
	if err := tx.apply(changes); err != nil {
		return fmt.Errorf("%w: %w", backend.ErrRefused, err)
	}
	if written := tx.writtenMarkers(); len(written) > 0 {
		normal, err := m.Backend.Normalize(ctx, written)
		if err != nil {
			return err
		}
		for _, set := range normal {
			tx.put(set)
		}
	}
	switch expanded := tx.changes(); {
	case len(expanded) == 0:
		return nil
	case len(expanded) > m.rules.inner.MaxChanges:
		return fmt.Errorf("%w: the records and their markers are more than the backend takes at once", backend.ErrTooLarge)
	default:
		given := slices.Concat(tx.absentShareSets(changes), tx.unchangedRecords(changes))
		if m.rules.inner.Guarantee < backend.AtomicNames {
			given = backend.Live(given)
		}
		expanded[0].Given = append(expanded[0].Given, given...)
		return m.Backend.Apply(ctx, expanded)
	}
}
