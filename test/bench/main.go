// Command bench is "make bench". It measures Zonesmith from the outside, on the
// sandbox and a real BIND, beside the floor and, if given one, an ExternalDNS
// binary. It prints the figures and each target as Markdown, and draws a chart.
//
// docs/concepts/performance.md defines every measure. A target that is missed is reported,
// and is no error: timings depend on the machine.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/zonesmith/zonesmith/internal/testkit/dnstest"
	"github.com/zonesmith/zonesmith/test/rig"
)

// The parts of a run.
const (
	partBIND    = "bind"
	partIdle    = "idle"
	partBuiltin = "builtin"
	partLarge   = "large"
	partNoisy   = "noisy"
	partZones   = "zones"
	partHealth  = "health"
)

// plan says what to measure.
type plan struct {
	parts []string
	// services and ingresses are the sizes of the clusters, smallest first.
	services, ingresses []int
	// samples is how many changes are timed. The largest cluster of Services gets
	// four times as many, since its p99 has a target.
	samples int
	// starts is how many are timed where a target depends on them. One differs from the
	// next by up to a third, so the median counts.
	starts int
	burst  int
	idle   time.Duration
	// beforeRestart outlasts the longest pause between two writes of a zone's status, which many freed names cause.
	beforeRestart time.Duration
	// quietServices is how many the other tenants have beside the noisy one, and noisySamples how many
	// of their changes are timed beside each shape. The shapes' sizes are divided by noisyDivisor.
	quietServices, noisySamples, noisyDivisor int
	// zones is how many built-in zones are set against one zone with all their names.
	zones      int
	healthPlan healthPlan
	// peer is the path of ExternalDNS, or empty.
	peer string
}

func (p plan) has(part string) bool { return slices.Contains(p.parts, part) }

func main() {
	p := plan{
		services: []int{100, 1000, 10_000}, ingresses: []int{100, 1000, 10_000},
		samples: 500, starts: 5, burst: 1000, idle: 10 * time.Minute, beforeRestart: 20 * time.Second,
		quietServices: 500, noisySamples: 800, noisyDivisor: 1, zones: 1000,
		healthPlan: healthPlan{pairs: 200, kills: 5, probes: 10_000, probeInterval: 10 * time.Second},
	}
	parts := flag.String("parts", strings.Join(allParts(), ","), "what to measure")
	chart := flag.String("chart", "", "SVG file to draw the latencies in")
	flag.StringVar(&p.peer, "peer", "", "ExternalDNS binary to measure on the same work")
	flag.Parse()
	p.parts = strings.Split(*parts, ",")

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := command(ctx, p, *chart)
	interrupted := ctx.Err() != nil
	stop()
	switch {
	case interrupted:
		fmt.Fprintln(os.Stderr, "Stopped.")
		os.Exit(1)
	case err != nil:
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func allParts() []string {
	return []string{partBIND, partIdle, partBuiltin, partLarge, partNoisy, partZones, partHealth}
}

// command prints whatever was measured, even if the run then failed.
func command(ctx context.Context, p plan, chart string) error {
	if err := errors.Join(p.check(), supported()); err != nil {
		return err
	}
	named, err := exec.LookPath("named")
	if err != nil {
		if named, err = exec.LookPath("/usr/sbin/named"); err != nil {
			return errors.New("BIND is not installed; run `apt install bind9`")
		}
	}
	r, err := run(ctx, p, dnstest.BINDAt(named), os.Stderr)
	fmt.Print(r.markdown())
	if err != nil || chart == "" || len(r.services) == 0 {
		return err
	}
	fmt.Fprintln(os.Stderr, "Drawing", chart)
	return os.WriteFile(chart, []byte(r.chart()), 0o644)
}

func (p plan) check() error {
	for _, part := range p.parts {
		if !slices.Contains(allParts(), part) {
			return fmt.Errorf("there is no part %q; choose among %s", part, strings.Join(allParts(), ","))
		}
	}
	if p.has(partIdle) && !p.has(partBIND) {
		return fmt.Errorf("the part %s needs the part %s; give both", partIdle, partBIND)
	}
	if _, err := exec.LookPath(p.peer); p.peer != "" && err != nil {
		return fmt.Errorf("the peer cannot be run; give the path of an external-dns binary: %w", err)
	}
	return nil
}

// bench is one run.
type bench struct {
	plan
	results
	bind      dnstest.Program
	zonesmith rig.Binary
	// dir holds the binary and the logs.
	dir      string
	progress io.Writer
	began    time.Time
}

// run leaves no process and no file behind, however it ends.
func run(ctx context.Context, p plan, bind dnstest.Program, progress io.Writer) (_ results, err error) {
	b := &bench{plan: p, bind: bind, progress: progress, began: time.Now()}
	if b.dir, err = os.MkdirTemp("", "zonesmith-bench-"); err != nil {
		return results{}, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()
	b.say("Building zonesmith")
	if b.zonesmith, err = rig.Build(ctx, b.dir); err != nil {
		return results{}, err
	}
	err = b.measure(ctx)
	return b.results, err
}

func (b *bench) say(format string, args ...any) {
	_, _ = fmt.Fprintf(b.progress, "%6s  %s\n", time.Since(b.began).Round(time.Second), fmt.Sprintf(format, args...))
}
