package clustermarker

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// This file is a stored format. What one release writes, every later one must be able to read.

// pageSize keeps each reply of the API server small.
const pageSize = 2000

// Objects is the Store that has a DNSMarker for each name.
type Objects struct {
	// Client must not read from a cache.
	Client    client.Client
	Namespace string
	Zone      record.ZoneKey
}

// objectName is a hash because a DNS name may have "*" or "_". That of the empty name is the zone's label.
func (o Objects) objectName(name record.Name) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\x00%s\x00%s", o.Zone.Domain, o.Zone.View, name))
	return hex.EncodeToString(sum[:20])
}

// List implements Store.
func (o Objects) List(ctx context.Context) (all []Markers, _ error) {
	for next := ""; ; {
		var page v1alpha1.DNSMarkerList
		err := o.Client.List(ctx, &page, client.InNamespace(o.Namespace), client.MatchingLabels{v1alpha1.LabelZone: o.objectName("")},
			client.Limit(pageSize), client.Continue(next))
		if err != nil {
			return nil, fmt.Errorf("list the DNSMarkers, which takes their CRD and the right to: %w", err)
		}
		for _, object := range page.Items {
			if markers := decode(object); object.Name == o.objectName(markers.Name) {
				all = append(all, markers)
			}
		}
		if next = page.Continue; next == "" {
			return all, nil
		}
	}
}

// Put implements Store.
func (o Objects) Put(ctx context.Context, markers Markers) (version string, err error) {
	object := o.encode(markers)
	switch {
	case len(markers.Sets) == 0:
		err = client.IgnoreNotFound(o.Client.Delete(ctx, object, client.Preconditions{ResourceVersion: &markers.Version}))
		object.ResourceVersion = ""
	case markers.Version == "":
		err = o.Client.Create(ctx, object)
	default:
		err = o.Client.Update(ctx, object)
	}
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err) && markers.Version != "" {
		err = fmt.Errorf("%w: %w", backend.ErrStale, err)
	}
	return object.ResourceVersion, err
}

func (o Objects) encode(markers Markers) *v1alpha1.DNSMarker {
	object := &v1alpha1.DNSMarker{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: o.Namespace, Name: o.objectName(markers.Name), ResourceVersion: markers.Version,
			Labels: map[string]string{v1alpha1.LabelZone: o.objectName("")},
		},
		Spec: v1alpha1.DNSMarkerSpec{Domain: string(o.Zone.Domain), View: o.Zone.View, Name: string(markers.Name)},
	}
	for _, m := range markers.Sets {
		set := v1alpha1.MarkedSet{Type: string(m.Type), SetIdentifier: m.ID, OwnerID: m.Owner.ID, Values: m.Values, EarlierValues: m.Earlier}
		if h := m.Owner.Holder; h != (record.Object{}) {
			set.Holder = &v1alpha1.ObjectRef{Kind: string(h.Kind), Namespace: h.Namespace, Name: h.Name}
		}
		object.Spec.Sets = append(object.Spec.Sets, set)
	}
	return object
}

func decode(object v1alpha1.DNSMarker) Markers {
	markers := Markers{Name: record.Name(object.Spec.Name), Version: object.ResourceVersion}
	for _, set := range object.Spec.Sets {
		m := Marker{
			Key:   record.Key{Name: markers.Name, Type: record.Type(set.Type), ID: set.SetIdentifier},
			Owner: record.Owner{ID: set.OwnerID}, Values: set.Values, Earlier: set.EarlierValues,
		}
		if h := set.Holder; h != nil {
			m.Owner.Holder = record.Object{Kind: record.Kind(h.Kind), Namespace: h.Namespace, Name: h.Name}
		}
		markers.Sets = append(markers.Sets, m)
	}
	return markers
}
