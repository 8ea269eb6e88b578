package status

import (
	"context"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/internal/kube/worker"
)

const (
	// While records keep changing, eventBurst Normal Events are created at once, and then one each eventInterval.
	eventBurst, eventInterval = 100, 100 * time.Millisecond
	// busyFor is how long after a change to records more are expected.
	busyFor = 100 * time.Millisecond
	// maxWaitingEvents bounds the queue's memory. Further Events are created at once.
	maxWaitingEvents = 5000
)

// eventQueue lets changes to DNS go before the Events that tell of them. A change has up to two
// Events, which would take as much of the API server's time as the change itself. An Event that has
// waited keeps the time at which it happened. Warnings never wait.
type eventQueue struct {
	recorder Recorder
	waiting  *worker.Worker[*occurrence]
	budget   *worker.Pacer[struct{}]
	// busyUntil is never nil.
	busyUntil atomic.Pointer[time.Time]
}

func newEventQueue(recorder Recorder) *eventQueue {
	q := &eventQueue{recorder: recorder, budget: worker.NewPacer[struct{}](eventBurst * eventInterval)}
	q.busyUntil.Store(&time.Time{})
	laneOf := func(e *occurrence) worker.Lane { return worker.Lane{Group: e.object.Namespace} }
	q.waiting = worker.NewFair("events", 1, recorder.Log, laneOf, func(ctx context.Context, e *occurrence) error {
		for wait := q.wait(); wait > 0; wait = q.wait() {
			if !worker.Sleep(ctx, wait) {
				return nil
			}
		}
		q.create(ctx, e)
		return nil
	})
	return q
}

func (q *eventQueue) recordsChanged() { q.busyUntil.Store(new(time.Now().Add(busyFor))) }

func (q *eventQueue) emit(ctx context.Context, kind metav1.TypeMeta, obj client.Object, event Event) {
	switch e := newOccurrence(kind, obj, event); {
	case e.warns() || q.waiting.Len() >= maxWaitingEvents:
		q.recorder.create(ctx, e)
	case q.waiting.Len() > 0 || q.wait() > 0:
		q.waiting.Add(e)
	default:
		q.create(ctx, e)
	}
}

// wait returns how long it is until a Normal Event may be created.
func (q *eventQueue) wait() time.Duration {
	return min(q.budget.Wait(struct{}{}), time.Until(*q.busyUntil.Load()))
}

func (q *eventQueue) create(ctx context.Context, e *occurrence) {
	if time.Now().Before(*q.busyUntil.Load()) {
		q.budget.Spend(struct{}{}, eventInterval)
	}
	q.recorder.create(ctx, e)
}
