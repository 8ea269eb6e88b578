// Package publisher makes one zone's backend hold what the ledger wants.
//
// It writes nothing before it has read the zone completely, writes at once when
// idle, and batches whatever queued up meanwhile. It reads again only after an
// error that leaves doubt, and at the resync interval, or sooner while someone else's
// records block a name. Each zone has its own publisher, so a slow one delays no other.
package publisher

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Outbox calls use with a zone's outbox, as one step of the ledger. It does nothing once
// the ledger no longer has the zone.
type Outbox func(use func(ledger.Outbox))

// Config is what a publisher works with.
type Config struct {
	// Zone is the zone's name in the ledger.
	Zone   string
	Outbox Outbox
	// Backend stores owners, by itself or through markers.
	Backend  backend.Backend
	Accounts *Accounts
	Brake    *Brake
	// Meter may be nil.
	Meter  *Meter
	Resync time.Duration
	// DryRun logs the changes and makes none.
	DryRun bool
	Log    *slog.Logger
	// Notify is called when Status has something new to say.
	Notify func()
	// Applied, if set, is told of the changes to records in each batch, except in a dry run. It must not block.
	Applied func(...Applied)
	// Jitter, if set, replaces rand.N in spreading retries, so that a run can be repeated.
	Jitter func(time.Duration) time.Duration
}

// Publisher publishes one zone. Its methods are safe for concurrent use.
type Publisher struct {
	Config
	traits backend.Traits
	wake   chan struct{}
	// doubt says that the backend may not hold what the ledger thinks it does.
	doubt atomic.Bool
	// resyncAsked says that an admin wants the next resync now.
	resyncAsked atomic.Bool

	mu     sync.Mutex
	status Status

	// The rest belongs to Run.
	account *account
	version backend.Version
	// resyncErr is why the last resync failed. Writes go on regardless.
	resyncErr error
	// resync and retry are when to read again, and to offer refused changes again.
	resync, retry time.Time
	// backlogs is unused unless each write is a call of its own.
	backlogs backlogs
	// tidyAt is zero unless the backend has something to tidy.
	tidyAt time.Time
	// These grow while failures, failed resyncs and refusals repeat.
	failures, resyncs, refusals backoff
	failingSince, reportedAt    time.Time
	// stales counts the batches in a row that were found stale.
	stales int
	// unsure is a batch that failed, and may have been made all the same.
	unsure []job
	// lookahead is how many wants to fetch at a time.
	lookahead int
	// sweeping says that deletions which the brake let by are still queued.
	sweeping bool
	// warnedOf are the braked deletions that were logged last, at warnedAt.
	warnedOf  *Braked
	warnedAt  time.Time
	poller    poller
	refresher refresher
	heartbeat heartbeat
	// requests counts those that the backend has made besides the first of each call.
	requests int
	// paused is what the ledger said at the last fetch.
	paused bool
}

// New returns a publisher that does nothing until Run.
func New(config Config) *Publisher {
	if config.Meter == nil {
		config.Meter = NewMeter(config.Zone)
	}
	config.Backend = metered{config.Backend, config.Meter}
	if config.DryRun {
		config.Backend = dryRun{config.Backend}
		config.Log = config.Log.With("dryRun", true)
	}
	if config.Jitter == nil {
		config.Jitter = rand.N[time.Duration]
	}
	traits := config.Backend.Traits()
	p := &Publisher{
		Config:    config,
		traits:    traits,
		wake:      make(chan struct{}, 1),
		failures:  backoff{jitter: config.Jitter, first: 100 * time.Millisecond, most: 30 * time.Second},
		resyncs:   backoff{jitter: config.Jitter, first: time.Second, most: min(config.Resync, 30*time.Second)},
		refusals:  backoff{jitter: config.Jitter, first: 10 * time.Second, most: config.Resync},
		poller:    newPoller(),
		lookahead: traits.MaxChanges,
	}
	p.doubt.Store(true)
	return p
}

// dryRun is the one place where a dry run is enforced: no change reaches the backend.
type dryRun struct{ backend.Backend }

func (d dryRun) Traits() backend.Traits {
	traits := d.Backend.Traits()
	traits.ApplyOpen = nil
	return traits
}

func (dryRun) Apply(context.Context, []record.Change) error { return nil }

// Wake says that the ledger or the brake may have something new.
func (p *Publisher) Wake() {
	select {
	case p.wake <- struct{}{}:
	default:
	}
}

// Reread says that someone else has changed the zone.
func (p *Publisher) Reread() {
	p.doubt.Store(true)
	p.Wake()
}

// ResyncNow has the whole zone read at once, even if its version is the same, and refused changes
// offered again. Unlike after Reread, writes go on if that read fails.
func (p *Publisher) ResyncNow() {
	p.resyncAsked.Store(true)
	p.Wake()
}

// Run publishes until the context ends.
func (p *Publisher) Run(ctx context.Context) {
	p.account = p.Accounts.join(p)
	defer p.account.leave(p)
	if p.traits.Pace != nil {
		p.traits.Pace.Follow(func(ctx context.Context) error {
			p.requests++
			return p.account.wait(ctx)
		})
	}
	for {
		more, err := p.step(ctx)
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			p.report(err)
			p.backOff(ctx, err)
			continue
		}
		p.report(p.resyncErr)
		p.failures.reset()
		if !more {
			p.idle(ctx)
		}
	}
}

// step reads the zone if that is due, and writes one batch.
func (p *Publisher) step(ctx context.Context) (more bool, err error) {
	if p.resyncAsked.Swap(false) {
		p.version, p.resync = "", time.Now()
		if !p.retry.IsZero() {
			p.retry = p.resync
		}
	}
	p.poll(ctx)
	p.beat(ctx)
	if p.doubt.Swap(false) {
		if err := p.read(ctx, ""); err != nil {
			p.doubt.Store(true)
			return false, err
		}
	} else if !time.Now().Before(p.resync) {
		if p.resyncErr = p.read(ctx, p.version); p.resyncErr != nil {
			p.resync = time.Now().Add(p.delayAfter(p.resyncErr, p.resyncs.next()))
		}
	}

	writes, more := p.fetch()
	if err := p.publish(ctx, writes); err != nil || more {
		return more, err
	}
	p.tidy(ctx)
	return p.refresh(ctx)
}

func (p *Publisher) read(ctx context.Context, since backend.Version) error {
	if err := p.account.wait(ctx); err != nil {
		return err
	}
	began, before := time.Now(), p.requests
	contents, err := p.Backend.Read(ctx, since)
	switch {
	case errors.Is(err, backend.ErrUnchanged):
	case err != nil:
		return fmt.Errorf("read the zone: %w", err)
	default:
		stored := record.ByName(contents.Sets)
		first := !p.Status().Read
		p.Outbox(func(outbox ledger.Outbox) {
			outbox.Observe(p.traits.Abilities, stored)
			if first {
				outbox.Reopen()
			}
		})
		p.announceFound(stored)
		p.planRefresh(contents.Sets)
		p.version = contents.Version
		undecided := p.Brake.Undecided()
		p.setStatus(func(s *Status) { s.Read, s.BrakeUndecided = true, undecided })
	}
	p.resync, p.resyncErr = time.Now().Add(p.Resync), nil
	p.resyncs.reset()
	p.poller.zoneRead(began, time.Now(), 1+p.requests-before)
	return nil
}

// fetch returns the next writes, and whether there may be work after them. It first
// adds the deletions that the brake lets by and the refusals that are due again.
func (p *Publisher) fetch() (writes []*ledger.Write, more bool) {
	now := time.Now()
	p.Outbox(func(outbox ledger.Outbox) {
		if !p.sweeping {
			p.sweeping = p.Brake.judge(outbox, p.Zone, now)
		}
		counts := outbox.Counts()
		p.planPoll(counts, now)
		refused := counts.Refused > 0
		switch {
		case refused && p.retry.IsZero():
			p.retry = now.Add(p.refusals.next())
		case refused && !now.Before(p.retry):
			p.retry = time.Time{}
			outbox.RetryRefused()
		}
		writes, p.paused = outbox.Writes(p.lookahead), outbox.Paused()
		if p.traits.Unbatched {
			p.backlogs.count(outbox, writes)
		}
		p.heartbeat.setInterval(outbox.Heartbeat())
		if !refused && len(writes) == 0 {
			p.retry = time.Time{}
			p.refusals.reset()
		}
	})
	braked, undecided := p.Brake.Braked(), p.Brake.Undecided()
	if braked != nil && braked != p.warnedOf && time.Since(p.warnedAt) >= brakeWarningInterval {
		p.warnedOf, p.warnedAt = braked, time.Now()
		p.Log.Warn("Deletions are braked", "names", len(braked.Names), "token", braked.Token)
	}
	p.setStatus(func(s *Status) { s.Braked, s.BrakeUndecided = braked, undecided })

	more = len(writes) > 0 || p.sweeping
	p.sweeping = p.sweeping && len(writes) > 0
	return writes, more
}

func (p *Publisher) idle(ctx context.Context) {
	due := p.resync
	for _, at := range []time.Time{p.retry, p.tidyAt, p.poller.due, p.nextBeat()} {
		if !at.IsZero() && at.Before(due) {
			due = at
		}
	}
	p.idleUntil(ctx, due)
}

// idleUntil returns early at a Wake.
func (p *Publisher) idleUntil(ctx context.Context, due time.Time) {
	select {
	case <-ctx.Done():
	case <-p.wake:
	case <-time.After(time.Until(due)):
	}
}

// delayAfter returns how long to wait after an error, which is at least delay. A throttle
// makes the whole account wait.
func (p *Publisher) delayAfter(err error, delay time.Duration) time.Duration {
	if throttled, ok := errors.AsType[*backend.ThrottledError](err); ok {
		delay = max(delay, min(throttled.RetryAfter, longestThrottle))
		p.account.pause(delay)
	}
	return delay
}

func (p *Publisher) backOff(ctx context.Context, err error) {
	delay := p.delayAfter(err, p.failures.next())
	// A write that keeps failing is no reason for other clusters to take this one for dead.
	if due := p.nextBeat(); !due.IsZero() {
		delay = min(delay, time.Until(due))
	}
	select {
	case <-ctx.Done():
	case <-time.After(delay):
	}
}
