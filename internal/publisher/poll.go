package publisher

import (
	"context"
	"time"

	"golang.org/x/time/rate"

	"github.com/zonesmith/zonesmith/internal/core/ledger"
)

const (
	// checkInterval is the pause between polls where the backend has a cheap check for changes.
	checkInterval = 3 * time.Second
	// Elsewhere a poll reads the zone, and the pauses double from the first to the longest.
	firstReadPause, longestReadPause = 8 * time.Second, time.Minute
	// A newly blocked name has those pauses begin afresh: restartBurst times in a row, and then once
	// in restartInterval. So a namespace cannot keep them short by asking for name after name.
	restartBurst, restartInterval = 2, 10 * time.Minute
	// readRatio is the least pause before an early read, as a multiple of what the last one
	// took. Nothing is written during a read, so this bounds how much polls can delay writes.
	readRatio = 10
)

// poller plans the polls of a zone in which a name is blocked by someone else's records, since no
// provider tells us when those go. A poll is for the whole zone, and costs the same however many
// names are blocked.
type poller struct {
	// due is when to poll next, or zero. hasTurn says that the account has set that time aside.
	due     time.Time
	hasTurn bool
	// readDue says that a poll has brought the resync forward, and that this has yet to succeed.
	readDue bool

	pause    time.Duration
	restarts *rate.Limiter
	// blockings is the last ZoneCounts.Blockings.
	blockings int

	// earliestRead and readRequests follow from the last read: how long it took, and in how many requests.
	earliestRead time.Time
	readRequests int
}

func newPoller() poller {
	return poller{pause: firstReadPause, restarts: rate.NewLimiter(rate.Every(restartInterval), restartBurst)}
}

// zoneRead notes a successful read, whatever it was made for.
func (o *poller) zoneRead(began, now time.Time, requests int) {
	o.due, o.hasTurn, o.readDue = time.Time{}, false, false
	o.earliestRead, o.readRequests = now.Add(readRatio*now.Sub(began)), requests
}

// planPoll chooses the time of the next poll, if one is needed.
func (p *Publisher) planPoll(counts ledger.ZoneCounts, now time.Time) {
	o := &p.poller
	// A failed resync is tried again by itself.
	if counts.Blocked == 0 || p.traits.Watched || o.readDue || p.resyncErr != nil {
		o.due, o.hasTurn = time.Time{}, false
		return
	}
	if p.traits.Changed != nil {
		if o.due.IsZero() {
			o.due = now.Add(checkInterval)
		}
		return
	}
	restart := counts.Blockings != o.blockings && o.pause > firstReadPause && o.restarts.AllowN(now, 1)
	if o.blockings = counts.Blockings; restart {
		o.pause = firstReadPause
	}
	if due := later(now.Add(o.pause), o.earliestRead); o.due.IsZero() || !o.hasTurn && due.Before(o.due) {
		o.due = due
	}
}

// poll brings the resync forward if a poll is due, unless a check shows that the zone is unchanged.
func (p *Publisher) poll(ctx context.Context) {
	o, now := &p.poller, time.Now()
	if o.due.IsZero() || now.Before(o.due) {
		return
	}
	if !o.hasTurn {
		if o.due, o.hasTurn = p.takePollTurn(), true; time.Until(o.due) > 0 {
			return
		}
	}
	o.due, o.hasTurn = time.Time{}, false
	if p.traits.Changed != nil && !p.mayHaveChanged(ctx) {
		return
	}
	o.readDue, o.pause = true, min(2*o.pause, longestReadPause)
	if due := later(now, o.earliestRead); due.Before(p.resync) {
		p.resync = due
	}
}

func (p *Publisher) takePollTurn() time.Time {
	if p.traits.Changed != nil {
		return p.account.pollTurn(1, rate.Inf, p.resync)
	}
	return p.account.pollTurn(p.poller.readRequests, defaultPollRate, p.resync)
}

// mayHaveChanged is true after a failed check too: the read that follows tries every server, and
// reports the failure if it lasts.
func (p *Publisher) mayHaveChanged(ctx context.Context) bool {
	if p.account.wait(ctx) != nil {
		return false
	}
	began := time.Now()
	changed, err := p.traits.Changed(ctx)
	p.Meter.called(ctx, operationCheck, began, err)
	p.delayAfter(err, checkInterval)
	return changed || err != nil
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
