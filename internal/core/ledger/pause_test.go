package ledger

import (
	"testing"
	"time"

	"github.com/zonesmith/zonesmith/internal/core/claim"
)

func paused(c *claim.Claim) { c.Paused = true }

func TestAPausedObjectsRecordsStayWhateverItAsksFor(t *testing.T) {
	ttl := last(func(r *claim.Request) { r.TTL = new(uint32(60)) })
	for name, test := range map[string]struct {
		names, targets string
		option         option
		causes         string
		resumed        []string
	}{
		"the same":        {"web", ".1 TXT=hi", oneByOne, "Published", []string{"web .1 a/web", "web hi a/web"}},
		"another address": {"web", ".2 TXT=hi", oneByOne, "Paused", []string{"web .2 a/web", "web hi a/web"}},
		"another TTL":     {"web", ".1 TXT=hi", ttl, "Paused", []string{"web .1 a/web", "web hi a/web"}},
		"fewer types":     {"web", ".1", oneByOne, "Paused", []string{"web .1 a/web"}},
		"a CNAME":         {"web", "lb.example.net.", oneByOne, "Paused", []string{"web lb.example.net. a/web"}},
		"no address":      {"web", "", oneByOne, "Paused", []string{"web .1 a/web"}},
		"another name":    {"new", ".1", oneByOne, "Paused Paused", []string{"new .1 a/web"}},
		"no name":         {"", "", oneByOne, "Paused", nil},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, open)
			w.claim("a/web", "web", ".1 TXT=hi")
			w.costs(0, func() {
				w.claim("a/web", test.names, test.targets, test.option, paused)
				w.hears("a/web", test.causes)
				w.wait(time.Hour)
				w.restart()
				w.wait(time.Hour)
				w.hears("a/web", test.causes)
			})
			w.braked = true
			w.claim("a/web", test.names, test.targets, test.option)
			w.has(test.resumed...)
		})
	}
}

func TestAPauseIsNoWayRoundTheRules(t *testing.T) {
	const narrow = "domain: example.com\nallow: [{namespaces: [a], targetCIDRs: [192.0.2.0/30]}]"
	for name, test := range map[string]struct {
		names, targets, zone string
		want                 []string
	}{
		"the grant is withdrawn":              {"web", ".9", "domain: example.com", nil},
		"also for a name that it has dropped": {"", "", "domain: example.com", nil},
		"the target is forbidden":             {"web", ".9", narrow, nil},
		"also at a name that it has dropped":  {"", "", narrow, nil},
		"it asks for an allowed target":       {"web", ".1", narrow, []string{"web .1 a/web"}},
	} {
		for _, restart := range []bool{false, true} {
			t.Run(name, func(t *testing.T) {
				w := newWorld(t, open)
				w.claim("a/web", "web", ".9")
				w.claim("a/web", test.names, test.targets, paused)
				if w.setZone("z", test.zone); restart {
					w.restart()
				}
				w.publish()
				w.has(test.want...)
			})
		}
	}
}

func TestAPausedObjectKeepsItsRecordsIfItAsksForAForbiddenTarget(t *testing.T) {
	w := newWorld(t, "domain: example.com\nallow: [{namespaces: [a], targetCIDRs: [192.0.2.0/24]}]")
	w.claim("a/web", "web", ".1")
	w.costs(0, func() {
		w.claim("a/web", "web", "198.51.100.1", paused)
		w.restart()
	})
	w.hears("a/web", "NotAllowed")
}

func TestAPauseHoldsNobodyElseUp(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/paused", "web", ".1", shared)
	w.claim("a/member", "web", ".2", shared)
	w.claim("a/paused", "web free", ".11", shared, paused)

	w.claim("a/member", "web", ".3", shared)
	w.claim("a/text", "web", "TXT=hi")
	w.claim("b/younger", "free", ".4")
	w.costs(0, w.restart)
	w.has("free .4 b/younger", "web .1,.3 a/paused", "web hi a/text")
	w.remove("a/member")
	w.has("free .4 b/younger", "web .1 a/paused", "web hi a/text")
	w.remove("a/paused")
	w.has("free .4 b/younger", "web hi a/text")
}

func TestKeptNamesCountAgainstTheQuota(t *testing.T) {
	w := newWorld(t, "domain: example.com\nallow: [{namespaces: [a], maxNames: 1}]")
	w.claim("a/web", "web", ".1")
	w.claim("a/web", "", "", paused)
	w.claim("a/more", "more", ".2")
	w.hears("a/more", "QuotaExceeded")
	w.restart()
	w.hears("a/more", "QuotaExceeded")
}

func TestAHandEditOfAPausedObjectsRecordStands(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/web", "web", ".1")
	w.claim("a/web", "web", ".1", paused)
	w.costs(0, func() { w.plant("web", ".99", "us a/web") })
	w.hears("a/web", "Paused")
	w.claim("a/web", "web", ".1")
	w.has("web .1 a/web")
}

func TestAPausedObjectGetsItsBrakedRecordsBackWithItsGrant(t *testing.T) {
	w := newWorld(t, open)
	w.braked = true
	w.claim("a/web", "web old", ".1")
	w.claim("a/web", "web", ".2", paused)
	w.zone("z", "domain: example.com")
	w.zone("z", open)
	w.braked = false
	w.costs(0, w.publish)
	w.hears("a/web", "Paused Paused")
}

func TestAPausedObjectsNamesMoveToAChildZone(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/web", "web.eu old.eu", ".1")
	w.claim("a/web", "web.eu", ".2", paused)
	w.zone("child", "domain: eu.example.com\nallow: [{namespaces: [a]}]")
	w.zoneHas("child", "old.eu .1 a/web", "web.eu .1 a/web")
}

func TestATransferWaitsForPausedObjects(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/old", "web", ".1")
	w.costs(0, func() {
		w.claim("a/old", "web", ".1", transferTo("b"), paused)
		w.claim("b/new", "web", ".2")
		w.warned("a/old", "Service a/old is no longer paused")
		w.claim("b/new", "web", ".2", paused)
		w.claim("a/old", "web", ".1", transferTo("b"))
	})
	w.claim("b/new", "web", ".2")
	w.has("web .2 b/new")
}

func TestAPausedMemberOfAPoolKeepsItsTargetsThroughARestart(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/holder", "web", ".1", shared)
	w.claim("a/member", "web", ".2 ::2", shared)
	w.claim("a/member", "web", ".2 ::2", shared, paused)
	w.costs(0, w.restart)
	w.hears("a/member", "Published")

	w.costs(0, func() { w.claim("a/member", "web", ".3", shared, paused) })
	w.costs(0, w.restart)
	w.claim("a/member", "web", ".3", shared)
	w.has("web .1,.3 a/holder")
}

func TestARestartDoesNotPublishAPausedMembersNewTTL(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/holder", "web", ".1", setID("blue"))
	w.claim("a/member", "web", ".2", setID("green"))
	w.costs(0, func() {
		w.claim("a/member", "web", ".2", setID("green"), paused, func(c *claim.Claim) { c.Requests[0].TTL = new(uint32(77)) })
	})
	w.costs(0, w.restart)
}
