package faults

import (
	"testing"

	"github.com/zonesmith/zonesmith/internal/testkit/dnstest"
	"github.com/zonesmith/zonesmith/test/rig"
)

func TestBINDFails(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a, b := w.start("a"), w.start("b")
	w.begin()

	// goesOnWithout checks that the zone names its fault, and that the other is not held up.
	goesOnWithout := func(reason string) {
		w.zoneIs(notReady(reason))
		w.set(service("shop", "witness"), w.addresses.next())
		w.answers(b.addresses.DNS, "witness")
		w.churnAWhile()
	}
	restartBIND := func(meanwhile func()) {
		w.prober.setDown(true)
		w.bind.Stop()
		meanwhile()
		must(w.t, w.bind.Restart(w.ctx))
		w.prober.setDown(false)
	}

	w.run(t, "it is stopped", func() {
		restartBIND(func() { goesOnWithout("ServerUnreachable") })
	})

	w.run(t, "the key is revoked", func() {
		restartBIND(func() { w.bind.Key = dnstest.NewKey() })
		goesOnWithout("BadCredentials")
		w.apply(secret, w.bind.Key.Secret)
	})

	w.run(t, "transfers are cut short", func() {
		// A new leader knows nothing of the zone but what the transfer says.
		w.tap.cutting.Store(true)
		w.end(a, (*rig.Process).Stop)
		w.counts("transfers cut short", w.tap.cuts.Load, 2)
		updates := w.tap.updates.Load()
		goesOnWithout("ServerUnreachable")
		if sent := w.tap.updates.Load() - updates; sent > 0 {
			w.t.Errorf("%d updates were sent to a zone that was never read whole", sent)
		}
		w.tap.cutting.Store(false)
	})
}
