// Package worker runs the work queues of the controllers.
package worker

import (
	"context"
	"log/slog"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/workqueue"
)

// Worker handles each key that is added to it, never twice at once, and again
// with back-off after an error.
type Worker[K comparable] struct {
	workqueue.TypedRateLimitingInterface[K]
	goroutines int
	handle     func(context.Context, K) error
	log        *slog.Logger
}

// New returns a worker that logs under a name.
func New[K comparable](name string, goroutines int, log *slog.Logger, handle func(context.Context, K) error) *Worker[K] {
	return NewFair(name, goroutines, log, func(K) Lane { return Lane{} }, handle)
}

// NewFair returns a worker whose keys wait in lanes. It asks for a key's lane
// each time that the key is added, while it holds a lock: laneOf must not call it.
func NewFair[K comparable](
	name string, goroutines int, log *slog.Logger, laneOf func(K) Lane, handle func(context.Context, K) error,
) *Worker[K] {
	queue := workqueue.NewTypedWithConfig(workqueue.TypedQueueConfig[K]{Queue: &fairQueue[K]{laneOf: laneOf}})
	delaying := workqueue.NewTypedDelayingQueueWithConfig(workqueue.TypedDelayingQueueConfig[K]{Queue: queue})
	backoff := workqueue.NewTypedItemExponentialFailureRateLimiter[K](20*time.Millisecond, 30*time.Second)
	return &Worker[K]{
		TypedRateLimitingInterface: workqueue.NewTypedRateLimitingQueueWithConfig(backoff,
			workqueue.TypedRateLimitingQueueConfig[K]{DelayingQueue: delaying}),
		goroutines: goroutines,
		handle:     handle,
		log:        log.With("worker", name),
	}
}

// Run handles keys until the context ends. Keys that were added earlier have waited for it.
func (w *Worker[K]) Run(ctx context.Context) {
	context.AfterFunc(ctx, w.ShutDown)
	var running sync.WaitGroup
	for range w.goroutines {
		running.Go(func() {
			for w.next(ctx) {
			}
		})
	}
	running.Wait()
}

// RunAll calls each function in a goroutine of its own, and returns when all have.
func RunAll(ctx context.Context, runs ...func(context.Context)) {
	var running sync.WaitGroup
	for _, run := range runs {
		running.Go(func() { run(ctx) })
	}
	running.Wait()
}

func (w *Worker[K]) next(ctx context.Context) bool {
	key, closed := w.Get()
	if closed || ctx.Err() != nil {
		return false
	}
	defer w.Done(key)
	switch err := w.handle(ctx, key); {
	case err == nil || ctx.Err() != nil:
		w.Forget(key)
	case apierrors.IsConflict(err), apierrors.IsAlreadyExists(err):
		// The cache was behind, which is not worth a log line.
		w.AddRateLimited(key)
	default:
		w.log.Error("A write to the cluster failed, and will be tried again", "key", key, "error", err)
		w.AddRateLimited(key)
	}
	return true
}

// Sleep waits for a duration, and reports false if the context ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
