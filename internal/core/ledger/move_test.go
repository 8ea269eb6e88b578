package ledger

import (
	"testing"
	"time"
)

const shopZone = "{domain: shop.example.com, allow: [{namespaceSelector: {}, recordTypes: [A, TXT]}]}"

// contestedWorld has a holder of each type at web.shop, and older rivals for them.
func contestedWorld(t *testing.T, prepare func(*world)) *world {
	w := newWorld(t, open)
	prepare(w)
	w.claim("b/rival", "web.shop", "")
	w.claim("a/rival", "web.shop", "")
	w.claim("a/web", "web.shop", ".1")
	w.claim("a/text", "web.shop", "TXT=hi")
	w.claim("b/rival", "web.shop", ".2")
	w.claim("a/rival", "web.shop", ".3")
	return w
}

func TestHoldersSurviveAMoveIntoAChildZoneWithNoLeader(t *testing.T) {
	w := contestedWorld(t, func(*world) {})
	w.setZone("child", shopZone)
	w.boot()
	w.l.Synced("Service")
	w.read("child")
	w.costs(0, w.publish)
	w.hears("b/rival", "Syncing", "DNS zone example.com")
	w.claim("b/new", "new.shop", ".4")

	w.read("z")
	w.publish()
	w.zoneHas("child", "new.shop .4 b/new", "web.shop .1 a/web", "web.shop hi a/text")
}

func TestHoldersSurviveAMoveOutOfAChildZoneWithNoLeader(t *testing.T) {
	w := contestedWorld(t, func(w *world) {
		w.claim("c/former", "web.shop moved.shop", ".9")
		w.zone("child", shopZone)
		w.remove("c/former")
		w.wait(time.Hour)
	})
	w.claim("a/moved", "moved.shop", ".5")
	holders, _ := w.l.ChildHolders("z")

	delete(w.zones, "child")
	w.boot()
	for _, h := range holders {
		w.l.ExpectChildHolder("z", h)
	}
	w.l.Synced("Service")
	w.read("z")
	w.publish()
	w.has("moved.shop .5 a/moved", "web.shop .1 a/web", "web.shop hi a/text")
}

func TestAReservationSurvivesARestart(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/web", "web", ".1")
	w.claim("b/rival", "web", ".2")
	w.remove("a/web")
	w.wait(9 * time.Minute)
	reservations := w.l.Reservations("z")

	w.boot()
	w.l.Reserve("z", reservations[0])
	w.l.Synced("Service")
	w.read("z")
	w.publish()
	w.hears("b/rival", "NameReserved")
	w.wait(time.Minute)
	w.has("web .2 b/rival")
}

func TestAReleaseEndsJustThatReservation(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/web", "web", ".1")
	w.remove("a/web")
	first := w.l.Reservations("z")[0]
	w.wait(time.Minute)
	w.claim("a/web", "web", ".1")
	w.claim("b/rival", "web", ".2")
	w.remove("a/web")

	w.l.Release("z", first)
	w.publish()
	w.hears("b/rival", "NameReserved", "until 2001-09-09T01:57:40Z")
	w.l.Release("z", w.l.Reservations("z")[0])
	w.publish()
	w.has("web .2 b/rival")
}

func TestTheReservationOfBrakedRecordsKeepsItsEndAndCanBeReleased(t *testing.T) {
	w := newWorld(t, open)
	w.braked = true
	w.claim("a/web", "web", ".1")
	w.claim("b/rival", "web", ".2")
	w.restartAfter(func() { w.edit("a/web", "", "") })
	w.wait(time.Minute)
	w.restartAfter(func() {})
	w.hears("b/rival", "NameReserved", "until 2001-09-09T01:56:40Z")

	released := w.l.Reservations("z")[0]
	w.boot()
	w.l.Reserve("z", released)
	w.l.Release("z", released)
	w.l.Synced("Service")
	w.settle()
	w.read("z")
	w.costs(1, w.publish)
	w.has("web .2 b/rival")
}

// bootWithoutIngresses starts a ledger that cannot list Ingresses, and gives it the stored holders.
func (w *world) bootWithoutIngresses(holders ...ChildHolder) {
	w.boot()
	w.l.Watch("Ingress")
	w.l.Synced("Service")
	for _, h := range holders {
		w.l.ExpectChildHolder("z", h)
	}
	for zone := range w.zones {
		w.read(zone)
	}
	w.publish()
}

func TestALateRivalWaitsForTheUnlistedHolderInTheParent(t *testing.T) {
	w := newWorld(t, open)
	w.put("web.shop", ".1", "us Ingress:a/web")
	w.setZone("child", shopZone)
	w.bootWithoutIngresses()
	w.claim("b/rival", "web.shop", "TXT=mine")
	w.hears("b/rival", "Syncing", "every Ingress")

	w.claim("Ingress:a/web", "web.shop", ".1")
	w.zoneHas("child", "web.shop .1 a/web")
}

func TestAnUnlistedHolderIsStoredAndSurvivesAMoveOutOfAChildZone(t *testing.T) {
	w := newWorld(t, open)
	w.zone("child", shopZone)
	w.l.Synced("Ingress")
	w.claim("Ingress:a/web", "web.shop", ".1")
	w.claim("b/rival", "web.shop", ".2")
	delete(w.claims, objectOf("Ingress:a/web"))
	stored, _ := w.l.ChildHolders("z")
	w.bootWithoutIngresses(stored...)
	if again, _ := w.l.ChildHolders("z"); len(again) != 1 || again[0] != stored[0] {
		t.Fatalf("the holders to store are %v, want %v", again, stored)
	}

	w.removeZone("child")
	w.hears("b/rival", "Syncing", "every Ingress")
	w.claim("Ingress:a/web", "web.shop", ".1")
	w.has("web.shop .1 a/web")
}

func TestRecordsLeftInTheParentDoNotWinTheNameBack(t *testing.T) {
	w := newWorld(t, open)
	w.braked = true
	w.claim("b/former", "web.shop", ".9")
	w.zone("child", shopZone)
	w.remove("b/former")
	w.wait(time.Hour)
	w.claim("a/text", "web.shop", "TXT=hi")
	w.claim("b/former", "web.shop", ".9")
	w.removeZone("child")
	w.has("web.shop hi a/text")
}

func TestARestartDoesNotBringBackAnAddressFromTheParent(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/web", "web.shop", ".1")
	w.zone("child", shopZone)
	w.claim("a/web", "web.shop", "")
	w.wait(time.Hour)
	w.wait(time.Hour)
	w.boot()
	w.l.Synced("Service")
	w.read("z")
	w.read("child")
	w.costs(0, w.publish)
}

func TestAStoredHolderOutlastsAChildZoneThatComesAndGoesWhileItsKindIsUnlisted(t *testing.T) {
	w := newWorld(t, open)
	w.boot()
	w.l.Watch("Ingress")
	w.l.Synced("Service")
	w.l.ExpectChildHolder("z", ChildHolder{nameOf("web.shop"), "A", objectOf("Ingress:a/web")})
	w.zone("child", shopZone)
	w.removeZone("child")
	w.read("z")
	w.claim("b/rival", "web.shop", ".2")
	w.claim("Ingress:a/web", "web.shop", ".1")
	w.has("web.shop .1 a/web")
}

func TestANameMovesThoughTheLeaderStoppedInTheMiddleOfTheMove(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/web", "web.shop", ".1")
	w.claim("a/web", "web.shop web.example.net.", ".1")
	w.claim("b/rival", "web.shop", ".2")
	w.claim("b/moved", "moved.shop", ".3")
	w.setZone("child", shopZone)
	w.store("child", nameOf("moved.shop"), w.stored["z"][nameOf("moved.shop")])
	w.restart()
	w.zoneHas("child", "moved.shop .3 b/moved", "web.shop .1 a/web")
}

func TestAHolderInTheParentComesFirstThoughItIsPaused(t *testing.T) {
	w := newWorld(t, open)
	w.put("web.shop", ".1", "us a/web")
	w.edit("b/rival", "web.shop", ".2")
	w.edit("a/web", "web.shop", ".1", paused)
	w.setZone("child", shopZone)
	w.restart()
	w.hears("b/rival", "NameTaken")

	w.claim("a/web", "web.shop", ".1")
	w.zoneHas("child", "web.shop .1 a/web")
}
