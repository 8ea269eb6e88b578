package ledger

import (
	"testing"
	"time"
)

func TestCopiedAddressWinsNothingInARestore(t *testing.T) {
	for owner, spec := range map[string]string{"us": open, "old": open + "markers: {previousOwnerIDs: [old]}"} {
		restoring := func(t *testing.T) *world {
			w := newWorld(t, open)
			w.put("web", ".1", owner+" a/holder")
			w.rebuild()
			w.claim("b/copy", "web", ".1")
			w.restoreZone(spec)
			w.hears("b/copy", "NameReserved")
			return w
		}

		t.Run(owner+": the holder comes back", func(t *testing.T) {
			w := restoring(t)
			w.claim("a/holder", "web", ".1")
			w.has("web .1 a/holder")
			w.hears("b/copy", "NameTaken")
		})

		t.Run(owner+": it has moved, and a restart leaves no gap", func(t *testing.T) {
			w := restoring(t)
			begun, _ := w.l.Restore("z")
			w.wait(9 * time.Minute)
			w.boot()
			w.l.Synced("Service")
			w.l.ExpectRestore("z", begun.Wait)
			w.read("z")
			w.sweep()
			w.costs(1, func() {
				w.wait(time.Minute)
				w.sweep()
			})
			w.has("web .1 b/copy")
		})
	}
}

func TestExternalDNSsMarkersAreInDoubtFromTheStart(t *testing.T) {
	for _, setting := range []string{`markers: {prefix: ""}`, "reserveFor: 0s", "merge: Always"} {
		w := newWorld(t, open)
		w.put("web", ".1", "us a/gone")
		w.rebuild()
		w.claim("c/older", "web", ".2")
		w.claim("b/match", "web", ".1")
		w.restoreZone(open + setting)
		w.hears("b/match", "Published")
	}
}
