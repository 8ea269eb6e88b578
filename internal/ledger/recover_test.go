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
