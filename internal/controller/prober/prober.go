// Package prober sends the probes that the ledger wants, and tells it what they find.
//
// A namespace chooses a probe's target, and Zonesmith sends it from inside the cluster. So a probe
// goes only to addresses that an admin has listed, is a bare connection or GET, and gives back no
// more than a class of failure.
package prober

import (
	"cmp"
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/kube/metrics"
)

// A target fails after failuresInARow, and passes after passesInARow.
const failuresInARow, passesInARow = 3, 2

// Probes start only at multiples of tick. Those of one tick share the wake-ups of Go's scheduler, which
// would otherwise cost as much as the probes themselves.
const tick = 50 * time.Millisecond

// untilTick returns how long it is until the last tick that is no later than a time.
func untilTick(due time.Time) time.Duration {
	return time.Until(due) - time.Duration(due.UnixNano())%tick
}

// Config is what a prober works with.
type Config struct {
	// Wanted is [ledger.Reader.Probing], and Report gives the ledger a result.
	Wanted func(ledger.Probe) (ledger.ProbeResult, bool)
	Report func(ledger.Probe, ledger.ProbeResult)
	Dialer *Dialer
}

// Prober is safe for concurrent use. A probe that waits for its next turn costs a timer, and no goroutine.
type Prober struct {
	Config

	mu sync.Mutex
	// ctx is nil until Run.
	ctx     context.Context
	running map[ledger.Probe]*schedule
	// sent counts the probes by their result.
	sent map[ledger.ProbeResult]int
}

// schedule is the state of one probe.
type schedule struct {
	timer *time.Timer
	// streak counts the last results that were alike: up for passes, and down for failures.
	streak int
}

// New returns a prober that sends nothing until Run.
func New(config Config) *Prober {
	return &Prober{Config: config, running: map[ledger.Probe]*schedule{}, sent: map[ledger.ProbeResult]int{}}
}

// Add starts probes. Each ends by itself once it is not wanted.
func (p *Prober) Add(probes []ledger.Probe) {
	if len(probes) == 0 {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, probe := range probes {
		if p.running[probe] == nil {
			p.running[probe] = &schedule{}
			p.start(probe)
		}
	}
}

// start waits a random part of the interval first. That spreads the probes of a new leader, and a
// namespace cannot have more sent by editing its object.
func (p *Prober) start(probe ledger.Probe) {
	if ctx, s := p.ctx, p.running[probe]; ctx != nil && ctx.Err() == nil {
		s.timer = time.AfterFunc(untilTick(time.Now().Add(rand.N(probe.Interval))), func() { p.turn(ctx, probe, s) })
	}
}

// Run sends probes until the context ends.
func (p *Prober) Run(ctx context.Context) {
	p.mu.Lock()
	p.ctx = ctx
	for probe := range p.running {
		p.start(probe)
	}
	p.mu.Unlock()

	<-ctx.Done()
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.running {
		if s.timer != nil {
			s.timer.Stop()
		}
	}
}

func (p *Prober) turn(ctx context.Context, probe ledger.Probe, s *schedule) {
	began := time.Now()
	// Under the lock, Add cannot come between the ledger's answer and the end of the probe.
	p.mu.Lock()
	known, wanted := p.Wanted(probe)
	if !wanted {
		delete(p.running, probe)
	}
	p.mu.Unlock()
	if !wanted {
		return
	}

	result := p.Dialer.Send(ctx, probe)
	if ctx.Err() != nil {
		return
	}
	// One failure is as good as another, so a change of class does not rewrite the status.
	if s.settles(result) && result != known && (!result.Failed() || !known.Failed()) {
		p.Report(probe, result)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sent[result]++
	s.timer.Reset(untilTick(began.Add(probe.Interval + tick/2)))
}

// settles takes in a result, and reports whether it stands.
func (s *schedule) settles(result ledger.ProbeResult) bool {
	switch result {
	case ledger.ProbePending:
		return false
	case ledger.ProbeNotAllowed:
		s.streak = 0
		return true
	case ledger.ProbePassed:
		s.streak = max(s.streak, 0) + 1
		return s.streak >= passesInARow
	default:
		s.streak = min(s.streak, 0) - 1
		return s.streak <= -failuresInARow
	}
}

// Collect answers a scrape.
func (p *Prober) Collect(out metrics.Samples) {
	p.mu.Lock()
	defer p.mu.Unlock()
	out.Add(metrics.ProbedTargets, float64(len(p.running)))
	for result, n := range p.sent {
		out.Add(metrics.Probes, float64(n), cmp.Or(string(result), "not sent"))
	}
}
