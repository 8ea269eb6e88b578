package ledger

import (
	"testing"
	"time"

	"github.com/zonesmith/zonesmith/internal/core/claim"
)

const childSpec = "domain: shop.example.com\nallow: [{namespaceSelector: {}}]"

func TestConsentOutlastsTheHolderThatGaveIt(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/web", "web", ".1", sharedWith("b"))
	w.claim("a/mail", "web", "MX=mx")
	w.claim("b/web", "web", ".2")
	w.remove("a/web")
	w.hears("b/web", "NameTaken")
	w.remove("a/mail")
	w.has("web .2 b/web")
}

func TestABaseNamePassesIfItsUnderscoreNamesAgree(t *testing.T) {
	for _, agrees := range []bool{true, false} {
		w := newWorld(t, open)
		w.claim("a/web", "web", ".1", sharedWith("b"))
		if w.claim("a/dmarc", "_dmarc.web", "TXT=x"); agrees {
			w.claim("a/dmarc", "_dmarc.web", "TXT=x", sharedWith("b"))
		}
		w.claim("b/web", "web", ".2")
		if w.remove("a/web"); agrees {
			w.has("web .2 b/web")
		} else {
			w.has("_dmarc.web x a/dmarc")
		}
	}
}

func TestAFreedBaseNamePassesOnceItsUnderscoreNamesAgree(t *testing.T) {
	for how, agree := range map[string]func(*world){
		"by going":       func(w *world) { w.remove("a/dmarc") },
		"by shared-with": func(w *world) { w.claim("a/dmarc", "_dmarc.web", "TXT=x", sharedWith("b")) },
	} {
		t.Run(how, func(t *testing.T) {
			w := newWorld(t, open)
			w.claim("a/web", "web", ".1", sharedWith("b"))
			w.claim("a/dmarc", "_dmarc.web", "TXT=x")
			w.claim("b/web", "web", ".2")
			w.remove("a/web")
			w.hears("b/web", "NameTaken", "underscore name")
			agree(w)
			w.has("web .2 b/web")
		})
	}
}

func TestAHandedUnderscoreNamePassesOnceTheLastOtherIsFreed(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/dmarc", "_dmarc.web", "TXT=x", sharedWith("b"))
	w.claim("a/spf", "_spf.web", "TXT=x")
	w.claim("b/dmarc", "_dmarc.web", "TXT=y")
	w.remove("a/dmarc")
	w.hears("b/dmarc", "NameTaken", "underscore name")
	w.remove("a/spf")
	w.has("_dmarc.web y b/dmarc")
}

func TestAnEditOfAnUnderscoreNameJudgesNoRivalForItsHandedBaseName(t *testing.T) {
	steps := func(rivals int) int {
		w := newWorld(t, open)
		w.claim("b/web", "web", ".1", sharedWith("c"))
		w.claim("b/dmarc", "_dmarc.web", "TXT=x")
		w.claim("c/web", "web", ".2")
		eachOf(rivals, func(object, _ string, _ int) { w.claim(object, "web", ".3") })
		w.remove("b/web")
		before := w.l.Steps()
		w.claim("b/dmarc", "_dmarc.web", "TXT=y", paused)
		w.claim("b/dmarc", "_dmarc.web", "TXT=y")
		return w.l.Steps() - before
	}
	if few, many := steps(10), steps(100); few != many {
		t.Errorf("the edits take %d steps beside 10 rivals, and %d beside 100", few, many)
	}
}

func TestAHandedNameDoesNotWaitForItsRecipientsOtherNames(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/web", "one two", ".1", sharedWith("b"))
	w.claim("b/web", "one two", ".2")
	w.costs(1, func() { w.claim("a/web", "two", ".1", sharedWith("b")) })
	w.has("one .2 b/web", "two .1 a/web")
}

func TestAReservationMovesWithItsName(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/web", "web.shop", ".1")
	w.claim("b/web", "web.shop", ".2")
	w.remove("a/web")
	w.zone("child", childSpec)
	w.hears("b/web", "NameReserved")
	w.removeZone("child")
	w.hears("b/web", "NameReserved")
	w.wait(10 * time.Minute)
	w.has("web.shop .2 b/web")
}

func TestConsentMovesIntoAChildZoneThatIsAddedDuringARestart(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/web", "web.shop", ".1", sharedWith("b"))
	w.claim("b/web", "web.shop", ".2")
	w.restartAfter(func() {
		w.edit("a/web", "", "")
		w.setZone("child", childSpec)
	})
	w.l.ExpectRestore("child", Wait{})
	w.read("child")
	w.publish()
	w.zoneHas("child", "web.shop .2 b/web")
}

func TestAReleaseInAPausedZoneSurvivesARestart(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/web", "web", ".1")
	w.claim("b/web", "web", ".2")
	w.zone("z", open+"paused: true")
	w.remove("a/web")
	w.l.Release("z", w.l.Reservations("z")[0])
	w.publish()
	w.restartAfter(func() {})
	w.costs(1, func() { w.zone("z", open) })
	w.has("web .2 b/web")
}

func TestADelegationIsAdoptedWithItsGlue(t *testing.T) {
	w := newWorld(t, open)
	w.adopting = true
	w.put("sub", "NS=ns.sub.example.com.", "us adopt:Service:a/cut")
	w.plant("ns.sub", ".53", "us adopt:Service:a/glue")
	w.claim("a/cut", "sub", "NS=ns.sub.example.com.")
	w.claim("a/glue", "ns.sub", ".53")
	w.hears("a/cut", "Published")
	w.hears("a/glue", "Published")
}

func TestTheRecordsOfAKindThatIsWatchedNoLongerStay(t *testing.T) {
	w := newWorld(t, open)
	w.l.Synced("Widget")
	w.claim("Widget:a/web", "web", ".1")
	w.costs(0, func() {
		w.l.SetClaimUnexplained(claim.Claim{Object: objectOf("Widget:a/web")})
		w.l.Unwatch("Widget")
		w.wait(time.Hour)
	})
	w.claim("b/web", "web", ".2")
	w.hears("b/web", "NameTaken")
	w.l.Watch("Widget")
	w.l.SetClaim(w.edit("Widget:a/web", "web", ".3"))
	w.l.Synced("Widget")
	w.publish()
	w.has("web .3 a/web")
}
