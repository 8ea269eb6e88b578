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

func TestATakeOverKeepsMailNamesBelowAnotherNamespacesName(t *testing.T) {
	w := newWorld(t, open+`markers: {prefix: ""}`)
	w.put("shop", ".1", "us a/web")
	w.put("s1._domainkey.shop", "TXT=key", "us b/mail")
	w.put("_acme-challenge.shop", "TXT=proof", "us b/acme")
	w.edit("a/web", "shop", ".1")
	w.edit("b/mail", "s1._domainkey.shop", "TXT=key")
	w.edit("b/acme", "_acme-challenge.shop", "TXT=proof")
	w.restart()
	w.has("s1._domainkey.shop key b/mail", "shop .1 a/web")
}

func TestAMergedMailNameKeepsItsMembersBelowAForeignAddress(t *testing.T) {
	w := newWorld(t, open+"merge: Always")
	w.claim("a/mail", "_dmarc.shop", "TXT=one")
	w.claim("b/mail", "_dmarc.shop", "TXT=two")
	w.plant("shop", ".1", "")
	w.costs(0, w.restart)
}
