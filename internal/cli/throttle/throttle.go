// Package throttle keeps a command that writes to a backend within the backend's rate limit. In the
// controller that is the publisher's job.
package throttle

import (
	"context"
	"errors"
	"time"

	"golang.org/x/time/rate"

	"github.com/zonesmith/zonesmith/internal/backend"
)

const (
	// maxRetries is how often one batch is sent again after the backend has throttled it.
	maxRetries                  = 8
	shortestPause, longestPause = time.Second, time.Minute
)

// NewLimiter returns the limiter to wait for before each call. A backend whose calls take several
// requests waits for it too.
func NewLimiter(traits backend.Traits) *rate.Limiter {
	limiter := rate.NewLimiter(rate.Inf, 1)
	if traits.CallsPerSecond > 0 {
		limiter.SetLimit(rate.Limit(traits.CallsPerSecond))
	}
	if traits.Pace != nil {
		traits.Pace.Follow(limiter.Wait)
	}
	return limiter
}

// Backoff counts the retries of one batch. The zero value is ready for use.
type Backoff struct{ retries int }

// Wait takes the error of a failed call, and returns nil once the call may be made again. It returns
// the error itself if that is no throttle, or if the retries are used up.
func (b *Backoff) Wait(ctx context.Context, failure error) error {
	throttled, ok := errors.AsType[*backend.ThrottledError](failure)
	if !ok || b.retries == maxRetries {
		return failure
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(min(max(throttled.RetryAfter, shortestPause<<b.retries), longestPause)):
		b.retries++
		return nil
	}
}
