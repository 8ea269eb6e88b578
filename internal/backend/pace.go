package backend

import (
	"context"
	"errors"
	"time"
)

// Pace applies the account's rate limit to each of a backend's requests. The publisher waits
// once before each Read and Apply. A call that makes further requests, such as for the pages
// of a listing, calls Wait before each of those. The zero Pace never waits.
type Pace struct {
	wait func(context.Context) error
}

// Follow sets the function that Wait calls. Call it before the first Read or Apply.
func (p *Pace) Follow(wait func(context.Context) error) { p.wait = wait }

// Wait returns when the next request may be made.
func (p *Pace) Wait(ctx context.Context) error {
	if p.wait == nil {
		return nil
	}
	return p.wait(ctx)
}

const (
	firstThrottlePause, longestThrottlePause = 100 * time.Millisecond, time.Minute
	// throttleTimeout outlasts the five minutes for which Cloudflare blocks an account.
	throttleTimeout = 6 * time.Minute
)

// Continue makes a request that is not the first of its call, and repeats it while it is throttled.
// A long listing that started again at each throttle might never end, and a write that stopped half
// way would cost a listing.
func Continue[T any](ctx context.Context, pace *Pace, request func() (T, error)) (none T, _ error) {
	deadline := time.Now().Add(throttleTimeout)
	for pause := firstThrottlePause; ; pause = min(2*pause, longestThrottlePause) {
		if err := pace.Wait(ctx); err != nil {
			return none, err
		}
		reply, err := request()
		throttled, is := errors.AsType[*ThrottledError](err)
		if !is || time.Until(deadline) < max(pause, throttled.RetryAfter) {
			return reply, err
		}
		select {
		case <-ctx.Done():
			return none, ctx.Err()
		case <-time.After(max(pause, throttled.RetryAfter)):
		}
	}
}

// Page requests one page of a listing. A throttle on the first is left to the caller of Read, who
// can make the whole account wait.
func Page[T any](ctx context.Context, pace *Pace, first bool, request func() (T, error)) (T, error) {
	if first {
		return request()
	}
	return Continue(ctx, pace, request)
}
