package controller

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/claim"
	"github.com/zonesmith/zonesmith/internal/ledger"
	"github.com/zonesmith/zonesmith/internal/loop"
	"github.com/zonesmith/zonesmith/internal/record"
)

const (
	// Work under way is reported only if it lasts. Otherwise every edit would cost
	// two status writes, and every restart one for each object.
	writingGrace = 2 * time.Second
	syncingGrace = 15 * time.Second
	// repairInterval is the least time between two writes of the same condition. It
	// lets the cache catch up, and keeps a fight with another controller slow.
	repairInterval = 5 * time.Second
)

// reporter tells objects their verdicts, in a condition and in Events.
type reporter struct {
	*leader
	worker *loop.Worker[record.Object]

	mu sync.Mutex
	// told has an item for each object that asks for names. Only the goroutine that
	// handles an object touches its item.
	told map[record.Object]*told
}

// told is what an object has been told in this term.
type told struct {
	uid types.UID
	// busySince is set while its names are being read or written.
	busySince time.Time
	summary   claim.Summary
	writtenAt time.Time
	events    []event
}

func newReporter(l *leader) *reporter {
	r := &reporter{leader: l, told: map[record.Object]*told{}}
	r.worker = loop.NewWorker("conditions", 4, l.log, r.report)
	return r
}

func (r *reporter) report(ctx context.Context, object record.Object) error {
	kind := r.sources[slices.IndexFunc(r.sources, func(k watchedKind) bool { return k.kind == object.Kind })]
	obj := kind.newObject()
	key := client.ObjectKey{Namespace: object.Namespace, Name: object.Name}
	if err := r.cluster.cache.Get(ctx, key, obj, client.UnsafeDisableDeepCopy); err != nil {
		r.forget(object)
		return client.IgnoreNotFound(err)
	}
	var report claim.Report
	r.clerk.View(func(book *ledger.Ledger) { report = book.Report(object) })

	if len(report.Verdicts) == 0 {
		r.forget(object)
		if !hasOurStatus(obj) {
			return nil
		}
		return r.apply(ctx, kind, obj)
	}

	t := r.recall(object, obj.GetUID())
	if wait := t.patience(report); wait > 0 {
		r.worker.AddAfter(object, wait)
		return nil
	}
	summary := report.Summary()
	live := meta.FindStatusCondition(kind.conditions(obj), r.ConditionType)
	want := readyCondition(r.ConditionType, summary, obj.GetGeneration(), live)
	if wait := repairInterval - time.Since(t.writtenAt); live != nil && *live == want && hasOurStatus(obj) {
		if t.events == nil {
			// It heard all this from an earlier leader.
			t.events = eventsOf(report)
		}
	} else if summary == t.summary && wait > 0 {
		r.worker.AddAfter(object, wait)
	} else {
		if err := r.apply(ctx, kind, obj, applyCondition(want)); err != nil {
			return err
		}
		t.summary, t.writtenAt = summary, time.Now()
	}

	events := eventsOf(report)
	for _, e := range events {
		if !slices.Contains(t.events, e) {
			r.emit(ctx, kind, obj, e)
		}
	}
	t.events = events
	return nil
}

// patience returns how much longer to wait for work under way before saying so.
func (t *told) patience(report claim.Report) time.Duration {
	grace := writingGrace
	switch {
	case report.Awaits(v1alpha1.CauseSyncing):
		grace = syncingGrace
	case !report.Awaits(v1alpha1.CauseWriting):
		t.busySince = time.Time{}
		return 0
	}
	if t.busySince.IsZero() {
		t.busySince = time.Now()
	}
	return grace - time.Since(t.busySince)
}

// apply makes these the object's only conditions that are ours. Those of other
// field managers stay.
func (r *reporter) apply(ctx context.Context, kind watchedKind, obj client.Object, conditions ...*metav1ac.ConditionApplyConfiguration) error {
	err := r.cluster.client.Status().Apply(ctx, kind.status(obj, conditions...), client.ForceOwnership)
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("write the condition: %w", err)
	}
	return nil
}

func (r *reporter) recall(object record.Object, uid types.UID) *told {
	r.mu.Lock()
	defer r.mu.Unlock()
	if t := r.told[object]; t == nil || t.uid != uid {
		r.told[object] = &told{uid: uid}
	}
	return r.told[object]
}

func (r *reporter) forget(object record.Object) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.told, object)
}

// readyCondition returns the condition for a summary. Its transition time is the
// live one's, unless the status differs.
func readyCondition(conditionType string, s claim.Summary, generation int64, live *metav1.Condition) metav1.Condition {
	c := metav1.Condition{
		Type:               conditionType,
		Status:             metav1.ConditionFalse,
		Reason:             s.Reason,
		Message:            s.Message,
		ObservedGeneration: generation,
		LastTransitionTime: metav1.Now(),
	}
	if s.Ready {
		c.Status = metav1.ConditionTrue
	}
	if live != nil && live.Status == c.Status {
		c.LastTransitionTime = live.LastTransitionTime
	}
	return c
}

func applyCondition(c metav1.Condition) *metav1ac.ConditionApplyConfiguration {
	return metav1ac.Condition().WithType(c.Type).WithStatus(c.Status).WithReason(c.Reason).WithMessage(c.Message).
		WithObservedGeneration(c.ObservedGeneration).WithLastTransitionTime(c.LastTransitionTime)
}
