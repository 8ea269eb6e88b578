package main

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"
)

// breakdown says whose time the latency of one change was.
type breakdown struct {
	// patch is until the API server's reply. Of the time after that, BIND was at work on updates for bind.
	patch, bind, rest time.Duration
}

func (b breakdown) total() time.Duration { return b.patch + b.bind + b.rest }

// awaitAndBreakDown is await, and notes each change's breakdown.
func (t *turn) awaitAndBreakDown() arrival {
	var mu sync.Mutex
	return func(ctx context.Context, o *object, since time.Time) (time.Time, error) {
		patch, before := time.Since(since), t.tap.serverTime()
		arrived, err := t.await(ctx, o, since)
		bind := t.tap.serverTime() - before
		mu.Lock()
		defer mu.Unlock()
		t.breakdowns = append(t.breakdowns, breakdown{patch, bind, max(0, arrived.Sub(since)-patch-bind)})
		return arrived, err
	}
}

// breakdownTable has the mean parts of the changes around the median, and of the slowest.
func breakdownTable(all []breakdown) string {
	all = slices.SortedFunc(slices.Values(all), func(a, b breakdown) int { return cmp.Compare(a.total(), b.total()) })
	row := func(name string, from, to int) []string {
		var sum breakdown
		some := all[len(all)*from/100 : (len(all)*to+99)/100]
		for _, b := range some {
			sum = breakdown{sum.patch + b.patch, sum.bind + b.bind, sum.rest + b.rest}
		}
		mean := func(d time.Duration) string { return duration(d / time.Duration(len(some))) }
		return []string{name, mean(sum.total()), mean(sum.patch), mean(sum.bind), mean(sum.rest)}
	}
	return table([]string{"Changes on BIND", "Latency", "The patch", "BIND's updates", "The watch, Zonesmith and the query"},
		[][]string{row("The middle tenth", 45, 55), row("The slowest hundredth", 99, 100)})
}
