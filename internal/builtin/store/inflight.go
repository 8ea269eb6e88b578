package store

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"
)

// maxInFlight is two full batches.
const maxInFlight = 2 * batchSize

// WriteLimit bounds the writes that all zones together have in flight. A thousand zones that are filled
// at once would otherwise send the API server thousands of requests, most of which time out. Batches go in the
// order in which they come, so zones take turns. The nil WriteLimit is none.
type WriteLimit struct{ inFlight *semaphore.Weighted }

// NewWriteLimit returns one for backends to share.
func NewWriteLimit() *WriteLimit { return &WriteLimit{semaphore.NewWeighted(maxInFlight)} }

// sideBySide makes the n calls of a batch at once, and returns their errors.
func (l *WriteLimit) sideBySide(ctx context.Context, n int, call func(i int) error) []error {
	errs := make([]error, n)
	if l != nil && n > 0 {
		if err := l.inFlight.Acquire(ctx, int64(n)); err != nil {
			return slices.Repeat([]error{err}, n)
		}
		defer l.inFlight.Release(int64(n))
	}
	var calls sync.WaitGroup
	for i := range n {
		calls.Go(func() { errs[i] = call(i) })
	}
	calls.Wait()
	return errs
}
