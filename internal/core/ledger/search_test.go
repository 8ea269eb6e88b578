package ledger

import "testing"

func TestATargetThatAnUnsyncedKindMayBringStaysWhileKnownOnesChange(t *testing.T) {
	w := newWorld(t, open)
	w.put("web", ".1 .2", "us a/holder")
	w.l.Watch("Ingress")
	w.read("z")
	w.costs(0, func() { w.claim("a/holder", "web", ".1", shared) })
	w.hears("a/holder", "Published")
	w.claim("a/holder", "web", ".3", shared)
	w.has("web .2,.3 a/holder")

	w.costs(0, func() { w.claim("Ingress:a/member", "web", ".2", shared) })
	w.hears("Ingress:a/member", "Published")
	w.remove("Ingress:a/member")
	w.has("web .3 a/holder")
}

func TestATargetThatNobodyBringsGoesOnceEveryKindIsSynced(t *testing.T) {
	w := newWorld(t, open)
	w.put("web", ".1 .2", "us a/holder")
	w.l.Watch("Ingress")
	w.read("z")
	w.claim("a/holder", "web", ".1", shared)
	w.l.Synced("Ingress")
	w.publish()
	w.has("web .1 a/holder")
}

func TestKnownMembersChangeWhileTheHolderIsOfAnUnsyncedKind(t *testing.T) {
	for spec, options := range map[string][]option{open + "merge: Always": nil, open: {shared}} {
		w := newWorld(t, spec)
		w.claim("Ingress:a/holder", "web", ".1", options...)
		w.l.Synced("Ingress")
		w.claim("a/member", "web", ".2", options...)
		w.edit("Ingress:a/holder", "", "")
		w.costs(0, w.restartWithoutIngresses)
		w.hears("a/member", "Published")

		w.claim("a/member", "web", ".3", options...)
		w.has("web .1,.3 a/holder")
		w.costs(0, func() { w.claim("Ingress:a/holder", "web", ".1", options...) })
		w.claim("Ingress:a/holder", "web", ".4", options...)
		w.has("web .3,.4 a/holder")
	}
}

func TestARivalWaitsForAHolderOfAnUnsyncedKind(t *testing.T) {
	w := newWorld(t, open)
	w.put("web", ".1", "us Ingress:a/holder")
	w.restartWithoutIngresses()
	w.costs(0, func() {
		w.claim("a/rival", "web", ".2", shared)
		w.claim("b/mail", "web", "TXT=theirs")
	})
	w.hears("a/rival", "Syncing", "every Ingress")
	w.hears("b/mail", "Syncing")

	w.claim("a/mail", "web", "TXT=ours")
	w.has("web .1 a/holder", "web ours a/mail")
}

func TestAnUnsyncedKindKeepsItsRoutedSet(t *testing.T) {
	w := newWorld(t, open)
	w.l.Synced("Ingress")
	w.claim("a/blue", "web", ".1", setID("blue"))
	w.claim("Ingress:a/green", "web", ".2", setID("green"))
	w.edit("Ingress:a/green", "", "")
	w.costs(0, w.restartWithoutIngresses)
	w.claim("a/blue", "web", ".3", setID("blue"))
	w.has("web .3#blue a/blue", "web .2#green a/blue")
}

func TestANameWhoseHolderHasGoneWaitsForASharerOfAnotherKind(t *testing.T) {
	w := newWorld(t, open)
	w.put("web", ".1", "us a/gone")
	w.l.Watch("Ingress")
	w.read("z")
	w.costs(0, w.publish)
	w.claim("Ingress:a/sharer", "web", ".1")
	w.has("web .1 a/sharer")
}

func TestAPoolMemberThatChangedDuringDowntimeKeepsItsPlace(t *testing.T) {
	w := newWorld(t, open)
	w.claim("b/rival", "taken", ".9")
	w.claim("a/holder", "web", ".1", shared)
	w.claim("a/member", "web", ".2", shared)

	w.edit("a/member", "web taken", ".3", shared)
	w.restart()
	w.has("taken .9 b/rival", "web .1,.3 a/holder")

	w.edit("a/holder", "", "")
	w.edit("a/member", "web taken", ".4", shared)
	w.restart()
	w.has("taken .9 b/rival", "web .4 a/member")

	w.claim("a/other", "web", ".5", shared)
	w.edit("a/member", "", "")
	w.edit("a/other", "web", "", shared)
	w.restart()
	w.hears("a/other", "AddressHeld")
}

func TestAChangeThatLosesARaceTakesNothingDown(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/web", "web", ".1")
	w.l.SetClaim(w.edit("a/web", "web", "lb.example.net."))
	w.settle()
	w.costs(0, func() { w.plant("web", "TXT=verified", "") })
	w.hears("a/web", "NameTaken", "leaves no room")
}

// restartedWithoutIngresses has a holder that brings every stored target.
func restartedWithoutIngresses(t *testing.T, options ...option) *world {
	w := newWorld(t, open)
	w.claim("b/rival", "taken", ".9")
	w.claim("a/holder", "web", ".1", options...)
	w.costs(0, w.restartWithoutIngresses)
	return w
}

func (w *world) restartWithoutIngresses() {
	w.boot()
	w.l.Watch("Ingress")
	w.l.Synced("Service")
	w.read("z")
	w.publish()
}

func TestAPoolOutlastsItsLastKnownMemberWhileAKindIsUnsynced(t *testing.T) {
	w := restartedWithoutIngresses(t, shared)
	w.costs(0, func() { w.remove("a/holder") })
	w.claim("Ingress:a/member", "web", ".1", shared)
	w.has("taken .9 b/rival", "web .1 a/member")

	w = restartedWithoutIngresses(t, shared)
	w.braked = true
	w.remove("a/holder")
	w.l.Synced("Ingress")
	w.publish()
	w.has("taken .9 b/rival")
}

func TestAnUnsyncedKindFreezesNoKnownAddress(t *testing.T) {
	w := restartedWithoutIngresses(t, shared)
	w.claim("a/holder", "web", ".2", shared)
	w.hears("a/holder", "Published")
	w.has("taken .9 b/rival", "web .2 a/holder")

	w.edit("a/holder", "web", ".3", shared)
	w.restartWithoutIngresses()
	w.has("taken .9 b/rival", "web .3 a/holder")
}

func TestAnUnlistedKindHoldsUpNoNameThatIsNotPooled(t *testing.T) {
	w := restartedWithoutIngresses(t)
	w.claim("a/holder", "web", ".2")
	w.has("taken .9 b/rival", "web .2 a/holder")
	w.remove("a/holder")
	w.has("taken .9 b/rival")
}

func TestASharerThatIsListedLateIsNoNewcomer(t *testing.T) {
	w := restartedWithoutIngresses(t)
	w.claim("Ingress:a/sharer", "web taken", ".1")
	w.hears("Ingress:a/sharer", "Published NameTaken")
	w.remove("a/holder")
	w.has("taken .9 b/rival", "web .1 a/sharer")
}

func TestDerivedNamesStayWhileTheirParentWaitsForAKind(t *testing.T) {
	w := newWorld(t, open)
	w.put("web", ".1 .2", "us Ingress:a/holder")
	w.put("zone-a.web", ".2", "us a/member")
	w.edit("a/member", "web", ".3", shared, derive("zone-a.web", ".2"))
	w.costs(0, w.restartWithoutIngresses)
}

func TestTheSearchEndsWhenThePoolsHolderMayNotStay(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/one", "web.sub", ".1", shared)
	w.claim("a/two", "web.sub", ".1", shared)
	w.put("sub", "NS=ns.example.net.", "")
	w.boot()
	w.l.Watch("Ingress")
	w.l.Synced("Service")
	w.read("z")
	w.publish()
	w.hears("a/one", "NameTaken", "delegated")
}

func TestNothingIsSweptFromAPoolWhoseHolderIsUnknown(t *testing.T) {
	w := newWorld(t, open+"merge: Always")
	w.put("web", "::1", "us Ingress:a/web")
	w.edit("a/member", "web", "::1")
	w.boot()
	w.l.Watch("Ingress")
	w.l.Synced("Service")
	w.read("z")
	w.publish()

	w.plant("web", ".1", "us Ingress:a/web")
	w.has("web .1 a/web", "web ::1 a/web")
}

func TestTheOnlyTargetOfAHolderWithNoAddressMakesNobodyAMemberOfItsPool(t *testing.T) {
	for name, options := range map[string][]option{"it has lost its address": {shared}, "it is paused": {shared, paused}} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, open)
			w.plant("taken", ".9", "")
			w.claim("a/holder", "web", ".1", shared)
			w.claim("a/withheld", "taken web", ".2", shared)
			w.claim("a/holder", "web", "", options...)
			w.costs(0, w.restart)
			w.hears("a/withheld", "NameTaken Withheld")
		})
	}
}
