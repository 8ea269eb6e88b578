package store

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver"
)

// countingStore is an API server whose watch delivers only when it is told to, and that counts its lists.
type countingStore struct {
	client.Client
	objects map[string]*v1alpha1.DNSRecord
	version int
	lists   int
	// writeErr is returned by writes, which are made all the same.
	writeErr error
	mirror   *Mirror
}

func newCountingStore() *countingStore {
	s, ignore := &countingStore{objects: map[string]*v1alpha1.DNSRecord{}}, func(record.ZoneKey) {}
	s.mirror = NewMirror(MirrorConfig{Client: s, Catalog: nameserver.NewCatalog(), Lost: ignore, Advanced: ignore, ApexChanged: ignore, Due: ignore})
	return s
}

func (s *countingStore) store(object *v1alpha1.DNSRecord) {
	s.version++
	object.ResourceVersion = strconv.Itoa(s.version)
	s.objects[object.Name] = object
}

func (s *countingStore) Create(_ context.Context, object client.Object, _ ...client.CreateOption) error {
	s.store(object.(*v1alpha1.DNSRecord))
	return s.writeErr
}

func (s *countingStore) List(_ context.Context, list client.ObjectList, _ ...client.ListOption) error {
	s.lists++
	for _, object := range s.objects {
		switch list := list.(type) {
		case *metav1.PartialObjectMetadataList:
			list.Items = append(list.Items, metav1.PartialObjectMetadata{ObjectMeta: object.ObjectMeta})
		case *v1alpha1.DNSRecordList:
			list.Items = append(list.Items, *object)
		}
	}
	return nil
}

func (s *countingStore) deliver(t *testing.T) {
	t.Helper()
	var objects []any
	for _, object := range s.objects {
		objects = append(objects, object)
	}
	if err := (watchStore{s.mirror}).Replace(objects, ""); err != nil {
		t.Fatal(err)
	}
}

func (s *countingStore) open(cache *Cache, zone record.ZoneKey) *Backend {
	return New(Config{Client: s, Apex: Apex{Zone: nameserver.Zone{Domain: zone.Domain, View: zone.View}}, Cache: cache})
}

// expectRead checks how many sets a read finds, and how many lists have been made in all.
func (s *countingStore) expectRead(t *testing.T, when string, b *Backend, sets, lists int) {
	t.Helper()
	if contents, err := b.Read(t.Context(), ""); err != nil || len(contents.Sets) != sets || s.lists != lists {
		t.Fatalf("%s: read %d sets after %d lists, want %d after %d (error: %v)", when, len(contents.Sets), s.lists, sets, lists, err)
	}
}

func addressAt(name record.Name) []record.Set {
	return []record.Set{{Name: name, Type: record.A, TTL: 60, Targets: []record.Target{{Value: "192.0.2.1"}}}}
}

func TestOneListServesAllZones(t *testing.T) {
	s := newCountingStore()
	var zones []record.ZoneKey
	for i := range 100 {
		zone := record.ZoneKey{Domain: record.Name(fmt.Sprintf("zone-%d.example", i))}
		zones = append(zones, zone)
		s.store(entry{zone: zone, name: zone.Domain, serial: 1, sets: addressAt(zone.Domain)}.encode(""))
		s.store(head{serial: 1}.encode(zone, "", ""))
	}
	s.deliver(t)
	cache := s.mirror.NewCache()
	for _, zone := range zones {
		b := s.open(cache, zone)
		s.expectRead(t, "at the start", b, 1, 1)
		s.expectRead(t, "at a resync", b, 1, 1)
		if err := b.Close(); err != nil {
			t.Fatal(err)
		}
		s.expectRead(t, "after an edit of the zone", s.open(cache, zone), 1, 1)
	}
	s.expectRead(t, "in a new zone", s.open(cache, testZone), 0, 1)
}

func TestALaggingMirrorIsNotRead(t *testing.T) {
	s := newCountingStore()
	s.store(storedName(0, 1))
	s.deliver(t)
	s.store(storedName(1, 2))
	cache := s.mirror.NewCache()
	b := s.open(cache, testZone)
	s.expectRead(t, "when the mirror lacks the last leader's write", b, 2, 2)
	s.deliver(t)
	s.expectRead(t, "when it has caught up", b, 2, 2)

	create := func(name record.Name) error {
		return b.Apply(t.Context(), []record.Change{{Name: name, New: addressAt(name)}})
	}
	if err := create("a.example.com"); err != nil {
		t.Fatal(err)
	}
	s.expectRead(t, "when it lacks the backend's own write", b, 3, 3)

	s.deliver(t)
	s.writeErr = errors.New("the reply was lost")
	if create("b.example.com") == nil {
		t.Fatal("the write did not fail")
	}
	s.expectRead(t, "when it lacks a write that seemed to fail", b, 4, 4)

	s.store(storedName(0, 9))
	s.deliver(t)
	s.expectRead(t, "when it has an edit made by hand", b, 4, 5)
}

func TestAWriteCostsTheSameAmongMoreNames(t *testing.T) {
	allocations := func(names int) float64 {
		s := newCountingStore()
		s.store(head{serial: 1}.encode(testZone, "", ""))
		for i := range names {
			s.store(storedName(i, int64(i+1)))
		}
		s.deliver(t)
		b := s.open(s.mirror.NewCache(), testZone)
		s.expectRead(t, "at the start", b, names, 1)
		return testing.AllocsPerRun(50, func() {
			name := record.Name(fmt.Sprintf("new-%d.example.com", s.version))
			err := b.Apply(t.Context(), []record.Change{{Name: name, New: addressAt(name)}})
			if err := errors.Join(err, watchStore{s.mirror}.Update(s.objects[objectName(testZone, name)])); err != nil {
				t.Fatal(err)
			}
		})
	}
	if few, many := allocations(500), allocations(5000); many > 1.25*few {
		t.Errorf("a write takes %.0f allocations among 500 names, and %.0f among 5,000", few, many)
	}
}
