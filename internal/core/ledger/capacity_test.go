package ledger

import (
	"strings"
	"testing"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// fill has so many objects of a namespace ask to pool one address at web.
func (w *world) fill(namespace string, n int, address string) {
	eachOf(n, func(object, _ string, _ int) {
		w.edit(namespace+strings.TrimPrefix(object, "a"), "web", address, shared)
	})
}

func TestObjectsBeyondTheLimitOfANameWaitForRoomOldestFirst(t *testing.T) {
	w := newWorld(t, open)
	w.fill("a", maxContenders, ".1")
	w.edit("a/first", "web", ".2", shared)
	w.edit("a/second", "web other", ".3", shared)
	w.edit("a/third", "web", ".4", shared)
	w.edit("a/fourth", "web", ".1", shared)
	w.restart()
	w.costs(0, w.restart)
	w.hears("a/first", "Unsupported", "5000 objects")
	w.hears("a/fourth", "Unsupported", "5000 objects")

	w.remove("a/n7")
	w.hears("a/first", "Published")
	w.hears("a/third", "Unsupported")

	// The next cannot have its other name, and counts against the limit all the same.
	w.claim("b/rival", "other", ".9")
	w.remove("a/n0")
	w.hears("a/second", "Withheld NameTaken")
	w.hears("a/third", "Unsupported")
	w.remove("a/second")
	w.hears("a/third", "Published")
	w.hears("a/fourth", "Unsupported")
}

func TestRivalsBeyondTheLimitOfANameAreJudgedAsOthersLeave(t *testing.T) {
	w := newWorld(t, open)
	eachOf(maxContenders+2, func(object, _ string, i int) { w.edit(object, "web", addressOf(i)) })
	w.restart()
	w.hears("a/n4999", "NameTaken", "a/n0")
	w.hears("a/n5000", "Unsupported", "5000 objects")
	w.costs(0, w.restart)

	w.remove("a/n0")
	w.hears("a/n1", "Published")
	w.hears("a/n5000", "NameTaken", "a/n1")
	w.hears("a/n5001", "Unsupported")
}

func TestObjectsThatMoveToAnotherAddressOneByOneAllShareTheNameAgain(t *testing.T) {
	w := newWorld(t, open)
	eachOf(maxContenders, func(object, _ string, _ int) { w.edit(object, "web", ".1") })
	w.edit("a/beyond", "web", ".2")
	w.restart()
	eachOf(maxContenders, func(object, _ string, _ int) { w.claim(object, "web", ".2") })
	w.has("web .2 a/n0")
	w.hears("a/n4999", "Published")
	w.hears("a/beyond", "Unsupported")
}

func TestARestartGivesANameBackToAHolderThatIsYoungerThanAllTheLimitAdmits(t *testing.T) {
	w := newWorld(t, open)
	w.fill("a", maxContenders, ".1")
	w.edit("a/holder", "web", ".2")
	w.put("web", ".2", "us Service:a/holder")
	w.costs(0, w.restart)
	w.hears("a/holder", "Published")
	w.hears("a/n4998", "NameTaken")
	w.hears("a/n4999", "Unsupported")
}

// fullPoolWithOlderWaiter has a/old wait for room at web, whose youngest member a/last has an address of its own.
func fullPoolWithOlderWaiter(t *testing.T) *world {
	t.Helper()
	w := newWorld(t, open)
	w.edit("a/old", "other", ".1", shared)
	w.fill("a", maxContenders-1, ".1")
	w.edit("a/last", "web", ".7", shared)
	w.restart()
	w.claim("a/old", "web", ".1", shared)
	return w
}

func TestARestartTakesNoTargetFromAFullPoolForAnOlderObjectThatWaited(t *testing.T) {
	w := fullPoolWithOlderWaiter(t)
	w.hears("a/old", "Unsupported")
	w.costs(0, w.restart)
	w.hears("a/last", "Published")
}

func TestARestartKeepsTheLastTargetOfAFullPoolsMemberThatCannotHaveAnother(t *testing.T) {
	for targets, options := range map[string][]option{"": {shared}, ".8": {shared, paused}, ".7": {shared, unreadableTarget}} {
		w := fullPoolWithOlderWaiter(t)
		w.costs(0, func() { w.claim("a/last", "web", targets, options...) })
		w.costs(0, w.restart)
	}
}

func TestARestartKeepsTheOnlyTargetThatAFullSteeredPoolPublishes(t *testing.T) {
	w := newWorld(t, open)
	w.edit("a/old", "other", ".1", shared)
	eachOf(maxContenders-1, func(object, _ string, _ int) { w.edit(object, "web", ".1", priority(1)) })
	w.edit("a/last", "web", ".7", priority(0))
	w.restart()
	w.claim("a/old", "web", ".1", priority(1))
	w.hears("a/old", "Unsupported")
	w.costs(0, w.restart)
	w.hears("a/last", "Published")
}

func unreadableTarget(c *claim.Claim) {
	c.Requests[0].Sets = nil
	c.Requests[0].Malformed = []claim.MalformedSet{{Type: record.A, Problem: claim.Problemf(v1alpha1.CauseInvalidTarget, "it is no address")}}
}

func TestARestartKeepsAFullPoolsMemberThatAddsMoreThanTargets(t *testing.T) {
	for name, tc := range map[string]struct{ others, last []option }{
		"a derived name":            {last: []option{derive("pod.web", ".7")}},
		"its refusal of a transfer": {others: []option{transferTo("b")}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, open)
			w.edit("a/old", "other", ".1")
			eachOf(maxContenders-1, func(object, _ string, _ int) { w.edit(object, "web", ".1", tc.others...) })
			w.edit("a/last", "web", ".1", tc.last...)
			w.restart()
			w.claim("a/old", "web", ".1", tc.others...)
			w.claim("b/new", "web", ".2")
			w.costs(0, w.restart)
		})
	}
}

func TestAStoredPoolBeyondTheLimitKeepsItsTargets(t *testing.T) {
	w := newWorld(t, open)
	w.fill("a", maxContenders, ".1")
	w.edit("a/seven", "web", ".7", shared)
	w.edit("a/copy", "web", ".1", shared)
	w.edit("a/eight", "web", ".8", shared)
	w.put("web", ".1 .7 .8", "us Service:a/n0")
	w.costs(0, w.restart)
	w.hears("a/eight", "Published")
	w.hears("a/copy", "Unsupported")
}

func TestAGuestCannotCrowdANamespaceOutOfItsName(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/blue", "web", ".1", shared, sharedWith("b"))
	w.fill("b", maxContenders, ".2")
	w.edit("b/more", "web", ".4", shared)
	w.restart()
	w.hears("b/more", "Unsupported")
	w.claim("a/green", "web", ".3", shared)
	w.remove("a/blue")
	w.has("web .3 a/green")
}

func TestAnObjectThatWaitsForRoomLearnsAtItsTurnThatItIsNoLongerTrusted(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/web", "web", ".1", shared, sharedWith("b"))
	w.fill("b", maxContenders, ".2")
	w.edit("b/more", "web", ".4", shared)
	w.restart()
	w.claim("a/web", "web", ".1", shared)
	w.hears("b/n0", "NameTaken")
	w.remove("b/n0")
	w.hears("b/more", "NameTaken")
}
