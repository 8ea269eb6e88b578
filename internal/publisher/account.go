package publisher

import (
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	// longestThrottle bounds how long a backend can tell us to wait.
	longestThrottle = 10 * time.Minute
	// pollShare is the part of an account's budget that polls may use. The rest is left to writes.
	pollShare = 0.2
	// defaultPollRate is the requests a second of polls that read zones, in an account with no budget.
	defaultPollRate = 1
)

// Accounts makes the zones of one account share its request budget. The zero
// value is ready for use.
type Accounts struct {
	mu     sync.Mutex
	byName map[string]*account
}

type account struct {
	mu      sync.Mutex
	limiter *rate.Limiter
	// limits has each member's; the lowest is in force.
	limits map[*Publisher]rate.Limit
	resume time.Time
	// nextPoll is the first time that no member has taken for a poll.
	nextPoll time.Time
}

// join returns the publisher's account. One that names none has its own.
func (as *Accounts) join(p *Publisher) *account {
	as.mu.Lock()
	defer as.mu.Unlock()
	a := as.byName[p.traits.Account]
	if a == nil {
		a = &account{limiter: rate.NewLimiter(rate.Inf, 1), limits: map[*Publisher]rate.Limit{}}
	}
	if p.traits.Account != "" {
		if as.byName == nil {
			as.byName = map[string]*account{}
		}
		as.byName[p.traits.Account] = a
	}
	if p.traits.CallsPerSecond > 0 {
		a.update(func() { a.limits[p] = rate.Limit(p.traits.CallsPerSecond) })
	}
	return a
}

func (a *account) leave(p *Publisher) { a.update(func() { delete(a.limits, p) }) }

func (a *account) update(change func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change()
	lowest := rate.Inf
	for _, limit := range a.limits {
		lowest = min(lowest, limit)
	}
	a.limiter.SetLimit(lowest)
}

// pause makes every member wait, since a throttle is meant for them all.
func (a *account) pause(d time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if until := time.Now().Add(d); until.After(a.resume) {
		a.resume = until
	}
}

// wait returns when the next call may be made.
func (a *account) wait(ctx context.Context) error {
	a.mu.Lock()
	pause := time.Until(a.resume)
	a.mu.Unlock()
	if pause > 0 {
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
	return a.limiter.Wait(ctx)
}

// pollTurn returns when a member may make a poll of so many requests. Members get their turns in
// the order of asking, at withoutBudget requests a second if the account has no budget. A member
// whose turn would come after its resync gets that time instead, and delays nobody.
func (a *account) pollTurn(requests int, withoutBudget rate.Limit, resync time.Time) time.Time {
	a.mu.Lock()
	defer a.mu.Unlock()
	turn := later(time.Now(), a.nextPoll)
	if turn.After(resync) {
		return resync
	}
	limit := withoutBudget
	if budget := a.limiter.Limit(); budget != rate.Inf {
		limit = budget * pollShare
	}
	a.nextPoll = turn.Add(time.Duration(float64(requests) / float64(limit) * float64(time.Second)))
	return turn
}
