package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/zonesmith/zonesmith/internal/controller"
	kubeprocess "github.com/zonesmith/zonesmith/internal/kube/process"
	"github.com/zonesmith/zonesmith/internal/testkit/dnstest"
	"github.com/zonesmith/zonesmith/test/rig"
)

// keyedZone takes a name, a domain and a TTL. Its key is in the Secret of keySecret.
const keyedZone = zoneManifest + `  defaultTTL: %d
  backend: {builtin: {secondaries: [{tsig: {keyName: xfr, secretRef: {name: xfr}}}]}}
`

const keySecret = `
apiVersion: v1
kind: Secret
metadata: {name: xfr, namespace: ` + rig.SystemNamespace + `}
stringData: {secret: "%044d"}
`

// zoneWork is the allocations for a start and for each kind of change to one zone, and the
// lists of DNSRecords during them all.
type zoneWork struct {
	start, name, zone, secret uint64
	lists                     int64
}

// The controller runs in this process, because a scrape of its allocations would itself take more
// with more zones. So the test cannot be parallel.
func TestTheWorkForAZoneDoesNotGrowWithTheOtherZones(t *testing.T) {
	skipUnlessSupported(t)
	kubeprocess.DiscardClientLogs()
	b := &bench{dir: t.TempDir(), progress: t.Output(), began: time.Now()}
	var err error
	if b.zonesmith, err = rig.Build(t.Context(), b.dir); err != nil {
		t.Fatal(err)
	}
	measure := func(zones int) (result zoneWork) {
		err := b.within(t.Context(), zonedIngresses, zones, func(w *world) (err error) {
			result, err = workForZones(t.Context(), w)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		t.Logf("among %d zones: %+v", zones, result)
		return result
	}
	few, many := measure(10), measure(100)
	if many.start > 12*few.start || many.lists > few.lists {
		t.Error("a start has grown faster than the number of zones, or the zones list their own DNSRecords")
	}
	// The slack is about ten allocations for each further zone. An edit of a zone gets twice that,
	// since its count varies most from one try to the next.
	const slack = 1000
	if many.name > few.name+slack || many.zone > few.zone+2*slack || many.secret > few.secret+slack {
		t.Error("the work for a change has grown with the number of zones")
	}
}

func workForZones(ctx context.Context, w *world) (work zoneWork, err error) {
	listen, err := rig.FreeAddresses()
	if err != nil {
		return work, err
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	t, requests := &turn{world: w, server: listen.DNS, process: &process{started: time.Now()}}, &requestCounts{}
	if err := t.applyZone(ctx, dnstest.Key{}); err != nil {
		return work, err
	}
	config := rest.CopyConfig(w.cluster.Config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return countingTransport{next, requests} })
	options := controller.Options{
		SystemNamespace: rig.SystemNamespace, DNSAddress: listen.DNS.String(), Monitor: kubeprocess.Addresses{Metrics: "0", Health: "0"},
		Sources: []string{"ingress"}, Resync: time.Hour,
	}
	stopped := make(chan error, 1)
	work.start, err = requests.allocationsFor(ctx, func() error {
		go func() {
			stopped <- controller.Run(ctx, config, options, slog.New(slog.DiscardHandler))
			cancel()
		}()
		_, err := t.awaitAll(ctx, w.objects)
		return err
	})
	defer func() {
		cancel()
		err = errors.Join(err, <-stopped)
	}()

	first, version := w.objects[0], 0
	least := func(change func() error) uint64 {
		// Timers, maps that grow, and events that come too late to be merged only add to a count.
		counts := make([]uint64, 5)
		for i := 0; i < len(counts) && err == nil; i++ {
			version++
			counts[i], err = requests.allocationsFor(ctx, change)
		}
		return slices.Min(counts)
	}
	work.zone = least(func() error {
		return w.cluster.Apply(ctx, fmt.Appendf(nil, keyedZone, first.name, first.domain, 60+version))
	})
	work.secret = least(func() error { return w.cluster.Apply(ctx, fmt.Appendf(nil, keySecret, version)) })
	work.name = least(func() error {
		_, err := w.rename(ctx, first)
		return err
	})
	if err == nil {
		_, err = t.await(ctx, first, time.Now())
	}
	work.lists = requests.lists.Load()
	return work, err
}

// requestCounts has a controller's writes, and its lists of DNSRecords without their further pages.
type requestCounts struct{ writes, lists atomic.Int64 }

// allocationsFor counts those of this process, from before a change until nothing more is written.
func (c *requestCounts) allocationsFor(ctx context.Context, change func() error) (uint64, error) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := change()
	for last := int64(-1); err == nil && last != c.writes.Load(); {
		last = c.writes.Load()
		// A zone's status may follow a change by a second.
		err = sleep(ctx, restPeriod*3/2)
	}
	runtime.ReadMemStats(&after)
	return after.Mallocs - before.Mallocs, err
}

type countingTransport struct {
	next   http.RoundTripper
	counts *requestCounts
}

func (c countingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	switch query := request.URL.Query(); {
	case request.Method != http.MethodGet:
		c.counts.writes.Add(1)
	case strings.HasSuffix(request.URL.Path, "/dnsrecords") && !query.Has("watch") && !query.Has("continue") && query.Get("limit") != "1":
		c.counts.lists.Add(1)
	}
	return c.next.RoundTrip(request)
}
