package ledger

import (
	"testing"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
)

func TestTheFirstToGetANameHoldsItAcrossTypes(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/old", "other", ".9")
	w.claim("a/web", "web", ".1")
	w.claim("a/old", "web", "2001:db8::1")
	w.claim("b/rival", "web", ".1")
	w.costs(0, w.restart)

	w.has("web .1 a/web")
	w.hears("a/old", "NameTaken", "FQDN web.example.com is configured with different values in DNS zone example.com", "Service a/web")
	w.hears("b/rival", "NameTaken", "another namespace", "!a/web")
}

func TestAFreedNamePassesToTheOldestOfItsNamespaceInOneWrite(t *testing.T) {
	for _, reserveFor := range []string{"10m", "0s"} {
		w := newWorld(t, open+"reserveFor: "+reserveFor)
		w.claim("a/holder", "web", ".1")
		w.claim("b/oldest", "web", ".2")
		w.claim("a/older", "web", ".3")
		w.claim("a/newer", "web", ".4")
		w.costs(1, func() { w.remove("a/holder") })
		w.has("web .3 a/older")
	}
}

func TestOtherNamespacesWaitForTheReservation(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/web", "web", ".1")
	w.claim("b/rival", "web", ".2")
	w.remove("a/web")
	if next := w.l.Settle(w.now).Next; !next.Equal(w.now.Add(10 * time.Minute)) {
		t.Errorf("the ledger asks to be settled again at %s", next)
	}
	w.wait(10*time.Minute - time.Second)
	w.has()
	w.hears("b/rival", "NameReserved")
	w.wait(time.Second)
	w.has("web .2 b/rival")
}

func TestWithNoReservationANameCrossesNamespacesInOneWrite(t *testing.T) {
	w := newWorld(t, open+"reserveFor: 0s")
	w.claim("a/web", "web", ".1")
	w.claim("b/rival", "web", ".2")
	w.costs(1, func() { w.remove("a/web") })
	w.has("web .2 b/rival")
}

func TestShorteningAReservationAppliesToRunningOnes(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/web", "web", ".1")
	w.claim("b/rival", "web", ".2")
	w.remove("a/web")
	w.wait(time.Minute)
	w.zone("z", open+"reserveFor: 30s")
	w.has("web .2 b/rival")
}

func TestAClaimWithNoTargetReservesNothingButIsJudged(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/early", "web", "")
	w.hears("a/early", "NoAddress")
	w.claim("b/late", "web", ".2")
	w.hears("a/early", "NameTaken")
}

func TestALostAddressIsHeld(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/web", "web", ".1")
	w.claim("a/next", "web", ".2")
	w.costs(0, func() {
		w.claim("a/web", "web", "")
		w.hears("a/web", "AddressHeld")
		w.wait(addressHold - time.Second)
		w.claim("a/web", "web", ".1")
		w.hears("a/web", "Published")
		w.claim("a/web", "web", "")
		w.wait(addressHold - time.Second)
		w.restart()
		w.hears("a/web", "AddressHeld")
	})
	w.costs(1, func() { w.wait(addressHold) })
	w.has("web .2 a/next")
}

func TestAHeldAddressMustStillBeAllowed(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/web", "web", ".1")
	w.claim("a/web", "web", "")
	w.zone("z", "domain: example.com\nallow: [{namespaces: [a], targetCIDRs: [198.51.100.0/24]}]")
	w.has()
}

func TestABadTargetTakesNothingDown(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/web", "web", ".1")
	w.costs(0, func() {
		w.claim("a/web", "web", "web.example.com.")
		w.hears("a/web", "InvalidTarget", "CNAME to itself")
		w.claim("a/web", "web", "", func(c *claim.Claim) {
			c.Requests[0].Refusal = claim.Problemf(v1alpha1.CauseInvalidTarget, "mistyped")
		})
		w.wait(time.Hour)
		w.restart()
	})
	w.hears("a/web", "InvalidTarget", "mistyped")
}

func TestAHolderDeletedDuringDowntimeLosesItsName(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/web", "web", ".1")
	w.claim("b/rival", "web", ".2")
	w.edit("a/web", "", "")
	w.restart()
	w.has()
	w.hears("b/rival", "NameReserved")
}

func TestNothingHappensToANameUntilItsHoldersKindHasSynced(t *testing.T) {
	w := newWorld(t, open)
	w.put("web", ".1", "us Ingress:a/web")
	w.l.Watch("Ingress")
	w.read("z")
	w.costs(0, func() {
		w.claim("a/next", "web", ".2")
		w.wait(time.Hour)
	})
	w.hears("a/next", "Syncing")
	w.l.Synced("Ingress")
	w.publish()
	w.has("web .2 a/next")
}

func TestANameOfAnUnwatchedOrUnstatedHolderIsNeverSwept(t *testing.T) {
	for _, owner := range []string{"us virtualservice:a/web", "us"} {
		w := newWorld(t, open)
		w.costs(0, func() {
			w.plant("web", ".1", owner)
			w.claim("b/other", "web", ".2")
			w.hears("b/other", "NameTaken")
			w.claim("a/same", "web", ".1")
			w.hears("a/same", "Published")
			w.remove("a/same")
			w.wait(time.Hour)
		})
	}
}

func TestAClaimWaitsForItsNamespace(t *testing.T) {
	w := newWorld(t, open)
	w.costs(0, func() {
		w.claim("new/web", "web", ".1")
		w.plant("web", ".1", "us new/web")
		w.hears("new/web", "Syncing")
		w.label("new", "any")
	})
	w.hears("new/web", "Published")
}

func TestAnOutdatedMarkerGivesWayToTheClaimantThatMatches(t *testing.T) {
	w := newWorld(t, open)
	w.put("web", ".2", "us a/gone")
	w.edit("a/older", "web", ".1")
	w.edit("b/matching", "web", ".2")
	w.restart()
	w.has("web .2 b/matching")
}

func TestMatchingTargetsDoNotSkipTheReservationOfAWatchedDeparture(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/web", "web", ".1")
	w.claim("b/copycat", "web", ".1")
	w.remove("a/web")
	w.has()
}

func TestAPreviousOwnersNamesAreAdoptedWhenClaimedAndNeverSwept(t *testing.T) {
	w := newWorld(t, open)
	w.put("idle", ".9", "old a/idle")
	w.plant("web", ".1", "old a/web")
	w.claim("a/web", "web", ".1")
	w.hears("a/web", "NameTaken", `owner ID "old"`, "previousOwnerIDs")

	w.costs(1, func() {
		w.zone("z", open+"markers: {previousOwnerIDs: [old]}")
		w.wait(time.Hour)
		w.restart()
	})
	w.has("idle .9", "web .1 a/web")
}

func TestALeftoverMarkerRemembersTheHolder(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/older", "other", ".2")
	w.claim("a/web", "web", ".1")
	w.claim("a/older", "web", ".2")
	w.stored["z"][nameOf("web")][0].Targets = nil
	w.restart()
	w.has("web .1 a/web")

	w.braked = true
	w.stored["z"][nameOf("web")][0].Targets = nil
	w.edit("a/web", "", "")
	w.edit("a/older", "", "")
	w.restart()
	w.has()
}

func TestUpsertOnlyDeletesNothingAndKeepsANameWithItsNamespace(t *testing.T) {
	w := newWorld(t, open+"policy: UpsertOnly")
	w.claim("a/web", "web", ".1 2001:db8::1")
	w.claim("a/web", "web", ".2")
	w.has("web .2 a/web", "web 2001:db8::1 a/web")
	w.costs(0, func() {
		w.remove("a/web")
		w.claim("b/rival", "web", ".3")
		w.wait(time.Hour)
		w.restart()
		w.wait(time.Hour)
	})
	w.hears("b/rival", "NameReserved")
	w.claim("a/next", "web", "lb.example.net.")
	w.has("web lb.example.net. a/next")
}

func TestOnlyWatchedEditsBypassTheBrake(t *testing.T) {
	for name, test := range map[string]struct {
		do    func(*world)
		swept int
	}{
		"the holder is deleted":  {func(w *world) { w.remove("a/web") }, 0},
		"its hold runs out":      {func(w *world) { w.claim("a/web", "web", ""); w.wait(addressHold) }, 0},
		"its grant is withdrawn": {func(w *world) { w.zone("z", "domain: example.com") }, 1},
		"it went during downtime": {func(w *world) {
			w.edit("a/web", "", "")
			w.restart()
		}, 1},
		"the policy stops keeping it": {func(w *world) {
			w.zone("z", open+"policy: UpsertOnly")
			w.remove("a/web")
			w.zone("z", open)
		}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, open)
			w.claim("a/web", "web", ".1")
			w.braked = true
			test.do(w)
			if swept, left := len(w.outbox("z").Sweep()), len(w.dump("z")); swept != test.swept || left != test.swept {
				t.Errorf("%d names wait for the brake and %d are left, want %d", swept, left, test.swept)
			}
		})
	}
}

func TestARestoredGrantGivesABrakedNameBackToItsHolder(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/older", "other", ".2")
	w.claim("a/web", "web", ".1")
	w.claim("a/older", "web", ".2")
	w.braked = true
	w.costs(0, func() {
		w.zone("z", "domain: example.com")
		w.wait(time.Hour)
		w.zone("z", open)
	})
	w.hears("a/web", "Published")
}

func TestCopyingAnAddressTakesNoNameThatIsKeptOrBraked(t *testing.T) {
	for _, policy := range []string{"Sync", "UpsertOnly"} {
		w := newWorld(t, open+"policy: "+policy)
		w.braked = true
		w.claim("a/web", "web", ".1")
		w.edit("a/web", "", "")
		w.restart()
		w.claim("b/copycat", "web", ".1")
		w.hears("b/copycat", "NameReserved")
		if policy == "UpsertOnly" {
			w.restart()
			w.hears("b/copycat", "NameReserved")
		}
		w.claim("a/web", "web", ".2")
		w.has("web .2 a/web")
	}
}

func TestKeptNamesComeBackOnlyWithinTheQuota(t *testing.T) {
	w := newWorld(t, "{domain: example.com, policy: UpsertOnly, allow: [{namespaces: [a], maxNames: 1}]}")
	w.claim("a/web", "one", ".1")
	w.claim("a/web", "two", ".1")
	w.claim("a/web", "one two", ".1")
	w.hears("a/web", "QuotaExceeded Published")
}

func TestANameKeepsItsHolderWhenItMovesToAChildZoneAndBack(t *testing.T) {
	const child = "domain: int.example.com\nallow: [{namespaceSelector: {}}]"
	w := newWorld(t, open)
	w.claim("b/older", "other", ".2")
	w.claim("b/guest", "other", ".2")
	w.claim("a/web", "web.int", ".1", sharedWith("b"))
	w.claim("b/older", "web.int", ".2")
	w.claim("b/guest", "web.int", ".1")
	w.zone("child", child)
	w.zoneHas("child", "web.int .1 a/web")

	w.claim("a/web", "web.int db.int", ".1")
	w.claim("b/older", "db.int", ".2")
	w.removeZone("child")
	w.has("db.int .1 a/web", "web.int .1 a/web")
}

func TestRecordsOfAnUnwatchedHolderStayBesideOurs(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/web", "web", ".1")
	w.plant("web", "TXT=mail", "us DNSEndpoint:b/mail")
	w.restart()
	w.claim("a/web", "web", ".2")
	w.has("web .2 a/web", "web mail b/mail")
	w.remove("a/web")
	w.has("web mail b/mail")

	w.l.Synced("DNSEndpoint")
	w.publish()
	w.has()
}

func TestASweepThatAnotherViewContestsIsPointedOut(t *testing.T) {
	w := newWorld(t, open)
	w.braked = true
	w.claim("a/web", "web", ".1")
	w.stored["twin"] = w.stored["z"]
	w.zone("twin", "{domain: example.com, view: other}")
	if twin, _ := w.outbox("twin").Twin(); twin != "z" {
		t.Errorf("the twin is %q", twin)
	}
	if twin, found := w.outbox("z").Twin(); found {
		t.Errorf("a zone with no sweep has the twin %q", twin)
	}
}

func TestAnObjectThatIsMadeAgainDuringItsFirstWriteHoldsWhatWasWritten(t *testing.T) {
	w := newWorld(t, open+"policy: UpsertOnly")
	w.plant("taken", ".9", "")
	w.l.SetClaim(w.edit("a/web", "web", ".1"))
	w.settle()
	inFlight := w.outbox("z").Writes(1)
	for _, names := range []string{"", "web taken"} {
		w.l.SetClaim(w.edit("a/web", names, ".2"))
		w.settle()
	}
	w.fulfil("z", inFlight)
	w.publish()
	w.has("taken .9", "web .2 a/web")
}

func TestKeptRecordsOfTwoNamespacesStayWithThatOfTheAddress(t *testing.T) {
	w := newWorld(t, open+"policy: UpsertOnly")
	w.put("web", ".1", "us a/gone")
	w.put("web", "TXT=hi", "us b/gone")
	w.edit("b/rival", "web", ".2")
	w.costs(0, w.restart)
	w.hears("b/rival", "NameReserved")
}

func TestKeptRecordsThatWereMergedStayWithTheNamespaceOfTheAddress(t *testing.T) {
	w := newWorld(t, open+"policy: UpsertOnly\nmerge: Always")
	w.claim("a/web", "web", ".1")
	w.claim("b/rival", "web", "TXT=hi")
	w.remove("a/web")
	w.zone("z", open+"policy: UpsertOnly")
	w.claim("b/rival", "web", ".2")
	w.hears("b/rival", "NameReserved")
}

func TestAHolderThatIsMadeAgainKeepsItsNameBesideTheKeptAddressOfAnotherNamespace(t *testing.T) {
	w := newWorld(t, open+"policy: UpsertOnly")
	w.put("web", ".1", "us b/gone")
	w.put("web", "TXT=hi", "us a/txt")
	w.edit("a/txt", "web", "TXT=hi")
	w.restart()
	w.claim("b/new", "web", ".2")
	w.costs(0, func() { w.remove("a/txt") })
	w.claim("a/txt", "web", "TXT=ho")
	w.hears("a/txt", "Published")
}

func TestKeptRecordsAreReservedAgainWhenAChildZoneGoes(t *testing.T) {
	for name, inChild := range map[string]func(w *world){
		"the reservation has run out there": func(*world) {},
		"the rival has freed the name there": func(w *world) {
			w.claim("b/rival", "web.shop", ".2")
			w.remove("b/rival")
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, open+"policy: UpsertOnly")
			w.claim("a/web", "web.shop", ".1")
			w.remove("a/web")
			w.zone("child", shopZone)
			w.wait(time.Hour)
			inChild(w)
			w.removeZone("child")
			w.costs(0, func() { w.claim("b/rival", "web.shop", ".2") })
			w.hears("b/rival", "NameReserved")
		})
	}
}
