package main

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zonesmith/zonesmith/internal/testkit/dnstest"
)

func skipUnlessSupported(t *testing.T) {
	t.Helper()
	if err := supported(); err != nil {
		t.Skip(err)
	}
}

// It judges counts only: times mean nothing on a machine that runs other tests.
func TestATinyRunMeasuresEachSize(t *testing.T) {
	skipUnlessSupported(t)
	t.Parallel()
	tiny := plan{
		parts:    []string{partBIND, partIdle, partBuiltin, partLarge},
		services: []int{30}, ingresses: []int{3}, samples: 10, starts: 2, burst: 10, idle: 100 * time.Millisecond,
	}
	r, err := run(t.Context(), tiny, dnstest.BIND(t), t.Output())
	t.Log("\n" + r.markdown())
	if err != nil {
		t.Fatal(err)
	}

	round := r.services[0]
	if len(round.floor) != 40 || len(round.ours.latency) != 40 || len(round.builtin.latency) != 10 || len(r.ingresses[0].ours.latency) != 10 {
		t.Error("samples are missing")
	}
	if c := round.ours.cost; c.updates != 1 || c.transfers != 0 || c.cpu <= 0 {
		t.Errorf("a change cost %+v, want one update and some CPU time", c)
	}
	for _, f := range []figures{round.ours, round.builtin} {
		if f.start <= 0 || f.resident == 0 || f.restarted.writes+f.restarted.updates != 0 {
			t.Errorf("start %s, %d bytes resident, restart %+v; want no write at a restart", f.start, f.resident, *f.restarted)
		}
	}
	var chart struct {
		Dots []struct{} `xml:"circle"`
	}
	if err := xml.Unmarshal([]byte(r.chart()), &chart); err != nil || len(chart.Dots) != 3 {
		t.Errorf("the chart has %d dots, want 3 (error: %v)", len(chart.Dots), err)
	}
}

func TestATinyRunMeasuresTheNoisyTenantAndManyZones(t *testing.T) {
	skipUnlessSupported(t)
	t.Parallel()
	tiny := plan{parts: []string{partNoisy, partZones}, samples: 10, starts: 1, quietServices: 10, noisySamples: 50, noisyDivisor: 100, zones: 3}
	r, err := run(t.Context(), tiny, dnstest.BIND(t), t.Output())
	t.Log("\n" + r.markdown())
	if err != nil {
		t.Fatal(err)
	}
	if got := len(r.targets()); got != 10 {
		t.Errorf("there are %d targets, want five for the shapes and five for the zones", got)
	}
	for _, target := range r.targets() {
		if target.ours.value <= 0 || target.other.value <= 0 {
			t.Errorf("%q was not measured", target.measure)
		}
	}
}

func TestATinyRunMeasuresHealth(t *testing.T) {
	skipUnlessSupported(t)
	t.Parallel()
	tiny := plan{parts: []string{partHealth}, healthPlan: healthPlan{pairs: 5, kills: 1, probes: 20, probeInterval: time.Second}}
	r, err := run(t.Context(), tiny, dnstest.BIND(t), t.Output())
	if t.Log("\n" + r.markdown()); err != nil {
		t.Fatal(err)
	}
	if f := r.health; len(f.standby) != 5 || len(f.failover) != 1 || len(f.probeCores) != 2 || *f.weightError > 2 {
		t.Errorf("measured %+v, with answers %.1f points off the weights", f, *f.weightError)
	}
}

func TestATargetHoldsOnlyIfItWasMeasuredAndMet(t *testing.T) {
	ms := func(n time.Duration) quantity { return timeOf(n * time.Millisecond) }
	for _, c := range []struct {
		target
		want string
	}{
		{target{ours: ms(8), other: ms(4), otherName: "x", most: 2}, "8 ms|x: 4 ms|2 x|at most 2 x|yes"},
		{target{ours: ms(25), other: ms(1000), otherName: "x", most: 0.02}, "25 ms|x: 1 s|1/40|at most 1/50|**no**"},
		{target{ours: ms(8), otherName: "x", most: 2}, "8 ms|x||at most 2 x|not measured"},
		{target{other: ms(4), otherName: "x", most: 2}, "|x||at most 2 x|not measured"},
		{restartTarget("", &restart{}), "0|||at most 0|yes"},
		{restartTarget("", &restart{updates: 1}), "1|||at most 0|**no**"},
		{restartTarget("", nil), "|||at most 0|not measured"},
	} {
		if got := strings.Join(c.verdict()[1:], "|"); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestPercentilesGoByNearestRank(t *testing.T) {
	var s samples
	for i := range time.Duration(200) {
		s = append(s, 200-i)
	}
	got := []time.Duration{s.percentile(50), s.percentile(99), s.percentile(100), s[:1].percentile(50)}
	if want := []time.Duration{100, 198, 200, 200}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheBreakdownIsOfTheMiddleAndTheSlowest(t *testing.T) {
	var all []breakdown
	for i := range time.Duration(200) {
		all = append(all, breakdown{patch: (200 - i) * time.Millisecond, bind: 2 * time.Millisecond, rest: time.Millisecond})
	}
	got := strings.Join(strings.Fields(breakdownTable(all)), " ")
	if !strings.HasSuffix(got, "| The middle tenth | 104 ms | 100 ms | 2 ms | 1 ms | | The slowest hundredth | 202 ms | 200 ms | 2 ms | 1 ms |") {
		t.Errorf("got %s", got)
	}
}
