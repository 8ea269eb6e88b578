package plan

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

// Listing is what a watch needs to go on from the list of one kind.
type Listing struct {
	Kind     source.Kind
	Resource schema.GroupVersionResource
	// Namespace is empty for all.
	Namespace, ResourceVersion string
}

// Edit is what a watch has said of one object.
type Edit struct {
	Kind    source.Kind
	Item    *unstructured.Unstructured
	Deleted bool
}

// ID returns the object that was edited.
func (e Edit) ID() record.Object {
	return record.Object{Kind: e.Kind.Name, Namespace: e.Item.GetNamespace(), Name: e.Item.GetName()}
}

// Apply makes an edit to the world.
func (w *World) Apply(e Edit) error {
	switch id := e.ID(); {
	case !e.Deleted:
		return w.addListed(e.Kind, e.Item)
	case id.Kind == KindZone:
		delete(w.Zones, id.Name)
	case id.Kind == KindAccess:
		delete(w.Access, id.Namespace)
	case id.Kind == KindNetworkConfig:
		delete(w.Configs, id.Name)
	default:
		delete(w.Objects, id)
	}
	return nil
}

// HasMore reports whether a kind that was forbidden or not served when a world was listed can be listed now.
func (c Cluster) HasMore(ctx context.Context, w *World, namespace string) bool {
	for _, kind := range w.missing {
		if probe := NewWorld(); c.addKind(ctx, probe, kind, namespace) == nil && len(probe.Listings) > 0 {
			return true
		}
	}
	return false
}
