package ledger

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

func TestARefusedNameWithholdsNewNamesButTakesNoneDown(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/web", "web", ".1")
	w.claim("a/web", "web new typo.example.con.", ".2")
	w.restart()
	w.has("web .2 a/web")
	w.hears("a/web", "Published Withheld NotAllowed",
		`hostname "typo.example.con" does not match any allowed DNS domain in the namespace (allowed: example.com)`)

	w.claim("b/other", "new", ".3")
	w.has("new .3 b/other", "web .2 a/web")
}

func TestWithheldNamesAreTakenWhenTheObstacleGoes(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/holder", "one", ".1")
	w.claim("a/both", "one two", ".2")
	w.has("one .1 a/holder")
	w.remove("a/holder")
	w.has("one .2 a/both", "two .2 a/both")
}

func TestNamesJudgedOneByOneSkipWhatLiesInNoZone(t *testing.T) {
	w := newWorld(t, open)
	w.claim("b/holder", "taken", ".9")
	w.claim("a/web", "web taken web.example.net.", ".1", oneByOne)
	w.hears("a/web", "Published NameTaken NoZone")

	w.claim("a/web", "web web.example.net.", ".1", oneByOne)
	if s := w.l.Report(objectOf("a/web")).Summary(); !s.Ready || s.Message == "" {
		t.Errorf("a skipped name should be shown and fail nothing, got %+v", s)
	}
	w.claim("a/web", "web web.example.net.", ".1", func(c *claim.Claim) { c.Requests[1].Origin = claim.Implied })
	w.hears("a/web", "Published")

	w.zone("net", "domain: example.net\nallow: [{namespaces: [a]}]")
	w.hears("a/web", "Published Published")
}

func TestAnUnreadZoneGetsNoWriteAndHoldsUpItsClaims(t *testing.T) {
	w := newWorld(t, open)
	w.setZone("net", "domain: example.net\nallow: [{namespaces: [a]}]")
	w.costs(0, func() { w.claim("a/web", "web web.example.net.", ".1") })
	w.hears("a/web", "Withheld Syncing")
	w.outbox("net").Fail("ServerUnreachable")
	w.publish()
	w.hears("a/web", "Withheld BackendError", "ServerUnreachable")
	if cause := w.l.Report(objectOf("a/web")).Summary().Cause; cause != v1alpha1.CauseBackendError {
		t.Errorf("the summary blames %s", cause)
	}
	w.read("net")
	w.publish()
	w.hears("a/web", "Published Published")
}

func TestANameIsPublishedOnlyOnceTheBackendHasAcceptedIt(t *testing.T) {
	w := newWorld(t, open)
	w.l.SetClaim(w.edit("a/web", "web bad", ".1"))
	w.settle()
	w.hears("a/web", "Writing Writing")

	w.outbox("z").Refuse(w.outbox("z").Writes(1)[0], "no, thanks")
	w.publish()
	w.hears("a/web", "Published BackendRefused", "no, thanks")
	w.outbox("z").RetryRefused()
	w.publish()
	w.hears("a/web", "Published Published")
}

func TestANameGivenUpWhileItIsBeingWrittenIsRemoved(t *testing.T) {
	w := newWorld(t, open+"reserveFor: 0s")
	w.braked = true
	w.l.SetClaim(w.edit("a/web", "web", ".1"))
	w.settle()
	inFlight := w.outbox("z").Writes(1)
	w.l.SetClaim(w.edit("a/web", "", ""))
	w.settle()
	w.fulfil("z", inFlight)
	w.publish()
	w.has()
}

func TestAClaimRefusedAsAWholeKeepsWhatItHas(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/web", "web old", ".1")
	w.claim("a/web", "web new", ".2", func(c *claim.Claim) { c.Refusal = claim.Problemf(v1alpha1.CauseTooManyNames, "too many") })
	w.costs(0, w.restart)
	w.has("web .2 a/web")
	w.hears("a/web", "TooManyNames")
}

func TestDerivedNamesFollowTheirParentAndHoldNothingUp(t *testing.T) {
	w := newWorld(t, open)
	w.claim("b/squatter", "1.db", ".9")
	w.claim("a/db", "db", ".1 .2", derive("0.db", ".1"), derive("1.db", ".2"))
	w.hears("a/db", "Published Published NameTaken")

	w.claim("c/rival", "db", ".3", derive("2.db", ".3"))
	w.hears("c/rival", "NameTaken")
	w.has("0.db .1 a/db", "1.db .9 b/squatter", "db .1,.2 a/db")
}

func TestQuota(t *testing.T) {
	w := newWorld(t, `domain: example.com
allow:
- {namespaceSelector: {}, maxNames: 2}
- {namespaceSelector: {}, subdomains: ["{namespace}.example.com"]}`)
	w.claim("a/free", "1.a 2.a 3.a", ".1")
	w.claim("a/one", "one", ".1")
	w.claim("a/pair", "two three", ".2")
	w.hears("a/pair", "Withheld QuotaExceeded", "quota of 2")
	w.claim("b/other", "four five", ".3")
	w.hears("b/other", "Published Published")

	w.remove("a/one")
	w.hears("a/pair", "Published Published")
	w.claim("a/sharer", "two", ".2")
	w.hears("a/sharer", "Published")

	w.zone("z", "domain: example.com\nallow: [{namespaceSelector: {}, maxNames: 1}]")
	w.costs(0, w.restart)
	w.hears("a/pair", "Published Published")
}

func TestLabelsDecideAtOnce(t *testing.T) {
	w := newWorld(t, "domain: example.com\nallow: [{namespaceSelector: {matchLabels: {tier: gold}}}]")
	w.claim("a/web", "web", ".1")
	w.hears("a/web", "NotAllowed", "none is allowed")
	w.label("a", "gold")
	w.has("web .1 a/web")
	w.label("a", "lead")
	w.has()
}

func TestTheLongestZoneDecidesAndAParentNeverSweepsAChild(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/web", "web.int mint", ".1")
	w.zone("child", "domain: int.example.com\nallow: [{namespaces: [b]}]")
	w.hears("a/web", "NotAllowed Published")
	w.costs(0, w.restart)

	w.costs(1, func() { w.claim("b/db", "db.int", ".2") })
	w.zoneHas("child", "db.int .2 b/db")
	w.has("mint .1 a/web", "web.int .1 a/web")

	w.removeZone("child")
	w.zoneHas("child", "db.int .2 b/db")
	w.has("db.int .2 b/db", "mint .1 a/web", "web.int .1 a/web")
}

func TestViews(t *testing.T) {
	w := newWorld(t, open)
	w.zone("inner", "domain: example.com\nview: internal\nallow: [{namespaces: [a]}]")
	w.claim("b/public", "pub", ".1")
	w.claim("a/both", "both", ".2")
	w.claim("a/private", "pub", ".3", inView("internal"))
	w.claim("a/typo", "typo", ".4", inView("intern"), oneByOne)
	w.has("both .2 a/both", "pub .1 b/public")
	w.zoneHas("inner", "both .2 a/both", "pub .3 a/private")
	w.hears("b/public", "Published")
	w.hears("a/typo", "NotAllowed", `no zone of the view "intern"`)

	w.l.SetClaim(w.edit("a/both", "both", ".5"))
	w.settle()
	w.fulfil("z", w.outbox("z").Writes(1))
	w.hears("a/both", "Writing")
}

func TestWhatABackendCannotStoreIsRefused(t *testing.T) {
	w := newWorld(t, open)
	w.abilities = record.Abilities{Types: []record.Type{record.A, record.CNAME}, MaxTargets: 2, CheckNew: func(s record.Set) error {
		if s.Name == nameOf("marker") {
			return errors.New("that is a marker's name")
		}
		return nil
	}}
	w.restart()
	w.claim("a/v6", "v6", "::1")
	w.hears("a/v6", "Unsupported", "no AAAA records")
	w.claim("a/id", "id", ".1", setID("blue"))
	w.hears("a/id", "Unsupported", "set-identifier")
	w.claim("a/marker", "marker", ".1")
	w.hears("a/marker", "Unsupported", "marker's name")
	w.plant("marker", ".9", "us a/marker")
	w.hears("a/marker", "Published")
	w.remove("a/marker")
	w.claim("a/apex", "@ www", "lb.example.net.", oneByOne)
	w.hears("a/apex", "InvalidTarget Published", "apex")
	w.claim("a/many", "many", ".3 .2 .1")
	w.has("many .1,.2 a/many", "www lb.example.net. a/apex")
	if warnings := w.l.Report(objectOf("a/many")).Warnings; len(warnings) != 1 {
		t.Errorf("want a warning about the dropped target, got %v", warnings)
	}

	w.abilities.Aliases = true
	w.restart()
	if sets := w.stored["z"]["example.com"]; len(sets) != 1 || !sets[0].Alias {
		t.Errorf("want an alias at the apex, got %+v", sets)
	}
}

func TestAccess(t *testing.T) {
	w := newWorld(t, `domain: example.com
allow: [{namespaces: [a, b], subdomains: ["{namespace}.example.com", shop.example.com]}]`)
	w.claim("a/fine", "web.a", ".1")
	w.claim("a/mixed", "x.example.net. wait.a web.b", "", oneByOne)
	w.claim("b/other", "web.a", ".1")
	w.wait(time.Second)

	if got := w.l.Names("z"); !slices.Equal(got, []record.Name{nameOf("wait.a"), nameOf("web.a")}) {
		t.Errorf("the zone has the names %v", got)
	}
	status, _ := w.l.Access("a")
	status.Sort()
	var got []string
	for _, n := range status.Unpublished {
		got = append(got, n.Object.Name+" "+string(n.Name)+" "+string(n.Outcome()))
	}
	want := []string{"mixed web.b.example.com Refused", "mixed wait.a.example.com Pending", "mixed x.example.net Skipped"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("unpublished (-want +got):\n%s%+v", diff, status)
	}
	if diff := cmp.Diff([]string{"a.example.com", "shop.example.com"}, status.AllowedDomains); diff != "" {
		t.Errorf("allowed domains (-want +got):\n%s", diff)
	}

	w.boot()
	if _, known := w.l.Access("a"); known {
		t.Error("there is an answer before the zone has been read")
	}
}

func TestAClaimThatIsNotToldWhichNamesFitStillGetsItsTurn(t *testing.T) {
	w := newWorld(t, "{domain: example.com, allow: [{namespaces: [a], maxNames: 2}]}")
	w.claim("a/holder", "web", ".1")
	eachOf(maxWaitingTogether, func(object, label string, _ int) { w.claim(object, label+" www."+label+" api."+label, ".1") })
	w.claim("a/pair", "one two", ".1")
	w.hears("a/pair", "QuotaExceeded QuotaExceeded", "quota of 2")
	w.remove("a/holder")
	w.hears("a/pair", "Published Published")
}
