package faults

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/testkit/dnstest"
	"github.com/zonesmith/zonesmith/test/rig"
)

const probePeriod = 250 * time.Millisecond

// tally is what a prober has counted.
type tally struct{ right, wrong, missing int }

// prober asks one server for every name in a history. A server may lag, but it may
// never go back: an answer is right if it is the one last seen, or a later one. Of the
// others, an address is wrong, and anything else is missing.
type prober struct {
	server  netip.AddrPort
	history *history

	mu sync.Mutex
	// seen is each name's place in its history.
	seen map[string]int
	// down says that the server is meant to be, and is not asked.
	down       bool
	tally      tally
	complaints []string
}

// newProber takes a server that has caught up with the history.
func newProber(server netip.AddrPort, h *history) *prober {
	p := &prober{server: server, history: h, seen: map[string]int{}}
	for _, name := range h.names() {
		p.seen[name] = len(h.of(name)) - 1
	}
	return p
}

func (p *prober) run(ctx context.Context) {
	for tick := time.Tick(probePeriod); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			p.pass()
		}
	}
}

// pass asks for each name once.
func (p *prober) pass() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.down {
		return
	}
	for _, name := range p.history.names() {
		answer, allowed := ask(p.server, name), p.history.of(name)[p.seen[name]:]
		if i := slices.Index(allowed, answer); i >= 0 {
			p.seen[name] += i
			p.tally.right++
			continue
		}
		if _, err := netip.ParseAddr(answer); err == nil {
			p.tally.wrong++
		} else {
			p.tally.missing++
		}
		p.complaints = append(p.complaints, fmt.Sprintf("%s %s: got %s, want one of %v", time.Now().Format(time.StampMilli), name, answer, allowed))
	}
}

func (p *prober) setDown(down bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.down = down
}

// take returns the counts and the first complaints since it was last called.
func (p *prober) take() (tally, []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	counted, complaints := p.tally, p.complaints
	p.tally, p.complaints = tally{}, nil
	return counted, complaints[:min(len(complaints), 10)]
}

// ask tries three times, as a resolver does, before it returns the error as the answer.
func ask(server netip.AddrPort, name string) (answer string) {
	for range 3 {
		reply, err := rig.Question{Server: server, Name: name + "." + domain, Type: dns.TypeA}.Ask(context.Background())
		if err == nil {
			return reply.String()
		}
		answer = err.Error()
	}
	return answer
}

func TestProberCounts(t *testing.T) {
	t.Parallel()
	bind := dnstest.BIND(t).Run(t, dnstest.Options{Zones: map[record.Name]string{domain: "web A 10.0.0.1"}})
	h := newHistory()
	h.expect("web", "10.0.0.1")
	p := newProber(bind.Addr, h)
	h.expect("web", "10.0.0.2")

	answer := func(address string) func() {
		return func() { must(t, bind.Edit(t.Context(), domain, "delete web A", "add web A "+address)) }
	}
	for _, step := range []struct {
		what string
		do   func()
		want tally
	}{
		{"a server that lags", func() {}, tally{right: 1}},
		{"one that has caught up", answer("10.0.0.2"), tally{right: 1}},
		{"a revived address", answer("10.0.0.1"), tally{wrong: 1}},
		{"a stranger's address", answer("10.9.9.9"), tally{wrong: 1}},
		{"a lost name", func() { must(t, bind.Edit(t.Context(), domain, "delete web A")) }, tally{missing: 1}},
		{"a deleted name", func() { h.expect("web", absent) }, tally{right: 1}},
		{"a revived name", answer("10.0.0.2"), tally{wrong: 1}},
		{"a dead server", bind.Stop, tally{missing: 1}},
		{"one that is meant to be", func() { p.setDown(true) }, tally{}},
	} {
		step.do()
		p.pass()
		if got, _ := p.take(); got != step.want {
			t.Errorf("%s counts as %+v, want %+v", step.what, got, step.want)
		}
	}
}
