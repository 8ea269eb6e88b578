package sourcewatch

import (
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/kube"
)

// noteEdit makes a watched edit the trigger of the ledger's next step. The caller holds the lock, and
// has yet to give the inventory the object.
//
// The inventory keeps no managed fields. They are read only if the step leads to a write, and only
// after the publisher has been woken.
func (w *Watcher) noteEdit(kind record.Kind, obj source.Object, managed []metav1.ManagedFieldsEntry) {
	if obj.GetDeletionTimestamp() != nil {
		w.noteDeletion(kind, obj)
		return
	}
	if w.subscriber == nil {
		return
	}
	id := record.Object{Kind: kind, Namespace: obj.GetNamespace(), Name: obj.GetName()}
	before, existed := w.inventory.Get(id)
	manager := sync.OnceValue(func() string { return kube.Editor(before.Object, obj, managed) })
	if w.trigger = (claim.Trigger{Kind: claim.ObjectEdited, Edit: &claim.Edit{Object: id, Manager: manager}}); !existed {
		w.trigger.Kind = claim.ObjectCreated
	}
}

// noteDeletion is noteEdit for a deletion, of which Kubernetes records no manager.
func (w *Watcher) noteDeletion(kind record.Kind, obj source.Object) {
	id := record.Object{Kind: kind, Namespace: obj.GetNamespace(), Name: obj.GetName()}
	w.trigger = claim.Trigger{Kind: claim.ObjectDeleted, Edit: &claim.Edit{Object: id}}
}

// resolveManager lets go of the objects that a trigger's manager is worked out from, since the
// writes that carry the trigger may wait for long.
func resolveManager(trigger claim.Trigger) {
	if trigger.Edit != nil && trigger.Edit.Manager != nil {
		trigger.Edit.Manager()
	}
}

// APIVersion returns the one that the cluster serves a kind in, or "" if the kind is not watched.
func (w *Watcher) APIVersion(kind record.Kind) string {
	w.mu.Lock()
	defer w.mu.Unlock()
	if k := w.kinds[kind]; k != nil && k.watched != "" {
		return k.groupVersion().String()
	}
	return ""
}
