// Package engine keeps the ledger for a running process: it adds the lock and the
// clock that the ledger does without, and tells others what each change affects.
package engine

import (
	"sync"
	"time"

	"github.com/zonesmith/zonesmith/internal/core/ledger"
)

// Clerk is safe for concurrent use. The functions given to it must not block, nor
// call it.
type Clerk struct {
	notify func(ledger.Effects)

	mu     sync.Mutex
	ledger *ledger.Ledger
	// alarm settles the ledger at due, when a hold or a reservation ends.
	alarm   *time.Timer
	due     time.Time
	stopped bool
}

// New returns the clerk of a ledger. It calls notify after each update.
func New(l *ledger.Ledger, notify func(ledger.Effects)) *Clerk {
	return &Clerk{ledger: l, notify: notify}
}

// Update makes changes to the ledger as one step, and settles it.
func (c *Clerk) Update(change func(*ledger.Ledger)) {
	c.mu.Lock()
	change(c.ledger)
	effects := c.ledger.Settle(time.Now())
	c.setAlarm(effects.Next)
	c.mu.Unlock()

	c.notify(effects)
}

// View asks questions of the settled ledger.
func (c *Clerk) View(ask func(*ledger.Ledger)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	ask(c.ledger)
}

// Stop ends the clerk's own updates.
func (c *Clerk) Stop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.setAlarm(time.Time{})
	c.stopped = true
}

func (c *Clerk) setAlarm(due time.Time) {
	if due.Equal(c.due) || c.stopped {
		return
	}
	if c.alarm != nil {
		c.alarm.Stop()
	}
	if c.due = due; !due.IsZero() {
		c.alarm = time.AfterFunc(time.Until(due), func() { c.Update(func(*ledger.Ledger) {}) })
	}
}
