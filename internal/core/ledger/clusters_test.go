package ledger

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// newCluster is a world whose backend stores shares.
func newCluster(t *testing.T, spec string) *world {
	w := newWorld(t, spec)
	w.abilities.CheckShare = func(record.Name) error { return nil }
	w.restart()
	return w
}

// theyShare makes targets the share of an owner such as "them a/web", and resyncs.
func (w *world) theyShare(name, targets, owner string, ttl uint32) {
	id, holder, _ := strings.Cut(owner, " ")
	sets := setsOf(nameOf(name), targets)
	for i, s := range sets {
		s.TTL, s.Owner = ttl, record.Owner{ID: id, Holder: objectOf(holder)}
		sets[i] = s.AsShare()
	}
	stored := w.stored["z"][nameOf(name)]
	kept := filter(record.Split(stored), func(s record.Set) bool { return s.Owner.ID != id })
	w.store("z", nameOf(name), record.Join(stored, kept, sets))
	w.read("z")
	w.publish()
}

// sharers checks whose shares the first set at a name has.
func (w *world) sharers(name string, want ...string) {
	w.t.Helper()
	var got []string
	for _, share := range w.stored["z"][nameOf(name)][0].Shares {
		got = append(got, share.Owner.ID)
	}
	if !slices.Equal(got, want) {
		w.t.Fatalf("%s has shares of %v, want %v", name, got, want)
	}
}

func TestClustersPoolTargets(t *testing.T) {
	w := newCluster(t, open)
	w.claim("a/web", "web", ".1 .2 ::1", shared)
	w.costs(0, func() { w.theyShare("web", ".2 .3", "them a/other", 60) })
	w.has("web .1,.2,.3 a/web", "web ::1 a/web")
	w.costs(0, w.restart)
	w.hears("a/web", "Published")

	w.claim("a/web", "web", ".4", shared)
	w.has("web .2,.3,.4 a/web")
	if ttl := w.stored["z"][nameOf("web")][0].TTL; ttl != 60 {
		t.Errorf("the TTL is %d, want the lowest", ttl)
	}

	w.costs(1, func() { w.remove("a/web") })
	w.has("web .2,.3")
	w.costs(1, func() { w.claim("a/web", "web", ".1", shared) })
	w.has("web .1,.2,.3")

	w.costs(0, func() { w.theyShare("web", "", "them a/other", 0) })
	w.has("web .1 a/web")
	w.remove("a/web")
	w.has()
}

func TestWhoMayNotJoinAnotherCluster(t *testing.T) {
	w := newCluster(t, open+"merge: Always")
	w.theyShare("web", ".1", "them a/secret", 300)
	w.plant("own", ".1", "them a/secret")
	w.costs(0, func() {
		w.claim("a/plain", "web", ".1")
		w.claim("b/web", "web", ".2", shared)
		w.claim("a/cname", "web", "lb.example.net.", shared)
		w.claim("a/routed", "web", ".2", shared, setID("east"))
		w.claim("a/own", "own", ".2", shared)
		w.claim("b/proof", "_acme-challenge.web", "TXT=x", shared)
	})
	w.hears("a/plain", "NameTaken", `"them" shares it`, "!secret")
	w.hears("a/cname", "NameTaken", "cannot pool a CNAME")
	w.hears("a/routed", "NameTaken", "a set with an identifier")
	w.hears("b/proof", "NameTaken", "someone else made")

	// Another namespace cannot tell a shared name from one that is not.
	told := func(object string) string { return w.l.Report(objectOf(object)).Summary().Message }
	w.hears("b/web", "NameTaken", `owner ID "them"`, "!secret")
	if web, own := told("b/web"), strings.Replace(told("a/own"), "own.", "web.", 1); web != own {
		t.Errorf("the messages differ:\n%s\n%s", web, own)
	}
}

func TestLosingARaceReservesNothingAgainstThePool(t *testing.T) {
	w := newCluster(t, open)
	w.l.SetClaim(w.edit("b/web", "web", ".2", shared))
	w.settle()
	w.theyShare("web", ".1", "them a/web", 300)
	w.claim("a/web", "web", ".3", shared)
	w.has("web .1,.3")
}

func TestUnderscoreNameJoinsWithItsSubject(t *testing.T) {
	w := newCluster(t, open)
	w.theyShare("web", ".1", "them a/web", 300)
	w.claim("a/web", "_alt.web web", ".2", shared)
	w.has("_alt.web .2 a/web", "web .1,.2")
}

func TestClusterThatStopsOptingInLeaves(t *testing.T) {
	w := newCluster(t, open)
	w.braked = true
	w.claim("a/web", "web", ".1", shared)
	w.theyShare("web", ".2", "them a/web", 300)
	w.claim("a/web", "web", ".1")
	w.has("web .2")
	w.hears("a/web", "NameTaken", "shared")

	w.theyShare("web", "", "them a/web", 0)
	w.has("web .1 a/web")
	w.sharers("web")
}

func TestLastClusterKeepsTheNameWhenItStopsOptingIn(t *testing.T) {
	w := newCluster(t, open)
	w.claim("a/web", "web", ".1")
	w.costs(1, func() { w.claim("a/web", "web", ".1", shared) })
	w.sharers("web", ownerID)
	w.costs(1, func() { w.claim("a/web", "web", ".1") })
	w.has("web .1 a/web")
	w.sharers("web")
}

func TestOurShareHasAllWhoAreSeated(t *testing.T) {
	w := newCluster(t, open)
	w.theyShare("web", ".9", "them a/web", 300)
	w.claim("a/web", "web", ".1", shared, sharedWith("b"))
	w.claim("b/web", "web", ".2", shared)
	w.costs(0, w.restart)
	w.has("web .1,.2,.9")

	// The invitation was our holder's, and not the other cluster's.
	w.remove("a/web")
	w.has("web .9")
	w.hears("b/web", "NameTaken")
}

func TestBackendWithoutConditionalWritesSharesOnlyWithinACluster(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/one", "web", ".1", shared)
	w.claim("a/two", "web", ".2", shared)
	w.sharers("web")
	w.plant("theirs", ".3", "them a/web")
	w.claim("a/three", "theirs", ".4", shared)
	w.has("theirs .3", "web .1,.2 a/one")
	w.hears("a/three", "Unsupported", "no conditional writes")
}

func TestPreviousOwnersShareBecomesOursWhenClaimed(t *testing.T) {
	w := newCluster(t, open+"markers: {previousOwnerIDs: [before]}")
	w.theyShare("web", ".1", "before a/web", 300)
	w.theyShare("web", ".2", "them a/web", 300)
	w.costs(0, w.restart)
	w.costs(1, func() { w.claim("a/web", "web", ".3", shared) })
	w.sharers("web", "them", ownerID)
	if got := w.stored["z"][nameOf("web")][0].Values(); !slices.Equal(got, []string{"192.0.2.2", "192.0.2.3"}) {
		t.Errorf("the addresses are %v", got)
	}
}

func TestNewcomerCrowdsNobodyOut(t *testing.T) {
	w := newCluster(t, open)
	w.abilities.MaxTargets = 3
	w.theyShare("web", ".7 .8", "them a/web", 300)
	w.claim("a/web", "web", ".1 .2 .8", shared)
	w.has("web .1,.7,.8")
	if warnings := w.l.Report(objectOf("a/web")).Warnings; len(warnings) != 1 || warnings[0].Cause != v1alpha1.CauseTargetsDropped {
		t.Errorf("the warnings are %v", warnings)
	}

	w.theyShare("full", ".7 .8 .9", "them a/web", 300)
	w.claim("a/full", "full", ".1", shared)
	w.hears("a/full", "NameTaken", "no room")
}

func TestTooManyTargetsForAShare(t *testing.T) {
	var many strings.Builder
	for i := range 300 {
		fmt.Fprintf(&many, "2001:db8::%x ", 0x1000+i)
	}
	w := newCluster(t, open)
	count := func(name string, want int) {
		t.Helper()
		if got := len(w.stored["z"][nameOf(name)][0].Targets); got != want {
			t.Errorf("%s has %d targets, want %d", name, got, want)
		}
	}
	w.theyShare("pooled", "::1", "them a/web", 300)
	w.claim("a/web", "alone pooled", many.String(), shared)
	w.sharers("alone")
	count("alone", 300)
	count("pooled", 1+record.MaxShareBytes/len("2001:db8::1000;"))
}

func TestOnlyItsOwnClustersRepairAPool(t *testing.T) {
	w := newCluster(t, open)
	w.theyShare("web", ".1", "them a/web", 300)
	edit := func(targets string) {
		set := w.stored["z"][nameOf("web")][0]
		set.Targets = setsOf(set.Name, targets)[0].Targets
		w.store("z", set.Name, []record.Set{set})
		w.read("z")
		w.publish()
	}
	w.costs(0, func() { edit(".7") })
	w.claim("a/web", "web", ".2", shared)
	w.has("web .1,.2")
	w.costs(1, func() { edit(".2 .8") })
	w.has("web .1,.2")
}

func TestMarkerOfOursWithoutAShareIsPassedOn(t *testing.T) {
	w := newCluster(t, open)
	w.claim("a/web", "web", ".1", shared)
	w.theyShare("web", ".2", "them a/web", 300)
	set := w.stored["z"][nameOf("web")][0]
	set.Shares = set.Shares[:1]
	w.store("z", set.Name, []record.Set{set})
	w.edit("a/web", "", "")
	w.restart()
	w.has("web .2")
}

func TestUpsertOnlyKeepsOurShare(t *testing.T) {
	w := newCluster(t, open+"policy: UpsertOnly")
	w.claim("a/web", "web", ".1 ::1", shared)
	w.theyShare("web", ".2", "them a/web", 300)
	w.claim("a/web", "web", ".3", shared)
	w.costs(0, func() { w.remove("a/web") })
	w.has("web .2,.3 a/web", "web ::1 a/web")
}

func TestAHolderThatLostTheRaceDoesNotJoinWithoutOptingIn(t *testing.T) {
	w := newCluster(t, open)
	w.l.SetClaim(w.edit("a/mail", "web", "MX=mx."))
	w.settle()
	w.theyShare("web", ".1", "them a/web", 300)
	w.hears("a/mail", "NameTaken", "shares it")
	w.has("web .1")
}

func TestLeavingANameIsBrakedInTheTypesThatNoOtherClusterHas(t *testing.T) {
	w := newCluster(t, open)
	w.braked = true
	w.claim("a/mail", "web", "MX=mx.", shared)
	w.theyShare("web", ".1", "them b/web", 300)
	w.has("web .1", "web mx. a/mail")
}

func TestTheLastNamespacesRecordsAreNoWayIntoAnotherClustersName(t *testing.T) {
	w := newWorld(t, open+"reserveFor: 0s")
	w.put("web", "TXT=old", "us a/gone")
	w.put("web", "MX=mx.", "them a/mail")
	w.edit("b/web", "web", ".1")
	w.restart()
	w.hears("b/web", "NameTaken", "them")
}
