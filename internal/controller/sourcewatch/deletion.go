package sourcewatch

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

// crdTimeout bounds how long a deletion holds up its kind's watch.
const crdTimeout = 5 * time.Second

// fate is what is known of a kind when one of its objects is deleted.
type fate uint8

const (
	fateUnknown fate = iota
	fateStays
	fateDoomed
)

// withdraw makes the edit for an object that is deleted, or about to be.
//
// When a CRD is deleted, the API server deletes its objects one by one, and those events
// may arrive before the CRD's own. So the CRD is looked up. If it is going, all the
// objects go in one step, which the brake judges as a whole.
func (s *store) withdraw(obj source.Object, version string, edit func(*source.Inventory) []source.Update) error {
	known := s.fateAt(obj, version)
	return s.change(func(v *source.Inventory) []source.Update {
		if known == fateDoomed {
			return v.List(s.kind.Name, nil)
		}
		updates := edit(v)
		for i := range updates {
			updates[i].Explained = updates[i].Explained && known == fateStays
		}
		return updates
	})
}

// fateAt asks the API server, unless its last answer is newer than the deletion.
func (s *store) fateAt(obj source.Object, version string) fate {
	if !s.kind.Custom || reached(s.stayedUntil, version) {
		return fateStays
	}
	s.watcher.mu.Lock()
	_, heeded := s.watcher.inventory.Get(record.Object{Kind: s.kind.Name, Namespace: obj.GetNamespace(), Name: obj.GetName()})
	heeded = heeded && s.watcher.subscriber != nil
	s.watcher.mu.Unlock()
	if !heeded {
		return fateUnknown
	}

	ctx, cancel := context.WithTimeout(context.Background(), crdTimeout)
	defer cancel()
	crds, err := s.watcher.metadata.Resource(crdResource).List(ctx,
		metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector(metav1.ObjectNameField, s.kind.resource()).String()})
	switch {
	case err != nil:
		s.watcher.config.Log.Warn("Cannot tell whether an object or its whole CRD was deleted, so the brake judges what follows",
			"resource", s.kind.resource(), "error", err)
		return fateUnknown
	case len(crds.Items) == 0 || crds.Items[0].DeletionTimestamp != nil:
		return fateDoomed
	}
	s.stayedUntil = crds.ResourceVersion
	return fateStays
}
