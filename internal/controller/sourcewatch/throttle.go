package sourcewatch

import (
	"sync"
	"time"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/kube/worker"
)

const (
	// A namespace's edits may take one part in timeShare of the watcher's time, after a first timeBurst.
	timeShare = 10
	timeBurst = 500 * time.Millisecond
)

// throttle keeps one namespace's edits from holding up the others'. Most take some microseconds, but
// one can bear on thousands of names, as an endpoint of a huge Service does, or the holder of a name
// that thousands wait for. A namespace that is over its share of the time has its edits gathered, and
// taken in together. That is as if its watches lagged, and costs no more than one such edit.
type throttle struct {
	// lock is held by the callers of the methods, and while takeIn runs.
	lock   sync.Locker
	takeIn func([]edit)
	budget *worker.Pacer[string]
	// waiting has the last edit of each object, by namespace.
	waiting map[string]map[record.Object]edit
}

func newThrottle(lock sync.Locker, takeIn func([]edit)) *throttle {
	return &throttle{lock: lock, takeIn: takeIn, budget: worker.NewPacer[string](timeShare * timeBurst), waiting: map[string]map[record.Object]edit{}}
}

// add has an edit taken in, now or later. Objects with no namespace are an admin's, and never wait.
func (t *throttle) add(e edit) {
	id := e.ID()
	if waiting := t.waiting[id.Namespace]; waiting != nil {
		waiting[id] = e
		return
	}
	wait := t.budget.Wait(id.Namespace)
	if wait == 0 || id.Namespace == "" {
		t.charge(id.Namespace, []edit{e})
		return
	}
	t.waiting[id.Namespace] = map[record.Object]edit{id: e}
	time.AfterFunc(wait, func() {
		t.lock.Lock()
		defer t.lock.Unlock()
		t.release(id.Namespace)
	})
}

// flush takes in all that waits. It comes before anything that must not overtake an edit, such as a list.
func (t *throttle) flush() {
	for namespace := range t.waiting {
		t.release(namespace)
	}
}

func (t *throttle) release(namespace string) {
	var edits []edit
	for _, e := range t.waiting[namespace] {
		edits = append(edits, e)
	}
	if delete(t.waiting, namespace); len(edits) > 0 {
		t.charge(namespace, edits)
	}
}

func (t *throttle) charge(namespace string, edits []edit) {
	began := time.Now()
	t.takeIn(edits)
	// One slow step, as on a machine that was frozen, makes a namespace wait for no longer than this.
	t.budget.Spend(namespace, timeShare*min(time.Since(began), timeBurst))
}
