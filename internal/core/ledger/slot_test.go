package ledger

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

const addressesOnly = "{domain: example.com, allow: [{namespaceSelector: {}}]}"

// malformed adds a set that the source could not read. The type may be empty.
func malformed(t record.Type) option {
	return func(c *claim.Claim) {
		c.Requests[0].Malformed = append(c.Requests[0].Malformed, claim.MalformedSet{Type: t, Problem: claim.Problemf(v1alpha1.CauseInvalidTarget, "mistyped")})
	}
}

func TestEachTypeHasItsOwnHolderWithinOneNamespace(t *testing.T) {
	w := newWorld(t, open)
	w.claim("b/older", "other", ".9")
	w.claim("a/web", "shop", ".1")
	w.claim("a/mail", "shop", "MX=mx. TXT=spf")
	w.claim("a/second", "shop", "TXT=other")
	w.claim("b/older", "shop", "SRV=theirs")
	w.hears("a/mail", "Published")
	w.hears("a/second", "NameTaken", "held by Service a/mail")
	w.hears("b/older", "NameTaken", "another namespace")
	w.costs(0, w.restart)
	w.has("shop .1 a/web", "shop mx. a/mail", "shop spf a/mail")

	w.costs(1, func() { w.remove("a/mail") })
	w.has("shop .1 a/web", "shop other a/second")
	w.remove("a/web")
	w.wait(time.Hour)
	w.has("shop other a/second")
	w.remove("a/second")
	w.hears("b/older", "NameReserved")
}

func TestACNAMEStandsAloneAndAnAliasDoesNot(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/web", "shop", ".1")
	w.claim("a/mail", "shop", "MX=mx.")
	w.costs(0, func() { w.claim("a/web", "shop", "lb.example.net.") })
	w.hears("a/web", "NameTaken", "Service a/mail has MX records")
	w.costs(0, w.restart)

	w.costs(1, func() { w.remove("a/mail") })
	w.has("shop lb.example.net. a/web")
	w.costs(0, func() { w.claim("a/web", "shop", "lb.example.net. TXT=hi") })
	w.hears("a/web", "InvalidTarget", "beside CNAME")

	w.abilities.Aliases = true
	w.restart()
	w.claim("a/apex", "@", "lb.example.net. MX=mx.")
	w.hears("a/apex", "Published")
}

func TestARefusedTypeLeavesTheOthersFollowing(t *testing.T) {
	for name, test := range map[string]struct {
		spec, extra, cause string
		options            []option
	}{
		"not allowed":                  {addressesOnly, "TXT=hi", "NotAllowed", nil},
		"not allowed, but an address":  {addressesOnly, "HTTPS=1", "NotAllowed", nil},
		"not stored by the backend":    {open, "SRV=x", "Unsupported", nil},
		"beside someone else's record": {open, "MX=ours.", "NameTaken", nil},
		"malformed":                    {open, "", "InvalidTarget", []option{malformed(record.TXT)}},
		"malformed, and an address":    {open, "", "InvalidTarget", []option{malformed(record.AAAA)}},
		"unknown":                      {open, "", "InvalidTarget", []option{malformed("")}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, test.spec)
			w.abilities.Types = slices.DeleteFunc(record.Types(), func(t record.Type) bool { return t == record.SRV })
			w.plant("www", "MX=theirs.", "")
			w.claim("a/www", "www", ".1")
			w.costs(0, func() { w.claim("a/www", "www", ".1 "+test.extra, test.options...) })
			w.claim("a/www", "www", ".2 "+test.extra, test.options...)
			w.costs(0, w.restart)
			w.has("www .2 a/www", "www theirs.")
			w.hears("a/www", test.cause)

			w.claim("a/lax", "lax", ".3 "+strings.TrimPrefix(test.extra, "MX=ours."), append(test.options, oneByOne)...)
			w.has("lax .3 a/lax", "www .2 a/www", "www theirs.")
		})
	}
}

func TestAnAllOrNothingClaimTakesNoNewNameButAddsTypesToItsOwn(t *testing.T) {
	w := newWorld(t, addressesOnly)
	w.claim("a/www", "www", ".1 TXT=hi")
	w.has()
	w.claim("a/www", "www", ".1")
	w.claim("a/www", "www new", ".1 TXT=hi SRV=x")
	w.has("www .1 a/www", "www x a/www")
}

func TestAMalformedSetKeepsItsLastRecords(t *testing.T) {
	for _, typ := range []record.Type{record.MX, ""} {
		w := newWorld(t, open)
		w.claim("a/www", "www", ".1 MX=mx. TXT=hi")
		w.claim("a/www", "www", ".2 TXT=hi", malformed(typ))
		w.costs(0, w.restart)
		w.has("www .2 a/www", "www mx. a/www", "www hi a/www")

		w.claim("a/www", "www", ".2", malformed(typ))
		w.has("www .2 a/www", "www mx. a/www")
		w.claim("a/www", "www", ".2")
		w.has("www .2 a/www")
	}
}

func TestATypeThatTheBackendRefusesFreezesNoOther(t *testing.T) {
	w := newWorld(t, open)
	w.refuses = func(c record.Change) bool { return has(c.New, record.TXT) }
	w.claim("a/web", "www", ".1")
	w.claim("a/mail", "www", "TXT=hi")
	w.hears("a/mail", "BackendRefused")
	w.claim("a/web", "www", ".2")
	w.hears("a/web", "Published")
	w.has("www .2 a/web")

	w.refuses = nil
	w.outbox("z").RetryRefused()
	w.publish()
	w.hears("a/mail", "Published")
	w.has("www .2 a/web", "www hi a/mail")
}

func TestACNAMEGoesOnlyWithASetThatTheBackendAccepts(t *testing.T) {
	w := newWorld(t, open)
	w.refuses = func(c record.Change) bool { return has(c.New, record.TXT) }
	w.claim("a/web", "www", "lb.example.net.")
	w.claim("a/web", "www", ".1 TXT=hi")
	w.hears("a/web", "BackendRefused")
	w.has("www .1 a/web")
}

func TestASetThatNoEditDropsWaitsForTheBrake(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/www", "www", ".1 ::1 MX=mx.")
	w.braked = true
	w.costs(0, func() { w.zone("z", "{domain: example.com, allow: [{namespaces: [a], recordTypes: [A, CNAME]}]}") })
	if sweep := w.outbox("z").Sweep(); len(sweep) != 1 || len(sweep[0].Sets) != 2 || sweep[0].Whole {
		t.Fatalf("the sweep is %+v, want the AAAA and the MX", sweep)
	}
	w.claim("a/www", "www", ".2 ::1 MX=mx.")
	w.has("www .2 a/www", "www ::1 a/www", "www mx. a/www")

	w.costs(0, func() { w.claim("a/www", "www", "lb.example.net.") })
	w.hears("a/www", "DeletionPending", "old MX records")
	w.braked = false
	w.publish()
	w.has("www lb.example.net. a/www")
}

func TestASetThatAnEditDropsNeedsNoBrake(t *testing.T) {
	w := newWorld(t, open)
	w.braked = true
	w.claim("a/www", "www", ".1 ::1 MX=mx.")
	w.claim("a/www", "www", ".1")
	w.has("www .1 a/www")

	w.claim("a/www", "www", ".1 ::1 MX=mx.")
	w.edit("a/www", "www", ".1")
	w.costs(0, w.restart)
}

func TestATrustedNamespaceHoldsATypeUnderItsHostsMarker(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/mail", "shop", "MX=mx.", sharedWith("b"))
	w.claim("b/web", "shop", ".1")
	w.has("shop .1 a/mail", "shop mx. a/mail")
	w.claim("a/mail", "shop", ".2 MX=mx.", sharedWith("b"))
	w.costs(0, w.restart)
	w.hears("b/web", "Published")

	w.claim("a/mail", "shop", "MX=mx.")
	w.has("shop mx. a/mail")
	w.hears("b/web", "NameTaken")
}

func TestAPoolThatIsMarkedWithOneHolderForAllTypesNeedsNoWrite(t *testing.T) {
	w := newWorld(t, open)
	w.put("shop", ".1 MX=mx.", "us a/web")
	w.edit("a/web", "shop", ".1", shared)
	w.edit("a/mail", "shop", "MX=mx.", shared)
	w.costs(0, w.restart)
	w.hears("a/mail", "Published")
	w.claim("a/mail", "shop", "MX=new.", shared)
	w.has("shop .1 a/web", "shop new. a/mail")
}

func TestATakeOverKeepsAnotherNamespacesRecordsAtTheName(t *testing.T) {
	w := newWorld(t, open)
	w.put("shop", "MX=mx.", "us b/mail")
	w.put("shop", ".1", "us a/web")
	w.edit("b/mail", "shop", "MX=mx.")
	w.edit("a/web", "shop", ".2")
	w.restart()
	w.has("shop .2 a/web", "shop mx. b/mail")
	w.hears("b/mail", "NameTaken", "another namespace")
	w.costs(0, func() { w.claim("b/mail", "shop", "MX=new. TXT=hi") })
	w.remove("b/mail")
	w.has("shop .2 a/web")
}

func TestANameCountsOnceAgainstAQuota(t *testing.T) {
	w := newWorld(t, "{domain: example.com, allow: [{namespaces: [a], maxNames: 1, recordTypes: [A, MX]}, {namespaces: [a], recordTypes: [TXT]}]}")
	w.claim("a/one", "one", ".1 MX=mx.")
	w.claim("a/text", "one two", "TXT=hi")
	w.hears("a/text", "Published Published")
	w.claim("a/two", "two", ".2")
	w.hears("a/two", "QuotaExceeded")
}

func TestMailAndServiceNamesOutlastAForeignAddressAtTheirBase(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/mail", "s1._domainkey.x _dmarc.x _sip._tcp.x _acme-challenge.x", "TXT=hi", oneByOne)
	w.plant("x", ".9", "")
	w.costs(0, w.restart)
	w.hears("a/mail", "Published Published Published NameTaken")

	w.claim("a/new", "s2._domainkey.x _proof.x", "TXT=hi", oneByOne)
	w.hears("a/new", "NameTaken NameTaken")
	w.zone("z", "{domain: example.com, allow: [{namespaces: [a], subdomains: [x.example.com], recordTypes: [TXT]}]}")
	w.hears("a/new", "Published NameTaken")
}

// mistyped adds a set of an unknown type.
func mistyped(text string) option {
	return func(c *claim.Claim) {
		c.Requests[0].Malformed = append(c.Requests[0].Malformed, claim.MalformedSet{Problem: claim.Problemf(v1alpha1.CauseInvalidTarget, "%s is no type", text)})
	}
}

func TestASecondMistypedTypeStaysLikeTheFirst(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/web", "web", ".1 MX=mx. TXT=hi")
	w.claim("a/web", "web", ".1 TXT=hi", mistyped("XM"))
	w.claim("a/web", "web", ".1", mistyped("XM"), mistyped("TEXT"))
	w.has("web .1 a/web", "web mx. a/web", "web hi a/web")
}

func TestAPoolMembersMistypedTypeSurvivesARestart(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/one", "web", "MX=one.", shared)
	w.claim("a/two", "web", "MX=two.", shared)
	w.claim("a/two", "web", "", shared, mistyped("XM"))
	w.restart()
	w.has("web one.,two. a/one")
}

func TestAMistypedTypeStaysThatOnlyALaterReadShows(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/web", "web", ".1", mistyped("XM"))
	w.plant("web", "MX=mx.", "us a/web")
	w.has("web .1 a/web", "web mx. a/web")
}

func TestANameWaitsForTheLastNamespacesOtherTypesToGo(t *testing.T) {
	w := newWorld(t, open)
	w.braked = true
	w.plant("shop", "MX=mx.", "us a/gone")
	w.claim("b/web", "shop", ".1")
	w.wait(time.Hour)
	w.has("shop mx. a/gone")
	w.hears("b/web", "DeletionPending", "old MX records")

	w.braked = false
	w.publish()
	w.has("shop .1 b/web")
}

func TestARefusedTypeThatWouldReplaceADelegationIsReportedAsRefused(t *testing.T) {
	w := newWorld(t, open+"policy: UpsertOnly")
	w.refuses = func(c record.Change) bool { return has(c.New, record.TXT) }
	w.claim("a/sub", "sub", "NS=ns.example.net.")
	w.claim("a/sub", "sub", "TXT=hi")
	w.hears("a/sub", "BackendRefused")
	w.has("sub ns.example.net. a/sub")
}

func TestTargetsDoNotJoinASetThatAnotherNamespaceOnlyKeeps(t *testing.T) {
	w := newWorld(t, open)
	w.put("www", ".1", "us a/web")
	w.put("www", "MX=old.", "us b/mail")
	w.edit("a/web", "www", ".1 MX=new.", shared)
	w.edit("b/mail", "www", "MX=old.", shared)
	w.costs(0, w.restart)
	w.hears("a/web", "NameTaken")
}
