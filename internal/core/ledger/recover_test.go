package ledger

import "testing"

func TestAPoolWaitsForEveryKindThatAMemberMayBeOf(t *testing.T) {
	w := newWorld(t, open)
	w.put("web", ".1 .2", "us a/holder")
	w.l.Watch("Ingress")
	w.read("z")
	w.costs(0, func() { w.claim("a/holder", "web", ".1", shared) })
	w.hears("a/holder", "Syncing", "every Ingress")

	w.costs(0, func() { w.claim("Ingress:a/member", "web", ".2", shared) })
	w.hears("a/holder", "Published")
	w.hears("Ingress:a/member", "Published")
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
	w.boot()
	w.l.Watch("Ingress")
	w.l.Synced("Service")
	w.read("z")
	w.costs(0, w.publish)
	return w
}

func TestAPoolGivesUpNoTargetWhileAKindIsUnlisted(t *testing.T) {
	for names, want := range map[string]string{"": "web .1 a/member", "web": "web .1,.2 a/holder"} {
		w := restartedWithoutIngresses(t, shared)
		w.costs(0, func() { w.claim("a/holder", names, ".2", shared) })
		w.claim("Ingress:a/member", "web", ".1", shared)
		w.has("taken .9 b/rival", want)
	}
}

func TestAPoolThatHadNoOtherMemberChangesOnceAllIsListed(t *testing.T) {
	w := restartedWithoutIngresses(t, shared)
	w.hears("a/holder", "Published")
	w.claim("a/holder", "web", ".2", shared)
	w.hears("a/holder", "Syncing", "every Ingress")
	w.l.Synced("Ingress")
	w.publish()
	w.has("taken .9 b/rival", "web .2 a/holder")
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
	w := restartedWithoutIngresses(t, shared, derive("zone-a.web", ".1"))
	w.costs(0, func() { w.claim("a/holder", "web", ".2", shared, derive("zone-a.web", ".1")) })
}
