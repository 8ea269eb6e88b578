package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/zonesmith/zonesmith/internal/testkit/dnstest"
	"github.com/zonesmith/zonesmith/test/rig"
)

// work is what the real binary has done, in counts that a busy machine does not change.
type work struct {
	allocations, allocatedBytes float64
	apiWrites                   int
	dnsRequests, dnsBytes       int
}

func TestTheWorkForAChangeDoesNotGrowWithTheCluster(t *testing.T) {
	skipUnlessSupported(t)
	t.Parallel()
	const changes = 20
	b := &bench{bind: dnstest.BIND(t), dir: t.TempDir(), progress: t.Output(), began: time.Now()}
	var err error
	if b.zonesmith, err = rig.Build(t.Context(), b.dir); err != nil {
		t.Fatal(err)
	}
	var small, large work
	err = b.within(t.Context(), ingresses, changes, func(w *world) error {
		return b.take(t.Context(), w, onBIND, &figures{}, func(ctx context.Context, turn *turn) (err error) {
			if small, err = workFor(ctx, turn, changes); err != nil {
				return err
			}
			if err := w.grow(ctx, 500); err != nil {
				return err
			}
			large, err = workFor(ctx, turn, changes)
			return err
		})
	})
	if err != nil {
		t.Fatal(err)
	}

	t.Logf("%d changes among 200 names: %+v; among 5,000: %+v", changes, small, large)
	if large.dnsRequests != changes || large.apiWrites > 4*changes {
		t.Error("a change should take one update, and no write to the cluster but itself, an Event for each of its two names, and the old one's reservation")
	}
	// An allocation for each object, or a copy of the list of names, would add more than this.
	const slack = 1.25
	if large.allocations > slack*small.allocations || large.allocatedBytes > slack*small.allocatedBytes ||
		float64(large.dnsBytes) > slack*float64(small.dnsBytes) {
		t.Error("the work has grown with the cluster")
	}
}

// workFor makes one change at a time, each to another object, so that none are merged.
// It returns the least of a few tries: timers, and maps that grow, only add to a count.
func workFor(ctx context.Context, t *turn, changes int) (work, error) {
	if _, err := t.awaitAll(ctx, t.world.objects); err != nil {
		return work{}, err
	}
	least := work{math.MaxInt, math.MaxInt, math.MaxInt, math.MaxInt, math.MaxInt}
	before, err := workSoFar(ctx, t)
	if err != nil {
		return work{}, err
	}
	for range 3 {
		for range changes {
			if _, err := timeChange(ctx, t.world, t.await); err != nil {
				return work{}, err
			}
		}
		after, err := workSoFar(ctx, t)
		if err != nil {
			return work{}, err
		}
		least, before = work{
			allocations:    min(least.allocations, after.allocations-before.allocations),
			allocatedBytes: min(least.allocatedBytes, after.allocatedBytes-before.allocatedBytes),
			apiWrites:      min(least.apiWrites, after.apiWrites-before.apiWrites),
			dnsRequests:    min(least.dnsRequests, after.dnsRequests-before.dnsRequests),
			dnsBytes:       min(least.dnsBytes, after.dnsBytes-before.dnsBytes),
		}, after
	}
	return least, nil
}

func workSoFar(ctx context.Context, t *turn) (w work, err error) {
	if w.apiWrites, err = t.rest(ctx); err != nil {
		return work{}, err
	}
	seen := t.tap.traffic()
	w.dnsRequests, w.dnsBytes = seen.requests, seen.bytes
	// Compressing would allocate more than the changes do.
	client := http.Client{Transport: &http.Transport{DisableCompression: true, DisableKeepAlives: true}}
	response, err := client.Get("http://" + t.listen.Metrics.String() + "/metrics")
	if err != nil {
		return work{}, err
	}
	metrics, err := io.ReadAll(response.Body)
	read := func(name string, value *float64) error {
		_, rest, _ := strings.Cut(string(metrics), "\n"+name+" ")
		if _, err := fmt.Sscan(rest, value); err != nil {
			return fmt.Errorf("read %s: %w", name, err)
		}
		return nil
	}
	return w, errors.Join(err, response.Body.Close(),
		read("go_memstats_mallocs_total", &w.allocations), read("go_memstats_alloc_bytes_total", &w.allocatedBytes))
}
