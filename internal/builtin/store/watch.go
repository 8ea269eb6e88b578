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

// Watch keeps the mirror equal to the DNSRecords until the context ends.
//
// It uses a bare reflector. An informer would keep a second copy of every object,
// and would hand over a new list as single changes in no order, between which the
// zone holds what no serial stands for.
func (m *Mirror) Watch(ctx context.Context, config *rest.Config) error {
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
	toolscache.NewReflector(source, &v1alpha1.DNSRecord{}, watchStore{m}, 0).RunWithContext(ctx)
	return nil
}

// observation is what one DNSRecord says about the name, or the head, that its object name stands for.
type observation struct {
	zone record.ZoneKey
	// name is empty for the head.
	name record.Name
	// All three are zero for an object that is gone, and the first two for one that says nothing.
	entry   *entry
	head    *head
	version string
}

// observe fails for a stray whose object name stands for no name.
func observe(object *v1alpha1.DNSRecord) (_ observation, ok bool) {
	s := observation{zone: record.ZoneKey{Domain: record.Name(object.Spec.Domain), View: object.Spec.View}, version: object.ResourceVersion}
	if object.Name == headName(s.zone) {
		s.head = decodeHead(s.zone, object)
		return s, true
	}
	s.name = record.Name(object.Spec.Name)
	if e, ok := decode(object); ok {
		s.entry = &e
		return s, true
	}
	return s, s.name != "" && object.Name == objectName(s.zone, s.name)
}

// watchStore is a reflector's store. Its calls come one at a time.
type watchStore struct{ *Mirror }

func (w watchStore) Add(object any) error { return w.Update(object) }
func (w watchStore) Resync() error        { return nil }

func (w watchStore) Update(object any) error {
	if s, ok := observe(object.(*v1alpha1.DNSRecord)); ok {
		w.apply([]observation{s})
	}
	return nil
}

func (w watchStore) Delete(object any) error {
	if s, ok := observe(object.(*v1alpha1.DNSRecord)); ok {
		w.apply([]observation{{zone: s.zone, name: s.name}})
	}
	return nil
}

// Replace takes a list as one change.
func (w watchStore) Replace(objects []any, _ string) error {
	type nameKey struct {
		zone record.ZoneKey
		name record.Name
	}
	observations, listed := make([]observation, 0, len(objects)), make(map[nameKey]bool, len(objects))
	for _, object := range objects {
		if s, ok := observe(object.(*v1alpha1.DNSRecord)); ok {
			observations, listed[nameKey{s.zone, s.name}] = append(observations, s), true
		}
	}
	w.mu.Lock()
	for zone, z := range w.images {
		if !listed[nameKey{zone: zone}] {
			observations = append(observations, observation{zone: zone})
		}
		for name := range z.entries {
			if !listed[nameKey{zone, name}] {
				observations = append(observations, observation{zone: zone, name: name})
			}
		}
	}
	w.mu.Unlock()

	w.apply(observations)
	select {
	case <-w.loaded:
	default:
		close(w.loaded)
	}
	return nil
}

// Transformer drops the bulkiest part of each object while a list is gathered.
func (w watchStore) Transformer() toolscache.TransformFunc {
	return func(object any) (any, error) {
		if stored, ok := object.(*v1alpha1.DNSRecord); ok {
			stored.ManagedFields = nil
		}
		return object, nil
	}
}

func (w watchStore) apply(observations []observation) {
	w.mu.Lock()
	defer w.mu.Unlock()
	now, losses := time.Now(), map[record.ZoneKey]bool{}
	for _, s := range observations {
		lost := false
		if z := w.image(s.zone); s.name == "" {
			z.putHead(s.head, s.version, now)
		} else {
			lost = z.put(s.name, s.entry)
		}
		losses[s.zone] = losses[s.zone] || lost
	}
	for zone, lost := range losses {
		if w.commit(zone, now); lost {
			w.config.Lost(zone)
		}
	}
}
