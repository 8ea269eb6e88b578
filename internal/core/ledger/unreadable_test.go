package ledger

import (
	"strings"
	"testing"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
)

// spoil makes an object one whose requests cannot be worked out.
func (w *world) spoil(object string) {
	c := claim.Claim{Object: objectOf(object), Refusal: claim.Problemf(v1alpha1.CauseUnreadable, "mend it"), KeepsRecords: true}
	w.claims[c.Object] = c
	w.l.SetClaim(c)
	w.publish()
}

func TestAnUnreadableObjectKeepsItsRecords(t *testing.T) {
	for _, restarts := range []bool{false, true} {
		spoilt := func() *world {
			w := newWorld(t, open)
			w.claim("a/holder", "old web", ".1")
			w.costs(0, func() {
				if w.spoil("a/holder"); restarts {
					w.restart()
				}
				w.claim("b/rival", "web", ".2")
			})
			w.hears("a/holder", "Unreadable", "mend it")
			w.hears("b/rival", "NameTaken")
			w.has("old .1 a/holder", "web .1 a/holder")
			return w
		}

		w := spoilt()
		w.claim("a/holder", "web", ".3")
		w.has("web .3 a/holder")

		w = spoilt()
		w.remove("b/rival")
		w.remove("a/holder")
		w.has()
	}
}

func TestTheWorkForOneUnreadableObjectDoesNotGrowWithTheOthers(t *testing.T) {
	checkFlat(t, func(n int) (*world, func()) {
		w := newWorld(t, open)
		eachOf(n, func(object, label string, _ int) { w.edit(object, label, ".1") })
		w.restart()
		eachOf(n, func(object, _ string, _ int) { w.spoil(object) })
		w.restart()
		return w, func() {
			w.remove("a/n5")
			w.claim("a/n6", "renamed", ".1")
			for name, want := range map[string]int{"n5": 0, "n6": 0, "renamed": 1, "n7": 1} {
				if got := w.stored["z"][nameOf(name)]; len(got) != want {
					t.Errorf("%s has the sets %v, want %d", name, got, want)
				}
			}
		}
	})
}

func TestTheRecordsOfAnUnreadableObjectMoveBetweenZones(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/web", "web.int", ".1")
	w.spoil("a/web")
	w.zone("child", strings.Replace(open, "example.com", "int.example.com", 1))
	if got := w.stored["child"][nameOf("web.int")]; len(got) != 1 {
		t.Errorf("the new child zone has %v", got)
	}
	delete(w.stored["z"], nameOf("web.int"))
	w.read("z")
	w.removeZone("child")
	w.has("web.int .1 a/web")
}

func TestAnObjectThatIsRefusedBeforeTheZoneIsReadStaysInItsPool(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/holder", "web", ".1", shared)
	w.claim("a/member", "web", ".2", shared)
	w.edit("a/member", "web new", ".2", shared)
	w.costs(0, func() {
		w.boot()
		w.l.Synced("Service")
		w.spoil("a/member")
		w.read("z")
		w.publish()
	})
}
