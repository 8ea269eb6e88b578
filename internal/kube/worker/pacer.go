package worker

import (
	"sync"
	"time"
)

// Pacer bounds the rate of work for each key by itself, as a token bucket does. The unit is time:
// a key earns one second in each second, and may be ahead of that by the burst. Keys that are not
// ahead take no memory. It is safe for concurrent use.
type Pacer[K comparable] struct {
	burst time.Duration

	mu sync.Mutex
	// paidOff has when each key will have earned all that it has spent.
	paidOff map[K]time.Time
}

// NewPacer returns a pacer whose keys may each spend so much at once.
func NewPacer[K comparable](burst time.Duration) *Pacer[K] { return &Pacer[K]{burst: burst} }

// Wait returns how long a key must wait before it does more work, or zero.
func (p *Pacer[K]) Wait(key K) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	if until, ok := p.paidOff[key]; ok {
		return max(0, time.Until(until)-p.burst)
	}
	return 0
}

// Spend charges a key for work.
func (p *Pacer[K]) Spend(key K, cost time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.paidOff == nil {
		p.paidOff = map[K]time.Time{}
		time.AfterFunc(p.burst, p.prune)
	}
	from := time.Now()
	if until := p.paidOff[key]; until.After(from) {
		from = until
	}
	p.paidOff[key] = from.Add(cost)
}

// prune makes a new map, since one that has been large keeps its memory.
func (p *Pacer[K]) prune() {
	p.mu.Lock()
	defer p.mu.Unlock()
	now, ahead := time.Now(), map[K]time.Time{}
	for key, until := range p.paidOff {
		if until.After(now) {
			ahead[key] = until
		}
	}
	if p.paidOff = nil; len(ahead) > 0 {
		p.paidOff = ahead
		time.AfterFunc(p.burst, p.prune)
	}
}
