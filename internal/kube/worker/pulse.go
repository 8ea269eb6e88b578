package worker

import (
	"sync"
	"time"

	"k8s.io/utils/clock"
)

// pulse is the clock of a work queue, and its one ticker. A queue updates its gauges of
// unfinished work twice a second, which would wake an idle process for nothing. A
// pulse ticks only while keys are being handled, and once more to bring them to zero.
type pulse struct {
	clock.RealClock
	ticks chan time.Time

	mu sync.Mutex
	// period is zero while nobody listens.
	period  time.Duration
	working int
	due     bool
}

func newPulse() *pulse { return &pulse{ticks: make(chan time.Time, 1)} }

func (p *pulse) NewTicker(period time.Duration) clock.Ticker {
	p.setPeriod(period)
	return p
}

func (p *pulse) C() <-chan time.Time { return p.ticks }

func (p *pulse) Stop() { p.setPeriod(0) }

func (p *pulse) setPeriod(period time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.period = period
	p.schedule()
}

// count adds to the number of keys that are being handled.
func (p *pulse) count(keys int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.working += keys
	p.schedule()
}

// schedule needs the lock.
func (p *pulse) schedule() {
	if p.working > 0 && p.period > 0 && !p.due {
		p.due = true
		time.AfterFunc(p.period, p.tick)
	}
}

func (p *pulse) tick() {
	p.mu.Lock()
	defer p.mu.Unlock()
	select {
	case p.ticks <- time.Now():
	default:
	}
	p.due = false
	p.schedule()
}
