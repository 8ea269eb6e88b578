package status

import (
	"context"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/history"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/kube/worker"
	"github.com/zonesmith/zonesmith/internal/publisher"
)

// historyCost is what an Event about changed records costs in a budget of its own, besides the
// object's. Such Events thus use at most half of the object's budget, and never hold up its condition.
const historyCost = 2 * WriteCost

// untold has the changes to records that their holders have yet to get Events for. It is empty at rest.
type untold struct {
	budget *worker.Pacer[record.Object]

	mu       sync.Mutex
	byHolder map[record.Object]*history.Changes
}

// RecordsChanged has the holders told of a batch of changes that the backend has accepted. A holder
// learns of all its changes in the batch at once, so that like ones share an Event. It does not block.
func (r *Reporter) RecordsChanged(batch ...publisher.Applied) {
	r.events.recordsChanged()
	for _, holder := range r.untold.add(batch) {
		r.objects.Add(holder)
	}
}

// add returns the holders that had no untold changes before.
func (u *untold) add(batch []publisher.Applied) (holders []record.Object) {
	u.mu.Lock()
	defer u.mu.Unlock()
	for _, a := range batch {
		// A name's first records have an Event already, with the reason Published.
		if a.Holder == (record.Object{}) || a.First && a.Trigger.Kind != claim.Drift {
			continue
		}
		if u.byHolder == nil {
			u.byHolder = map[record.Object]*history.Changes{}
		}
		if u.byHolder[a.Holder] == nil {
			u.byHolder[a.Holder], holders = &history.Changes{}, append(holders, a.Holder)
		}
		u.byHolder[a.Holder].Add(history.Change{Zone: a.Zone, Name: a.Name, Old: a.Old, New: a.New, Trigger: a.Trigger})
	}
	return holders
}

// take returns nil if the holder has no untold changes, or must wait that long to be told.
func (u *untold) take(holder record.Object) (_ *history.Changes, wait time.Duration) {
	u.mu.Lock()
	defer u.mu.Unlock()
	changes := u.byHolder[holder]
	if changes == nil {
		return nil, 0
	}
	if wait := u.budget.Wait(holder); wait > 0 {
		return nil, wait
	}
	if delete(u.byHolder, holder); len(u.byHolder) == 0 {
		u.byHolder = nil // A map that has been large keeps its memory.
	}
	return changes, 0
}

// tellHistory creates the Events for a holder's untold changes. Obj is nil if the holder is gone.
func (r *Reporter) tellHistory(ctx context.Context, holder record.Object, obj client.Object) {
	changes, wait := r.untold.take(holder)
	if wait > 0 {
		r.objects.AddAfter(holder, wait)
	}
	if changes == nil {
		return
	}
	if obj == nil {
		obj = &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Namespace: holder.Namespace, Name: holder.Name}}
	}
	kind := metav1.TypeMeta{APIVersion: r.APIVersion(holder.Kind), Kind: holder.Kind.Unqualified()}
	for _, entry := range changes.Entries(holder) {
		r.untold.budget.Spend(holder, historyCost)
		r.writes.Spend(holder, WriteCost)
		r.events.emit(ctx, kind, obj, Event{v1alpha1.Cause(entry.Reason), entry.Message})
	}
}
