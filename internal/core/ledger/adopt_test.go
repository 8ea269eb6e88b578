package ledger

import (
	"testing"
	"time"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// adopting lets the namespace a adopt all but MX records, and b nothing.
const adopting = `domain: example.com
allow:
- {namespaces: [a], adopt: true, recordTypes: [A, AAAA, CNAME, TXT, NS]}
- {namespaceSelector: {}, recordTypes: [A, AAAA, CNAME, TXT, NS, MX]}
`

func TestARuleAdoptsOnlyUnmarkedRecordsThatEqualTheClaim(t *testing.T) {
	for name, test := range map[string]struct {
		foreign, owner, object, asked string
		adopted                       bool
	}{
		"an equal address":            {".1", "", "a/web", ".1", true},
		"both families":               {".1 ::1", "", "a/web", ".1 ::1", true},
		"a CNAME":                     {"x.example.net.", "", "a/web", "x.example.net.", true},
		"a delegation":                {"NS=ns.example.net.", "", "a/web", "NS=ns.example.net.", true},
		"two types at once":           {".1 TXT=hi", "", "a/web", ".1 TXT=hi", true},
		"an address, and a new type":  {".1", "", "a/web", ".1 TXT=hi", true},
		"another address":             {".1", "", "a/web", ".2", false},
		"some of the addresses":       {".1 .2", "", "a/web", ".1", false},
		"more addresses":              {".1", "", "a/web", ".1 ::1", false},
		"one of two families":         {".1 ::1", "", "a/web", ".1", false},
		"text at a foreign address":   {".1 TXT=hi", "", "a/web", "TXT=hi", false},
		"all or nothing":              {".1 TXT=hi", "", "a/web", ".1 TXT=other", false},
		"a type of another rule":      {"MX=mail", "", "a/web", "MX=mail", false},
		"a namespace of another rule": {".1", "", "b/web", ".1", false},
		"another cluster's":           {".1", "them a/web", "a/web", ".1", false},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, adopting)
			w.adopting = test.adopted
			w.plant("web", test.foreign, test.owner)
			if !test.adopted {
				w.costs(0, func() { w.claim(test.object, "web", test.asked) })
				w.hears(test.object, "NameTaken")
				return
			}
			w.costs(1, func() { w.claim(test.object, "web", test.asked) })
			w.hears(test.object, "Published")
			w.costs(0, w.restart)
			w.remove(test.object)
			w.has()
		})
	}
}

func TestARuleDoesNotAdoptRecordsThatWouldAnswerDifferently(t *testing.T) {
	for _, settings := range []record.Settings{{Proxied: record.On}, {Unmodelled: true}, {Routing: record.Routing{HealthCheckID: "check"}}} {
		w := newWorld(t, adopting)
		w.put("web", ".1", "")
		w.stored["z"][nameOf("web")][0].Settings = settings.Ref()
		w.restart()
		w.claim("a/web", "web", ".1")
		w.hears("a/web", "NameTaken", "zonesmith adopt")
	}
}

func TestAdoptionCountsAgainstTheQuota(t *testing.T) {
	w := newWorld(t, "{domain: example.com, allow: [{namespaces: [a], adopt: true, maxNames: 0}]}")
	w.plant("equal", ".1", "")
	w.plant("given", ".1", "us adopt:Service:a/web")
	w.claim("a/web", "equal given", ".1", oneByOne)
	w.hears("a/web", "QuotaExceeded QuotaExceeded")
}

func TestAClaimThatEndsBeforeItsWriteLeavesTheRecordAlone(t *testing.T) {
	for _, next := range []struct{ names, targets string }{{"web", ".2"}, {"web", ""}, {"", ""}} {
		w := newWorld(t, adopting)
		w.plant("web", ".1", "")
		w.l.SetClaim(w.edit("a/web", "web", ".1"))
		w.settle()
		w.costs(0, func() {
			w.claim("a/web", next.names, next.targets)
			w.wait(time.Hour)
		})
	}
}

func TestAnAddressThatIsLostDuringTheAdoptionIsHeld(t *testing.T) {
	w := newWorld(t, adopting)
	w.adopting = true
	w.plant("web", ".1", "")
	w.l.SetClaim(w.edit("a/web", "web", ".1"))
	w.settle()
	inFlight := w.outbox("z").Writes(1)
	w.l.SetClaim(w.edit("a/web", "web", ""))
	w.settle()
	w.fulfil("z", inFlight)
	w.publish()
	w.has("web .1 a/web")
	w.hears("a/web", "AddressHeld")
}

func TestGivenRecordsWaitForTheirObjectAndNoOther(t *testing.T) {
	w := newWorld(t, adopting)
	w.costs(0, func() {
		w.plant("web", ".1", "us adopt:Service:b/web")
		w.claim("a/copy", "web", ".1")
		w.claim("b/neighbour", "web", ".1")
		w.claim("b/web", "web", "")
		w.wait(time.Hour)
		w.restart()
	})
	w.hears("a/copy", "NameTaken", "an admin has given its A record to another namespace")
	w.hears("b/web", "NoAddress")
	w.costs(0, func() { w.claim("b/web", "web", "::1") })
	w.hears("b/neighbour", "NameTaken", "given its A record to Service b/web")
	w.adopting = true
	w.costs(1, func() { w.claim("b/web", "web", "lb.example.net.") })
	w.has("web lb.example.net. b/web")
}

func TestGivingABaseNameKeepsItsNamespacesUnderscoreNames(t *testing.T) {
	w := newWorld(t, adopting)
	w.plant("web", "TXT=hi", "")
	w.claim("b/challenge", "_acme-challenge.web", "TXT=token")
	w.hears("b/challenge", "Published")
	w.costs(0, func() {
		w.plant("web", "TXT=hi", "us adopt:Service:b/web")
		w.restart()
	})
	w.hears("b/challenge", "Published")
}

func TestGivenRecordsWaitNeitherForAReservationNorForOtherNames(t *testing.T) {
	w := newWorld(t, open)
	w.claim("b/old", "web", ".9")
	w.remove("b/old")
	w.plant("api", ".1", "")
	w.claim("a/web", "web api", ".2")
	w.adopting = true
	w.put("web", "TXT=hi", "them a/mail")
	w.plant("web", ".1", "us adopt:Service:a/web")
	w.has("api .1", "web .2 a/web", "web hi")
}

func TestAPoolTakesGivenRecordsInOneWrite(t *testing.T) {
	w := newWorld(t, open)
	w.plant("web", ".1 .2", "")
	w.claim("a/older", "web", ".1", shared)
	w.claim("a/web", "web", ".2", shared)
	w.adopting = true
	w.costs(1, func() { w.plant("web", ".1 .2", "us adopt:Service:a/web") })
	w.has("web .1,.2 a/web")
}

func TestAGivenSetThatTheObjectDoesNotReplaceIsNotSwept(t *testing.T) {
	w := newWorld(t, open)
	w.adopting = true
	w.plant("web", ".1 ::1", "us adopt:Service:a/web")
	w.claim("a/web", "web", ".2")
	w.wait(time.Hour)
	w.has("web .2 a/web", "web ::1 a/web")
}

func TestAnAdopterThatIsEditedDuringItsWriteKeepsTheName(t *testing.T) {
	w := newWorld(t, adopting)
	w.adopting = true
	w.plant("web", ".1", "")
	w.claim("a/older", "web", ".3")
	w.l.SetClaim(w.edit("a/web", "web", ".1"))
	w.settle()
	inFlight := w.outbox("z").Writes(1)
	w.l.SetClaim(w.edit("a/web", "web", ".2"))
	w.settle()
	w.fulfil("z", inFlight)
	w.publish()
	w.has("web .2 a/web")
}
