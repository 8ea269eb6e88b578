package status

import (
	"context"
	"sync"
	"time"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/kube/worker"
)

const (
	// fillTimeout bounds how long into a term DNS writes go before status writes, so
	// that a slow zone holds up nobody's status for longer.
	fillTimeout = 10 * time.Second
	// fillBacklog is how many names must wait for that to be a fill.
	fillBacklog = 200
	// A fill outlasts fillTimeout for as long as it writes fillProgress names in each fillExtension: it is then
	// the machine that sets its pace. The extension is longer than a garbage collection of the API server.
	fillProgress, fillExtension = 600, 4 * time.Second
	fillPoll                    = 50 * time.Millisecond
)

// firstFill holds back the status of objects that nobody has edited, while a term's
// first names are written. Thousands of conditions would take the CPU, and the API
// server's time, that DNS needs.
type firstFill struct {
	backlog func() int
	requeue func(record.Object)

	mu   sync.Mutex
	held []record.Object
	// ends is fillTimeout after the first object came, or later. backlogThen was the backlog when it was last set.
	ends        time.Time
	backlogThen int
	// calmAt is when there was last found to be no fill.
	calmAt time.Time
}

func newFirstFill(backlog func() int, requeue func(record.Object)) *firstFill {
	return &firstFill{backlog: backlog, requeue: requeue}
}

// holds reports whether it has taken an object, to queue it again after the fill.
func (f *firstFill) holds(ctx context.Context, object record.Object) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.held == nil {
		// The backlog costs a look at every zone, which is too much to do for each object.
		if time.Since(f.calmAt) < fillPoll {
			return false
		}
		if !f.underWay() {
			f.calmAt = time.Now()
			return false
		}
		go f.release(ctx)
	}
	f.held = append(f.held, object)
	return true
}

// underWay needs the lock.
func (f *firstFill) underWay() bool {
	now := time.Now()
	if f.ends.IsZero() {
		f.ends = now.Add(fillTimeout)
	}
	if !now.Before(f.ends) {
		return false
	}
	backlog := f.backlog()
	if f.backlogThen = max(f.backlogThen, backlog); f.backlogThen-backlog >= fillProgress && f.ends.Sub(now) < fillExtension {
		f.ends, f.backlogThen = now.Add(fillExtension), backlog
	}
	return backlog >= fillBacklog
}

func (f *firstFill) release(ctx context.Context) {
	for worker.Sleep(ctx, fillPoll) {
		if f.tryRelease() {
			return
		}
	}
}

func (f *firstFill) tryRelease() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.underWay() {
		return false
	}
	for _, object := range f.held {
		f.requeue(object)
	}
	f.held = nil
	return true
}
