package status

import (
	"context"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

// eventLog is an API server that keeps the Events.
type eventLog struct {
	client.Client
	mu     sync.Mutex
	events []*corev1.Event
}

func (l *eventLog) Create(_ context.Context, obj client.Object, _ ...client.CreateOption) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.events = append(l.events, obj.(*corev1.Event))
	return nil
}

func (l *eventLog) in(namespace string) []*corev1.Event {
	synctest.Wait()
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(l.events), func(e *corev1.Event) bool { return e.Namespace != namespace })
}

func TestNormalEventsWaitWhileRecordsKeepChanging(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		api := &eventLog{}
		q := newEventQueue(recorderOf(t, api))
		go q.waiting.Run(t.Context())
		emit := func(namespace string, cause v1alpha1.Cause) {
			q.recordsChanged()
			q.emit(t.Context(), metav1.TypeMeta{}, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: namespace}}, Event{Cause: cause})
		}
		// The clock is synctest's.
		churn := func(changes int) {
			for range changes {
				emit("busy", v1alpha1.CausePublished)
				time.Sleep(10 * time.Millisecond)
			}
		}

		churn(1000)
		if got := len(api.in("busy")); got < 195 || got > 205 {
			t.Errorf("%d Events in ten seconds, want 100 at once and then ten a second", got)
		}
		if emit("refused", v1alpha1.CauseNameTaken); len(api.in("refused")) != 1 {
			t.Error("a warning has waited")
		}
		emit("calm", v1alpha1.CausePublished)
		if churn(40); len(api.in("calm")) != 1 {
			t.Error("a namespace has waited for the whole backlog of another")
		}
		if churn(9000); q.waiting.Len() > maxWaitingEvents {
			t.Errorf("%d Events wait", q.waiting.Len())
		}

		ended := time.Now()
		time.Sleep(busyFor)
		all := api.in("busy")
		if len(all) != 10_040 || slices.ContainsFunc(all, func(e *corev1.Event) bool { return e.FirstTimestamp.After(ended) }) {
			t.Errorf("%d Events once the changes have ended, want all 10,040, each with the time of its change", len(all))
		}
	})
}
