package ledger

import (
	"testing"

	"github.com/zonesmith/zonesmith/internal/core/claim"
)

func ownAddresses(c *claim.Claim) { c.OwnAddresses = true }

func TestRecordsOfAnUnwatchedKindFollowAClaimantOfTheirNamespace(t *testing.T) {
	w := newWorld(t, open)
	w.adopting = true
	w.plant("web", ".1", "us virtualservice:a/mesh")
	w.costs(0, func() {
		w.claim("b/stranger", "web", ".1", ownAddresses)
		w.claim("b/stranger", "web", ".9", ownAddresses)
		w.hears("b/stranger", "NameTaken")
		w.claim("a/web", "web", ".1")
		w.claim("a/rival", "web", ".3")
		w.restart()
		w.hears("a/web", "Published")
		w.hears("a/rival", "NameTaken")
	})

	w.edit("a/web", "web", ".2")
	w.costs(1, w.restart)
	w.has("web .2 a/web")
}

func TestARivalInheritsOnceTheContentClaimantHasGone(t *testing.T) {
	w := newWorld(t, open)
	w.adopting = true
	w.plant("web", ".1", "us virtualservice:a/mesh")
	w.claim("a/web", "web", ".1")
	w.claim("a/rival", "web", ".3")
	w.costs(1, func() { w.remove("a/web") })
	w.has("web .3 a/rival")
}

func TestRecordsWhoseMarkerNamesNobodyPassOnlyToTheirTarget(t *testing.T) {
	w := newWorld(t, open)
	w.adopting = true
	w.plant("web", ".1", "us")
	w.costs(0, func() {
		w.claim("b/copy", "web", ".1")
		w.claim("b/copy", "web", ".9")
		w.claim("b/elsewhere", "web", ".8", ownAddresses)
		w.restart()
		w.hears("b/copy", "NameTaken")
		w.hears("b/elsewhere", "NameTaken")
	})

	w.claim("a/pod", "web", ".1", ownAddresses)
	w.has("web .1 a/pod")
	w.edit("a/pod", "web", ".2", ownAddresses)
	w.restart()
	w.has("web .2 a/pod")
}

func TestAPoolWhoseMarkerNamesNobodyPassesWhole(t *testing.T) {
	w := newWorld(t, open+"merge: Always")
	w.adopting = true
	w.put("web", ".1 .2 .3", "us")
	w.edit("a/one", "web", ".1", ownAddresses)
	w.costs(0, func() {
		w.boot()
		w.read("z")
		w.publish()
		w.claim("a/two", "web", ".2", ownAddresses)
	})
	w.l.Synced("Service")
	w.costs(1, w.publish)
	w.has("web .1,.2 a/one")
}
