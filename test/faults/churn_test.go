package faults

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/zonesmith/zonesmith/test/rig"
)

const churnPeriod = 200 * time.Millisecond

// churn edits objects in the background.
type churn struct {
	// rounds counts how often each of them has been edited.
	rounds atomic.Int64
	// stop returns once the last edit has been made. It is nil while nothing runs.
	stop func() error
}

// populate makes names that never change, and those that the churn edits. One has rivals
// in two namespaces, and another rival asks for a foreign record's name.
func (w *world) populate() {
	for i := range 3 {
		w.set(service("shop", fmt.Sprint("shop-", i)), w.addresses.next())
		w.set(service("blog", fmt.Sprint("blog-", i)), w.addresses.next())
		w.set(ingress(fmt.Sprint("ingress-", i)), w.addresses.next())
	}
	w.churned = []claimant{service("shop", "moving"), dnsName("blinking"), service("blog", "passing"), service("blog", "wandering")}
	for _, c := range append(w.churned, service("shop", "contested")) {
		w.set(c, w.addresses.next())
	}
	w.converge()

	// The rivals' names sort first, so they would win if holders were forgotten.
	for _, rival := range []claimant{
		{serviceKind, "shop", "a-rival", "contested"},
		{serviceKind, "blog", "a-rival", "contested"},
		{serviceKind, "blog", "a-squatter", "legacy"},
	} {
		must(w.t, rival.set(w.ctx, w.cluster, w.addresses.next()))
	}
}

// edit makes an object a name's holder with that address, or deletes it. It waits for an
// API server that is away.
func (w *world) edit(c claimant, address string) error {
	w.history.expect(c.name, address)
	w.holders.Store(c.name, c)
	ctx, cancel := context.WithTimeout(w.ctx, 4*rig.Patience)
	defer cancel()
	for {
		if err := c.set(ctx, w.cluster, address); err == nil || ctx.Err() != nil {
			return err
		}
		<-time.After(churnPeriod)
	}
}

func (w *world) set(c claimant, address string) {
	w.t.Helper()
	must(w.t, w.edit(c, address))
}

// startChurn has names move to new addresses, and "blinking" and "passing" come and go.
func (w *world) startChurn() {
	ctx, cancel := context.WithCancel(w.ctx)
	done := make(chan error, 1)
	w.churn.stop = func() error {
		cancel()
		return <-done
	}
	go func() {
		for tick := time.Tick(churnPeriod); ; w.churn.rounds.Add(1) {
			for _, c := range w.churned {
				select {
				case <-ctx.Done():
					done <- nil
					return
				case <-tick:
				}
				address := w.addresses.next()
				if (c.name == "blinking" || c.name == "passing") && w.history.latest(c.name) != absent {
					address = absent
				}
				if err := w.edit(c, address); err != nil {
					done <- fmt.Errorf("churn %s: %w", c, err)
					return
				}
			}
		}
	}()
}

func (w *world) stopChurn() {
	w.t.Helper()
	if stop := w.churn.stop; stop != nil {
		w.churn.stop = nil
		must(w.t, stop())
	}
}

// churnAWhile returns once each churned object has been edited at least twice more.
func (w *world) churnAWhile() {
	w.t.Helper()
	goal := w.churn.rounds.Load() + 3
	must(w.t, rig.Eventually(w.ctx, func() error {
		if w.churn.rounds.Load() < goal {
			return errors.New("the churn has stopped")
		}
		return nil
	}))
}
