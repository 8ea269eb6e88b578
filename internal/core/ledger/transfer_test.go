package ledger

import (
	"strings"
	"testing"
	"time"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

func transferTo(namespace string) option { return func(c *claim.Claim) { c.TransferTo = namespace } }

// restartAfter has edits made while no ledger runs. The next gets what the last one has stored.
func (w *world) restartAfter(edits func()) {
	reservations, handovers := w.l.Reservations("z"), w.l.Handovers("z")
	edits()
	w.boot()
	for _, r := range reservations {
		w.l.Reserve("z", r)
	}
	for _, h := range handovers {
		w.l.ExpectHandover("z", h)
	}
	w.settle()
	w.l.Synced("Service")
	w.read("z")
	w.publish()
}

// warned checks a phrase in an object's warnings, or with "" that it has none.
func (w *world) warned(object, phrase string) {
	w.t.Helper()
	var text string
	for _, warning := range w.l.Report(objectOf(object)).Warnings {
		text += warning.Message
	}
	if !strings.Contains(text, phrase) || phrase == "" && text != "" {
		w.t.Fatalf("%s has the warnings %q, want %q", object, text, phrase)
	}
}

func TestANamePassesToAnotherNamespaceInOneReplacement(t *testing.T) {
	ways := map[string]func(w *world, old, next string){
		"transfer-to, and then a claimant": func(w *world, old, next string) {
			w.costs(0, func() { w.claim("a/old", "web", old, transferTo("b")) })
			w.claim("b/new", "web", next)
		},
		"a claimant, and then transfer-to": func(w *world, old, next string) {
			w.claim("b/new", "web", next)
			w.claim("a/old", "web", old, transferTo("b"))
		},
		"transfer-to during a restart": func(w *world, old, next string) {
			w.restartAfter(func() {
				w.edit("b/new", "web", next)
				w.edit("a/old", "web", old, transferTo("b"))
			})
		},
		"transfer-to, and the holder is replaced during a restart": func(w *world, old, next string) {
			w.claim("a/old", "web", old, transferTo("b"))
			w.restartAfter(func() {
				w.edit("a/old", "", "")
				w.edit("b/new", "web", next)
			})
		},
		"one edit drops the name and adds transfer-to": func(w *world, _, next string) {
			w.claim("b/new", "web", next)
			w.claim("a/old", "", "", transferTo("b"))
		},
		"shared-with, and the holder leaves": func(w *world, old, next string) {
			w.claim("a/old", "web", old, sharedWith("b"))
			w.claim("b/new", "web", next)
			w.remove("a/old")
		},
		"shared-with, and the holder leaves during a restart": func(w *world, old, next string) {
			w.claim("a/old", "web", old, sharedWith("b"))
			w.claim("b/new", "web", next)
			w.restartAfter(func() { w.edit("a/old", "", "") })
		},
	}
	for _, test := range []struct {
		name, zone, old, next string
		want                  []string
	}{
		{"addresses", "", ".1", ".2", []string{"web .2 b/new"}},
		{"the same address", "", ".1", ".1", []string{"web .1 b/new"}},
		{"another family", "", ".1", "::2", []string{"web ::2 b/new"}},
		{"CNAMEs", "", "x.example.net.", "y.example.net.", []string{"web y.example.net. b/new"}},
		{"an address to a CNAME", "", ".1", "y.example.net.", []string{"web y.example.net. b/new"}},
		{"a CNAME to several types", "", "x.example.net.", ".2 TXT=new", []string{"web .2 b/new", "web new b/new"}},
		{"several types", "", ".1 TXT=old", ".2 TXT=new", []string{"web .2 b/new", "web new b/new"}},
		{"several types that are never deleted", "policy: UpsertOnly", ".1 TXT=old", ".2 TXT=new", []string{"web .2 b/new", "web new b/new"}},
	} {
		for way, move := range ways {
			t.Run(test.name+"/"+way, func(t *testing.T) {
				w := newWorld(t, open+test.zone)
				w.braked = true
				w.claim("a/old", "web", test.old)
				w.claim("c/older-rival", "web", ".9")
				w.costs(1, func() { move(w, test.old, test.next) })
				w.has(test.want...)
				w.hears("b/new", "Published")
				w.costs(0, func() { w.restartAfter(func() {}) })
				if left := w.l.Handovers("z"); len(left) > 0 {
					t.Errorf("%v is still stored", left)
				}
			})
		}
	}
}

func TestATransferWaitsForEveryHolderAndEveryType(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/web", "web", ".1", transferTo("b"))
	w.claim("a/text", "web", "TXT=old")
	w.warned("a/web", "")
	w.costs(0, func() {
		w.claim("b/web", "web", ".2")
		w.hears("b/web", "TransferPending", "every object that has records at web.example.com agrees", "!a/text")
		w.warned("a/web", "Service a/text, which has records at web.example.com, has zonesmith.dev/transfer-to: b too")

		w.claim("a/text", "web", "TXT=old", transferTo("b"))
		w.hears("b/web", "TransferPending", "an object of namespace b can publish the TXT records")
		w.warned("a/web", "the TXT records")
	})
	w.costs(1, func() { w.claim("b/text", "web", "TXT=new") })
	w.has("web .2 b/web", "web new b/text")
	w.hears("a/web", "NameTaken", "remove the name from this object")
	w.warned("a/web", "")
}

func TestAHolderKeepsItsNameUntilASuccessorCanPublishIt(t *testing.T) {
	for name, test := range map[string]struct {
		names, targets, cause string
		options               []option
	}{
		"no address":                 {"web", "", "NoAddress", nil},
		"a CNAME to itself":          {"web", "web.example.com.", "InvalidTarget", nil},
		"another name is refused":    {"web taken", ".2", "Withheld NameTaken", nil},
		"it would pass the name on":  {"web", ".2", "NameTaken", []option{transferTo("a")}},
		"the quota is too small":     {"web x", ".2", "Withheld QuotaExceeded", nil},
		"the rules forbid the type":  {"web", "NS=ns.example.net.", "NotAllowed", nil},
		"it asks for another record": {"web", "TXT=hi", "TransferPending", nil},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "domain: example.com\nallow: [{namespaceSelector: {}, recordTypes: [A, CNAME, TXT], maxNames: 1}]")
			w.claim("c/other", "taken", ".9")
			w.claim("a/old", "web", ".1", transferTo("b"))
			w.costs(0, func() { w.claim("b/new", test.names, test.targets, test.options...) })
			w.hears("b/new", test.cause)
			w.hears("a/old", "Published")
			w.costs(1, func() { w.claim("b/new", "web", ".2") })
			w.has("taken .9 c/other", "web .2 b/new")
		})
	}
}

func TestTransfersStayWithinTheRecipientsQuota(t *testing.T) {
	w := newWorld(t, "domain: example.com\nallow: [{namespaces: [a]}, {namespaces: [b], maxNames: 1}]")
	w.claim("a/old", "one two", ".1")
	w.claim("b/new", "one two", ".2", oneByOne)
	w.claim("a/old", "one two", ".1", transferTo("b"))
	w.has("one .2 b/new", "two .1 a/old")
	w.hears("b/new", "Published QuotaExceeded")
}

func TestATransferThatLosesANameMayFitTheQuota(t *testing.T) {
	overQuota := func() *world {
		w := newWorld(t, "{domain: example.com, allow: [{namespaces: [a], recordTypes: [TXT]}, {namespaces: [b], recordTypes: [TXT], maxNames: 2}]}")
		w.claim("a/base", "web", "TXT=old", transferTo("b"))
		w.claim("a/first", "_a.web", "TXT=old", transferTo("b"))
		w.claim("a/last", "_b.web", "TXT=old", transferTo("b"))
		w.claim("b/base", "web", "TXT=new")
		w.claim("b/first", "_a.web", "TXT=new")
		w.claim("b/last", "_b.web", "TXT=new")
		w.hears("b/last", "QuotaExceeded")
		w.remove("b/first")
		w.hears("b/last", "TransferPending")
		return w
	}

	w := overQuota()
	w.remove("a/first")
	w.hears("b/last", "Published")

	w = overQuota()
	w.claim("a/base", "web", "TXT=old", sharedWith("b"))
	w.hears("b/last", "Published")
}

func TestATransferFitsOnceASuccessorComesUnderARuleWithNoQuota(t *testing.T) {
	w := newWorld(t, "{domain: example.com, allow: [{namespaces: [a], recordTypes: [A, TXT]}, "+
		"{namespaces: [b], recordTypes: [A, TXT], maxNames: 2}, {namespaces: [b], targetCIDRs: [192.0.2.9/32]}]}")
	w.claim("a/base", "web", ".1", transferTo("b"))
	w.claim("a/first", "_a.web", "TXT=old", transferTo("b"))
	w.claim("a/last", "_b.web", "TXT=old", transferTo("b"))
	w.claim("b/base", "web", ".2")
	w.claim("b/first", "_a.web", "TXT=new")
	w.claim("b/last", "_b.web", "TXT=new")
	w.hears("b/last", "QuotaExceeded")
	w.claim("b/base", "web", ".9")
	w.hears("b/last", "Published")
}

func TestUnderscoreNamesPassWithTheirBaseName(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/web", "web", ".1", transferTo("b"))
	w.claim("a/mail", "_dmarc.web", "TXT=old", transferTo("b"))
	w.costs(0, func() { w.claim("b/web", "web", ".2") })
	w.hears("b/web", "TransferPending", "TXT records of _dmarc.web.example.com")
	w.costs(3, func() { w.claim("b/mail", "_dmarc.web _new.web", "TXT=new") })
	w.has("_dmarc.web new b/mail", "_new.web new b/mail", "web .2 b/web")

	w.claim("a/shop", "shop _dmarc.shop", "TXT=old", sharedWith("b"))
	w.claim("b/shop", "shop _dmarc.shop", "TXT=new")
	w.costs(2, func() { w.remove("a/shop") })
	w.hears("b/shop", "Published Published")
}

func TestATransferIsUndoneByOneBack(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/old", "web", ".1", transferTo("b"))
	w.claim("b/new", "web", ".2")
	w.costs(0, func() { w.claim("b/new", "web", ".2", transferTo("a")) })
	w.hears("a/old", "NameTaken", "remove this object's own zonesmith.dev/transfer-to")
	w.costs(1, func() { w.claim("a/old", "web", ".1") })
	w.has("web .1 a/old")
}

func TestATransferTakesTheHolderOutOfAPool(t *testing.T) {
	w := newWorld(t, open+"merge: Always")
	w.claim("a/old", "web", ".1")
	w.claim("b/new", "web", ".2")
	w.costs(1, func() { w.claim("a/old", "web", ".1", transferTo("b")) })
	w.costs(0, w.restart)
	w.has("web .2 b/new")
}

func TestOnlyTheNamedNamespacesSkipAReservation(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/old", "web", ".1", sharedWith("b"))
	if stored := w.l.Handovers("z"); len(stored) > 0 {
		t.Errorf("%v is stored, though nobody waits", stored)
	}
	w.claim("c/rival", "web", ".9")
	w.remove("a/old")
	w.restartAfter(func() {})
	w.hears("c/rival", "NameReserved")
	w.claim("b/new", "web", ".2")
	w.has("web .2 b/new")

	// The consent was for one handover.
	w.remove("b/new")
	w.claim("a/old", "web", ".1")
	w.hears("a/old", "NameReserved")
	w.wait(10 * time.Minute)
	w.has("web .1 a/old")
}

func TestAWithdrawnOfferGivesNothingAway(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/old", "web", ".1", transferTo("b"))
	w.claim("a/old", "web", ".1")
	w.claim("b/new", "web", ".2")
	w.hears("b/new", "NameTaken")
	w.restartAfter(func() { w.edit("a/old", "", "") })
	w.hears("b/new", "NameReserved")
}

func TestAHandoverIsStoredUntilTheBackendShowsIt(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/old", "web", ".1", sharedWith("b"))
	w.claim("b/new", "web", ".2")
	w.l.SetClaim(w.edit("a/old", "", ""))
	w.settle()
	w.costs(1, func() { w.restartAfter(func() {}) })
	w.has("web .2 b/new")
}

func TestAnAliasIsTransferred(t *testing.T) {
	w := newWorld(t, open)
	w.abilities.Aliases = true
	w.read("z")
	w.claim("a/old", "@", "x.example.net. TXT=old", transferTo("b"))
	w.costs(1, func() { w.claim("b/new", "@", "y.example.net. TXT=new") })
	w.has("example.com y.example.net. b/new", "example.com new b/new")
	if set := w.stored["z"]["example.com"][0]; !set.Alias || set.Type != record.CNAME {
		t.Errorf("%v is no alias", set)
	}
}

func TestAHandoverWaitsForTheUnlistedHolderOfAnUnderscoreName(t *testing.T) {
	w := newWorld(t, open)
	w.put("_acme-challenge.www", "TXT=proof", "us Ingress:a/challenge")
	w.boot()
	w.l.Watch("Ingress")
	w.l.Reserve("z", Reservation{nameOf("www"), "a", w.now})
	w.l.ExpectHandover("z", Handover{nameOf("www"), "a", []string{"b"}})
	w.l.Synced("Service")
	w.read("z")
	w.costs(0, func() { w.claim("b/web", "www", ".1") })
	w.hears("b/web", "NameTaken", "underscore name")
}

func TestAHolderIsToldWhenItsTransferWaitsForSomethingElse(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/old", "web", ".1", transferTo("b"))
	w.claim("b/new", "web web.example.net.", ".2")
	w.warned("a/old", "can publish its other names too")

	told := false
	w.onSettle = func(effects Effects) { told = told || effects.Objects.Has(objectOf("a/old")) }
	w.claim("b/new", "web", "")
	w.warned("a/old", "can publish the address")
	if !told {
		t.Error("the holder's warning changed, and the holder was not among the effects")
	}
}

func TestAHolderIsToldWhenItsSuccessorRunsOutOfQuota(t *testing.T) {
	w := newWorld(t, "{domain: example.com, allow: [{namespaceSelector: {}, maxNames: 1}]}")
	w.claim("a/old", "web", ".1", transferTo("b"))
	w.claim("b/new", "web www", ".2")
	w.warned("a/old", "can publish its other names too")
	w.claim("b/other", "other", ".3")
	w.warned("a/old", "can publish the address")
}

func TestATransferWaitsForTheUnlistedHolderOfAnUnderscoreName(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/old", "www", ".1", transferTo("b"))
	w.put("_acme-challenge.www", "TXT=proof", "us Ingress:a/challenge")
	w.boot()
	w.l.Watch("Ingress")
	w.l.Synced("Service")
	w.read("z")
	w.costs(0, func() { w.claim("b/new", "www", ".2") })
	w.warned("a/old", "every object that has records at _acme-challenge.www.example.com is known")
}

func TestAHolderTakesBackANameThatItsRecipientCannotPublishAfterAll(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/old", "web", ".1", transferTo("b"))
	w.l.SetClaim(w.edit("b/new", "web", "lb.example.net."))
	w.settle()
	w.plant("web", "TXT=theirs", "")
	w.hears("a/old", "Published")
	w.hears("b/new", "NameTaken")
}

func TestATransferredNameDoesNotWaitBehindTheWritesOfItsLastNamespace(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/old", "web", ".1", transferTo("b"))
	w.l.SetClaim(w.edit("a/busy", "one two three", ".1"))
	w.settle()
	w.l.SetClaim(w.edit("a/old", "web", ".3", transferTo("b")))
	w.settle()
	w.l.SetClaim(w.edit("b/new", "web", ".2"))
	w.settle()
	if second := w.outbox("z").Writes(2)[1]; second.Name != nameOf("web") {
		t.Errorf("the second write is to %s, and not the first of namespace b", second.Name)
	}
}

func TestAHolderIsToldWhenTheSharerThatItsTransferWaitsForIsPaused(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/old", "web", ".1", transferTo("b"))
	w.claim("a/sharer", "web", ".1")
	w.claim("b/new", "web", ".2")

	told := false
	w.onSettle = func(effects Effects) { told = told || effects.Objects.Has(objectOf("a/old")) }
	w.claim("a/sharer", "", "", paused)
	w.warned("a/old", "no longer paused")
	if !told {
		t.Error("the holder's warning changed, and the holder was not among the effects")
	}
}
