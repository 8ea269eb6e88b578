// Package engine is the one place that sets a ledger up from Kubernetes objects. The
// leader, the commands and the simulation all use it, so they cannot come to differ.
//
// It adds what the pure ledger does without: a lock, a clock, and for each zone a brake.
// Each caller gets only its side of the ledger: a [Tx] for inputs, a [ledger.Outbox] for
// a publisher, and a [ledger.Reader] for questions.
package engine

import (
	"sync"
	"time"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/nsxgrant"
	"github.com/zonesmith/zonesmith/internal/publisher"
)

// With PostponeNames, the ledger postpones a Service's new derived names after bindingsPerStep bindings, and
// the engine goes on with them after stepPause. That is still faster than a backend stores the names.
const (
	bindingsPerStep = 500
	stepPause       = 50 * time.Millisecond
)

// Config is what an engine is made of.
type Config struct {
	// AddressHold is how long an object whose address vanishes keeps its last one.
	AddressHold time.Duration
	// NSXGrants makes namespaces follow the grants of nsx-operator.
	NSXGrants bool
	// PostponeNames spreads the thousands of names of one Service over several steps, so that other tenants
	// do not wait for them all. Without it, all of an Update's names have their verdicts when it returns.
	PostponeNames bool
	// Notify, if set, is told what each step affects. It is called without the lock.
	Notify func(ledger.Effects)
}

// Engine is safe for concurrent use. The functions that its methods take run under its
// lock, so they must not block, nor call the engine.
type Engine struct {
	config Config

	mu     sync.RWMutex
	ledger *ledger.Ledger
	zones  map[string]activeZone
	grants *nsxgrant.Table
	// timer settles the ledger at due, when an address hold or a reservation ends.
	timer   *time.Timer
	due     time.Time
	stopped bool
	// resumeTimer is set while a step for postponed names is scheduled.
	resumeTimer *time.Timer
}

// New returns an engine with an empty ledger.
func New(config Config) *Engine {
	e := &Engine{config: config, ledger: ledger.New(config.AddressHold), zones: map[string]activeZone{}, grants: nsxgrant.NewTable()}
	if config.PostponeNames {
		e.ledger.LimitNewBindings(bindingsPerStep)
	}
	return e
}

// Update gives the ledger inputs as one step, and settles it. Notify has had the effects that it returns.
func (e *Engine) Update(change func(Tx)) ledger.Effects {
	effects := e.step(change)
	if e.config.Notify != nil {
		e.config.Notify(effects)
	}
	return effects
}

func (e *Engine) step(change func(Tx)) ledger.Effects {
	e.mu.Lock()
	defer e.mu.Unlock()
	change(Tx{e})
	effects := e.ledger.Settle(time.Now())
	e.setTimer(effects.Next)
	if effects.Postponed && e.resumeTimer == nil && !e.stopped {
		e.resumeTimer = time.AfterFunc(stepPause, e.resume)
	}
	return effects
}

func (e *Engine) resume() {
	e.Update(func(Tx) {
		e.resumeTimer = nil
		e.ledger.BindPostponed()
	})
}

// Outbox returns a publisher's way to a zone.
func (e *Engine) Outbox(zone string) publisher.Outbox {
	return func(use func(ledger.Outbox)) {
		e.Update(func(Tx) {
			if outbox, ok := e.ledger.Outbox(zone); ok {
				use(outbox)
			}
		})
	}
}

// Brake returns a zone's brake, or nil if the ledger does not have the zone.
func (e *Engine) Brake(zone string) *publisher.Brake {
	e.mu.RLock()
	defer e.mu.RUnlock()
	return e.zones[zone].brake
}

// View asks questions of the settled ledger.
func (e *Engine) View(ask func(ledger.Reader)) {
	e.mu.RLock()
	defer e.mu.RUnlock()
	ask(e.ledger)
}

// Probing is [ledger.Reader.Probing].
func (e *Engine) Probing(p ledger.Probe) (result ledger.ProbeResult, wanted bool) {
	e.View(func(book ledger.Reader) { result, wanted = book.Probing(p) })
	return result, wanted
}

// SetProbeResult says, as one step, what a probe has found.
func (e *Engine) SetProbeResult(p ledger.Probe, result ledger.ProbeResult) {
	e.Update(func(tx Tx) {
		tx.because(claim.Probed)
		e.ledger.SetProbeResult(p, result)
	})
}

// ViewGrants asks questions of the NSX grants, and must not change them.
func (e *Engine) ViewGrants(ask func(*nsxgrant.Table)) {
	e.View(func(ledger.Reader) { ask(e.grants) })
}

// Stop ends the steps that the engine takes by its own clock.
func (e *Engine) Stop() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.setTimer(time.Time{})
	if e.resumeTimer != nil {
		e.resumeTimer.Stop()
	}
	e.stopped = true
}

func (e *Engine) setTimer(due time.Time) {
	if due.Equal(e.due) || e.stopped {
		return
	}
	if e.timer != nil {
		e.timer.Stop()
	}
	if e.due = due; !due.IsZero() {
		e.timer = time.AfterFunc(time.Until(due), func() { e.Update(func(tx Tx) { tx.because(claim.TimeUp) }) })
	}
}
