package faults

import (
	"errors"
	"flag"
	"fmt"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/zonesmith/zonesmith/test/rig"
)

// takeOver ends the leader, and returns how long it then takes until BIND answers for an
// object that is made afterwards.
func (w *world) takeOver(leader *replica, how func(*rig.Process) error) time.Duration {
	w.t.Helper()
	var start time.Time
	w.end(leader, func(p *rig.Process) error {
		start = time.Now()
		return how(p)
	})
	w.set(service("shop", "witness"), w.addresses.next())
	w.answers(w.bind.Addr, "witness")
	return time.Since(start).Round(10 * time.Millisecond)
}

func TestLeaderEnds(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	leader := w.start("first")
	w.begin()

	for _, end := range []struct {
		name string
		how  func(*rig.Process) error
	}{{"stopped", (*rig.Process).Stop}, {"killed", (*rig.Process).Kill}} {
		w.run(t, end.name, func() {
			standby := w.standBy("heir to the " + end.name)
			if writes := standby.line.writes.Load(); writes > 0 {
				w.t.Errorf("the standby has made %d writes", writes)
			}
			w.t.Log("the standby wrote after", w.takeOver(leader, end.how))
			w.logs(standby, leading, 1)
			leader = standby
		})
	}
}

func TestLeaderFreezes(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a, b := w.start("a"), w.start("b")
	w.begin()

	w.run(t, "wakes after its lease, and can lead again", func() {
		// It freezes while it waits for BIND's reply, with no other write on its way.
		w.stopChurn()
		w.converge()
		w.awaitRest(a)
		a.prober.setDown(true)
		frozen := make(chan error, 1)
		freeze := sync.OnceFunc(func() { frozen <- a.Freeze() })
		w.tap.onUpdate(func() {
			freeze()
			w.prober.pass()
		})
		// Only BIND's zone gets this name.
		w.apply(`{apiVersion: v1, kind: Service, metadata: {namespace: shop, name: last, annotations: `+
			`{zonesmith.dev/hostname: last.%s, zonesmith.dev/view: default}}, spec: {type: ExternalName, externalName: example.net}}`, domain)
		w.eventually(func() error {
			if len(frozen) == 0 {
				return errors.New("no update has come")
			}
			return nil
		})
		must(w.t, <-frozen)
		must(w.t, w.cluster.Client.Delete(w.ctx, service("shop", "last").reference()))

		w.startChurn()
		w.logs(b, leading, 1)
		w.churnAWhile()
		w.stopChurn()
		w.eventually(w.bindHoldsAll)

		// It wakes to a backlog of edits. Everyone else is at rest, so any update is its own.
		lease, updates, writes := w.lease(), w.tap.updates.Load(), a.line.writes.Load()
		must(w.t, a.Thaw())
		w.logs(a, "No longer the leader", 1)
		w.logs(a, following, 1)
		a.prober.setDown(false)
		w.converge()
		w.awaitRest(a)
		if updates, writes := w.tap.updates.Load()-updates, a.line.writes.Load()-writes; updates+writes > 0 {
			w.t.Errorf("after waking it sent %d updates to BIND and %d writes to the cluster", updates, writes)
		}
		if now := w.lease(); now != lease {
			w.t.Errorf("the lease went from %s to %s", lease, now)
		}
		w.startChurn()

		w.recover()
		w.takeOver(b, (*rig.Process).Stop)
		w.logs(a, leading, 2)
	})
}

// awaitRest returns once a replica has gone without a write for longer than any of its
// status writes is put off. No event says that a write is not coming.
func (w *world) awaitRest(r *replica) {
	w.t.Helper()
	w.eventually(func() error {
		before := r.line.writes.Load()
		if time.Sleep(1500 * time.Millisecond); r.line.writes.Load() != before {
			return fmt.Errorf("%s keeps writing", r.name)
		}
		return nil
	})
}

var services = flag.Int("services", 100, "how many Services with a name each BenchmarkTakeover has")

// BenchmarkTakeover measures from the signal to the leader until BIND answers for a new
// object.
func BenchmarkTakeover(b *testing.B) {
	w := newWorld(b)
	must(b, w.cluster.Client.Delete(w.ctx, reference(zoneKind, "", "builtin")))
	w.builtin = false
	w.prober.setDown(true)
	var group errgroup.Group
	group.SetLimit(8)
	for i := range *services {
		group.Go(func() error { return w.edit(service("shop", fmt.Sprint("web-", i)), w.addresses.next()) })
	}
	must(b, group.Wait())
	leader := w.launch("first", w.cluster.Kubeconfig)
	w.converge()

	for _, how := range []string{"stop", "kill"} {
		b.Run(how, func(b *testing.B) {
			w.t = b
			var sum, worst time.Duration
			for b.Loop() {
				standby := w.launch("standby", w.cluster.Kubeconfig)
				// It has its caches to fill, and the leader a renewal or two to make.
				time.Sleep(3 * time.Second)
				end := (*rig.Process).Stop
				if how == "kill" {
					end = (*rig.Process).Kill
				}
				took := w.takeOver(leader, end)
				sum, worst, leader = sum+took, max(worst, took), standby
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(sum.Seconds()/float64(b.N), "mean-s")
			b.ReportMetric(worst.Seconds(), "worst-s")
		})
	}
}
