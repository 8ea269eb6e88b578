package sourcewatch

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

const (
	// crdTimeout bounds how long a deletion holds up its kind's watch.
	crdTimeout = 5 * time.Second
	// burstInterval is how soon a deletion must follow the last look at the CRD to count as one of many.
	burstInterval = time.Second
)

// crdState is what is known of a kind's CRD when one of its objects is deleted.
type crdState uint8

const (
	crdUnknown crdState = iota
	crdPresent
	crdDeleted
)

// withdraw makes the edit for an object that is deleted, or about to be.
//
// When a CRD is deleted, the API server deletes its objects one by one, and those events
// may arrive before the CRD's own. So the CRD is looked up. If it is being deleted, all the
// objects go in one step, which the brake judges as a whole.
func (s *store) withdraw(e edit, version string) error {
	crd := s.crdStateAt(e.Object, version)
	if crd == crdDeleted {
		return s.change(func(v *source.Inventory) []source.Update { return v.List(s.row.Name, nil) })
	}
	e.Unexplained = crd != crdPresent
	return s.add(e)
}

// crdStateAt asks the API server, unless the CRD was seen after the deletion at this version.
//
// In a burst of deletions, it reads the kind's own resource version before it looks at the
// CRD, and so one look covers every deletion up to that version. The CRDs' resource version
// would not do: those of two resources cannot be compared, and may come from two etcds.
func (s *store) crdStateAt(obj source.Object, version string) crdState {
	if !s.row.Custom || reached(s.crdPresentAt, version) {
		return crdPresent
	}
	s.watcher.mu.Lock()
	_, known := s.watcher.inventory.Get(record.Object{Kind: s.row.Name, Namespace: obj.GetNamespace(), Name: obj.GetName()})
	matters, resource := known && s.watcher.subscriber != nil, s.kind.groupVersion().WithResource(s.kind.Resource)
	name := s.kind.resource()
	neverHadCRD := s.row.MayLackCRD && !s.watcher.crds.Has(name)
	s.watcher.mu.Unlock()
	if !matters {
		return crdUnknown
	}

	ctx, cancel := context.WithTimeout(context.Background(), crdTimeout)
	defer cancel()
	if time.Since(s.crdChecked) < burstInterval {
		// If this fails, the look covers only the one deletion.
		if list, err := s.watcher.metadata.Resource(resource).Namespace(obj.GetNamespace()).List(ctx, named(obj.GetName())); err == nil {
			version = list.ResourceVersion
		}
	}
	crds, err := s.watcher.metadata.Resource(crdResource).List(ctx, named(name))
	switch {
	case err != nil:
		s.watcher.config.Log.Warn("Cannot tell whether an object or its whole CRD was deleted, so the brake judges what follows",
			"resource", name, "error", err)
		return crdUnknown
	case len(crds.Items) == 0 && neverHadCRD:
	case len(crds.Items) == 0 || crds.Items[0].DeletionTimestamp != nil:
		return crdDeleted
	}
	s.crdPresentAt, s.crdChecked = version, time.Now()
	return crdPresent
}

// named selects one object. Zonesmith's account may list these kinds, but not get them.
func named(name string) metav1.ListOptions {
	return metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector(metav1.ObjectNameField, name).String()}
}
