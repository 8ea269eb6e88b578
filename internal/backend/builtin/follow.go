package builtin

import (
	"context"
	"fmt"

	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/nameserver"
	"github.com/zonesmith/zonesmith/internal/record"
)

// Follow keeps the catalog's records equal to the DNSRecords for as long as the
// informers run. They must see one namespace only. The catalog is complete once
// the registration has synced.
//
// It calls lost when a zone's DNSRecords change in a way that a Backend never
// changes them: one with records is deleted, or one is edited without a new
// serial. Lost must not block.
func Follow(
	ctx context.Context, informers cache.Informers, catalog *nameserver.Catalog, lost func(domain record.Name, view string),
) (toolscache.ResourceEventHandlerRegistration, error) {
	informer, err := informers.GetInformer(ctx, &v1alpha1.DNSRecord{}, cache.BlockUntilSynced(false))
	if err != nil {
		return nil, fmt.Errorf("watch DNSRecords: %w", err)
	}
	registration, err := informer.AddEventHandler(&follower{catalog: catalog, lost: lost, serials: map[zoneID]*serials{}})
	if err != nil {
		return nil, fmt.Errorf("watch DNSRecords: %w", err)
	}
	return registration, nil
}

// follower handles an informer's events, which arrive one at a time.
type follower struct {
	catalog *nameserver.Catalog
	lost    func(domain record.Name, view string)
	serials map[zoneID]*serials
}

func (f *follower) OnAdd(object any, _ bool) { f.OnUpdate(nil, object) }

func (f *follower) OnDelete(object any) {
	if missed, ok := object.(toolscache.DeletedFinalStateUnknown); ok {
		object = missed.Obj
	}
	f.OnUpdate(object, nil)
}

func (f *follower) OnUpdate(oldObject, newObject any) {
	before, _ := oldObject.(*v1alpha1.DNSRecord)
	after, _ := newObject.(*v1alpha1.DNSRecord)
	f.change(before, after)
}

// change takes nil for a DNSRecord that is not there. Where both are entries they
// are of one name, since the object's name is its hash.
func (f *follower) change(before, after *v1alpha1.DNSRecord) {
	old, was := decode(before)
	now, is := decode(after)
	switch {
	case is:
		f.put(now)
		if was && now.serial <= old.serial && !now.equal(old) {
			f.lost(now.zone.domain, now.zone.view)
		}
	case was:
		f.put(entry{zone: old.zone, name: old.name})
		if !old.tombstone() {
			f.lost(old.zone.domain, old.zone.view)
		}
	}
}

func (f *follower) put(e entry) {
	s := f.serials[e.zone]
	if s == nil {
		s = &serials{byName: map[record.Name]int64{}}
		f.serials[e.zone] = s
	}
	s.set(e.name, e.serial)
	// A DNS serial wraps round at 32 bits (RFC 1982).
	f.catalog.Put(e.zone.domain, e.zone.view, e.name, e.sets, uint32(s.highest&(1<<32-1)))
}

// serials tracks the highest serial among a zone's DNSRecords. It is not the
// highest ever seen, which a replica that starts later could not know.
type serials struct {
	byName  map[record.Name]int64
	highest int64
}

// set takes 0 for a DNSRecord that is gone.
func (s *serials) set(name record.Name, serial int64) {
	previous := s.byName[name]
	if s.byName[name] = serial; serial == 0 {
		delete(s.byName, name)
	}
	if previous < s.highest || serial >= previous {
		s.highest = max(s.highest, serial)
		return
	}
	// The newest DNSRecord was taken away, which is never our doing.
	s.highest = 0
	for _, other := range s.byName {
		s.highest = max(s.highest, other)
	}
}
