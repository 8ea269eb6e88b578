package sourcewatch

import (
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/kube"
)

// edit is what a watch has delivered.
type edit struct {
	source.Edit
	// managed are the object's managed fields, which the inventory does not keep.
	managed []metav1.ManagedFieldsEntry
	// stopped returns an error once the watch has been stopped.
	stopped func() error
}

// takeIn makes edits one step of the inventory and the ledger. The caller holds the lock.
func (w *Watcher) takeIn(edits []edit) {
	var current []source.Edit
	for _, e := range edits {
		if e.stopped() == nil {
			current = append(current, e.Edit)
		}
	}
	trigger := claim.Trigger{Kind: claim.ObjectsEdited}
	if len(edits) == 1 && w.subscriber != nil {
		trigger = w.triggerOf(edits[0])
	}
	w.forward(w.inventory.Apply(current...), trigger, nil)
}

// triggerOf must be called before the inventory has the edit. The managed fields are read only if the step
// leads to a write, and only after the publisher has been woken. Kubernetes records no manager of a deletion.
func (w *Watcher) triggerOf(e edit) claim.Trigger {
	if e.Removed || e.Object.GetDeletionTimestamp() != nil {
		return claim.Trigger{Kind: claim.ObjectDeleted, Edit: &claim.Edit{Object: e.ID()}}
	}
	before, existed := w.inventory.Get(e.ID())
	manager := sync.OnceValue(func() string { return kube.Editor(before.Object, e.Object, e.managed) })
	trigger := claim.Trigger{Kind: claim.ObjectEdited, Edit: &claim.Edit{Object: e.ID(), Manager: manager}}
	if !existed {
		trigger.Kind = claim.ObjectCreated
	}
	return trigger
}

// resolveManager lets go of the objects that a trigger's manager is worked out from, since the
// writes that carry the trigger may wait for long.
func resolveManager(trigger claim.Trigger) {
	if trigger.Edit != nil && trigger.Edit.Manager != nil {
		trigger.Edit.Manager()
	}
}
