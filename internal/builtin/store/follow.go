package store

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Follow keeps the mirror equal to the DNSRecords until the context ends.
//
// It uses a bare reflector. An informer would keep a second copy of every object,
// and would hand over a new list as single changes in no order, between which the
// zone holds what no serial stands for.
func (m *Mirror) Follow(ctx context.Context, config *rest.Config) error {
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return fmt.Errorf("watch DNSRecords: %w", err)
	}
	codecs := serializer.NewCodecFactory(m.config.Client.Scheme())
	records, err := apiutil.RESTClientForGVK(v1alpha1.GroupVersion.WithKind("DNSRecord"), false, false, config, codecs, httpClient)
	if err != nil {
		return fmt.Errorf("watch DNSRecords: %w", err)
	}
	source := toolscache.NewListWatchFromClient(records, "dnsrecords", m.config.Namespace, fields.Everything())
	toolscache.NewReflector(source, &v1alpha1.DNSRecord{}, follower{m}, 0).RunWithContext(ctx)
	return nil
}

// sighting is what one object says about the place that its object name gives it.
type sighting struct {
	zone zoneID
	// name is empty for the head.
	name record.Name
	// All three are zero for an object that is gone, and the first two for one that says nothing.
	entry   *entry
	head    *head
	version string
}

// sight fails for a stray that is in no name's place.
func sight(object *v1alpha1.DNSRecord) (_ sighting, ok bool) {
	s := sighting{zone: zoneID{record.Name(object.Spec.Domain), object.Spec.View}, version: object.ResourceVersion}
	if object.Name == s.zone.headName() {
		s.head = decodeHead(s.zone, object)
		return s, true
	}
	s.name = record.Name(object.Spec.Name)
	if e, ok := decode(object); ok {
		s.entry = &e
		return s, true
	}
	return s, s.name != "" && object.Name == s.zone.objectName(s.name)
}

// follower is a reflector's store. Its calls come one at a time.
type follower struct{ *Mirror }

func (f follower) Add(object any) error { return f.Update(object) }
func (f follower) Resync() error        { return nil }

func (f follower) Update(object any) error {
	if s, ok := sight(object.(*v1alpha1.DNSRecord)); ok {
		f.take([]sighting{s})
	}
	return nil
}

func (f follower) Delete(object any) error {
	if s, ok := sight(object.(*v1alpha1.DNSRecord)); ok {
		f.take([]sighting{{zone: s.zone, name: s.name}})
	}
	return nil
}

// Replace takes a list as one change.
func (f follower) Replace(objects []any, _ string) error {
	type place struct {
		zone zoneID
		name record.Name
	}
	sightings, listed := make([]sighting, 0, len(objects)), make(map[place]bool, len(objects))
	for _, object := range objects {
		if s, ok := sight(object.(*v1alpha1.DNSRecord)); ok {
			sightings, listed[place{s.zone, s.name}] = append(sightings, s), true
		}
	}
	f.mu.Lock()
	for zone, z := range f.images {
		if !listed[place{zone: zone}] {
			sightings = append(sightings, sighting{zone: zone})
		}
		for name := range z.entries {
			if !listed[place{zone, name}] {
				sightings = append(sightings, sighting{zone: zone, name: name})
			}
		}
	}
	f.mu.Unlock()

	f.take(sightings)
	select {
	case <-f.loaded:
	default:
		close(f.loaded)
	}
	return nil
}

// Transformer drops the bulkiest part of each object while a list is gathered.
func (f follower) Transformer() toolscache.TransformFunc {
	return func(object any) (any, error) {
		if stored, ok := object.(*v1alpha1.DNSRecord); ok {
			stored.ManagedFields = nil
		}
		return object, nil
	}
}

func (f follower) take(sightings []sighting) {
	f.mu.Lock()
	defer f.mu.Unlock()
	now, losses := time.Now(), map[zoneID]bool{}
	for _, s := range sightings {
		lost := false
		if z := f.image(s.zone); s.name == "" {
			z.putHead(s.head, s.version, now)
		} else {
			lost = z.put(s.name, s.entry)
		}
		losses[s.zone] = losses[s.zone] || lost
	}
	for zone, lost := range losses {
		if f.commit(zone, now); lost {
			f.config.Lost(zone.domain, zone.view)
		}
	}
}
