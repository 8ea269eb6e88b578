package ledger

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

const (
	anyName   = `{domain: example.com, allow: [{namespaceSelector: {}}]}`
	twoProbes = `{domain: example.com, allow: [{namespaces: [a], probes: {cidrs: [192.0.2.0/28], ports: [80], maxTargets: 2}}, {namespaces: [b]}]}`
)

func steer(change func(*claim.Steering)) option {
	return func(c *claim.Claim) {
		c.Shared, c.Steering = true, cmp.Or(c.Steering, new(claim.DefaultSteering))
		change(c.Steering)
	}
}

func priority(n uint16) option { return steer(func(s *claim.Steering) { s.Priority = n }) }
func weight(n uint8) option    { return steer(func(s *claim.Steering) { s.Weight, s.Weighted = n, true }) }

var probed = steer(func(s *claim.Steering) { s.Check, s.Port = claim.CheckTCP, 80 })

func unready(c *claim.Claim) {
	steer(func(s *claim.Steering) { s.Check = claim.CheckEndpoints })(c)
	c.Requests[0].Unready = &claim.Unready{All: "no endpoint"}
}

func (w *world) warnedOf(object string, causes ...v1alpha1.Cause) {
	w.t.Helper()
	var got []v1alpha1.Cause
	for _, warning := range w.l.Report(objectOf(object)).Warnings {
		got = append(got, warning.Cause)
	}
	if !slices.Equal(got, causes) {
		w.t.Fatalf("%s has the warnings %v, want %v", object, w.l.Report(objectOf(object)).Warnings, causes)
	}
}

// probes checks the targets of those that run.
func (w *world) probes(want ...string) {
	w.t.Helper()
	var got []string
	for p := range w.l.probes {
		if _, wanted := w.l.Probing(p); wanted {
			got = append(got, strings.TrimPrefix(p.Target, "192.0.2"))
		}
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		w.t.Fatalf("%v are probed, want %v", got, want)
	}
}

func (w *world) finds(target string, result ProbeResult) {
	for p := range w.l.probes {
		if p.Target == "192.0.2"+target {
			w.l.SetProbeResult(p, result)
		}
	}
	w.publish()
}

func TestHealthNeverChangesTheHolderNorRemovesASet(t *testing.T) {
	w := newWorld(t, anyName)
	w.braked = true
	w.claim("a/active", "web", ".1 2001:db8::1", priority(0))
	w.costs(0, func() { w.claim("a/standby", "web", ".2", priority(1)) })
	w.claim("b/rival", "web", ".3", priority(0))
	w.costs(1, func() { w.claim("a/active", "web", ".1 2001:db8::1", unready) })
	w.has("web .2 a/active", "web 2001:db8::1 a/active")
	w.hears("b/rival", "NameTaken")
	w.costs(0, w.restart)

	w.claim("a/standby", "web", ".2", priority(1), unready)
	w.has("web .1 a/active", "web 2001:db8::1 a/active")
	w.warnedOf("a/active", v1alpha1.CauseAllTargetsUnhealthy)
	if got, want := w.l.ZoneCounts("z").HealthCounts, (HealthCounts{3, 1}); got != want {
		t.Errorf("counted %+v, want %+v", got, want)
	}
	w.remove("a/active")
	w.remove("a/standby")
	if access, _ := w.l.Access("a"); len(access.Targets) > 0 || w.l.ZoneCounts("z").HealthCounts != (HealthCounts{}) {
		t.Errorf("left over: %v, %+v", access.Targets, w.l.ZoneCounts("z"))
	}
}

func TestATargetThatFlapsMustStayHealthyForAWhile(t *testing.T) {
	w := newWorld(t, anyName)
	w.claim("a/active", "web", ".1", priority(0))
	w.claim("a/standby", "web", ".2", priority(1))
	w.costs(3, func() {
		for range 20 {
			w.claim("a/active", "web", ".1", unready)
			w.claim("a/active", "web", ".1", priority(0))
			w.wait(recovery / 2)
		}
	})
	w.has("web .2 a/active")
	w.wait(recovery / 2)
	w.has("web .1 a/active")
}

func TestALostAddressYieldsToAStandby(t *testing.T) {
	w := newWorld(t, anyName)
	w.claim("a/active", "web", "one.example.net.", priority(0))
	w.claim("a/standby", "web", "two.example.net.", priority(1))
	w.claim("a/active", "web", "", priority(0))
	w.has("web two.example.net. a/active")
	w.hears("a/active", "AddressHeld")
}

func TestAStandbyOfAnUnsyncedKindStaysInTheAnswer(t *testing.T) {
	for _, targets := range [][2]string{{".1", ".2"}, {"one.example.net.", "two.example.net."}} {
		w := newWorld(t, anyName)
		w.l.Synced("Ingress")
		w.claim("a/active", "web", targets[0], unready)
		w.claim("Ingress:a/standby", "web", targets[1], priority(1))
		delete(w.claims, objectOf("Ingress:a/standby"))
		w.costs(0, func() {
			w.boot()
			w.l.Watch("Ingress")
			w.l.Synced("Service")
			w.read("z")
			w.publish()
		})
		w.l.Synced("Ingress")
		w.publish()
		w.has("web " + targets[0] + " a/active")
	}
}

func TestAPausedMemberKeepsItsHealthAndPriority(t *testing.T) {
	pause := func(c *claim.Claim) { c.Paused = true }
	w := newWorld(t, anyName)
	w.claim("a/active", "web", ".1", priority(0))
	w.claim("a/standby", "web", ".2", priority(1))
	w.costs(0, func() {
		w.claim("a/active", "web", ".1", priority(0), pause)
		w.claim("a/active", "web", ".1", priority(5), unready, pause)
	})
	w.claim("a/active", "web", ".1", priority(5))
	w.has("web .2 a/active")
}

func TestProbesHaveAQuotaAndANewLeaderStartsFromWhatIsPublished(t *testing.T) {
	w := newWorld(t, twoProbes)
	w.claim("a/web", "web", ".1 .2", probed)
	w.claim("a/twin", "twin", ".1", probed)
	w.claim("a/more", "more", ".3", probed)
	w.claim("a/outside", "outside", ".99", probed)
	w.claim("b/other", "other", ".1", probed)
	w.warnedOf("a/twin")
	for _, object := range []string{"a/more", "a/outside", "b/other"} {
		w.warnedOf(object, v1alpha1.CauseProbeNotAllowed)
		if object != "a/more" {
			w.remove(object)
		}
	}
	w.remove("a/twin")
	w.finds(".1", ProbePassed)
	w.finds(".2", ProbeTimedOut)
	w.has("more .3 a/more", "web .1 a/web")

	w.remove("a/more")
	w.costs(0, w.restart)
	w.claim("a/more", "more", ".3", probed)
	w.claim("a/web", "web", ".1", probed)
	w.warnedOf("a/more")
	w.zone("z", anyName)
	if len(w.l.probes) > 0 {
		t.Errorf("without a rule, %d probes go on", len(w.l.probes))
	}
}

func TestWeights(t *testing.T) {
	w := newWorld(t, anyName)
	w.claim("a/one", "web", ".1 .2", weight(3))
	w.claim("a/two", "web", ".3", shared)
	w.warnedOf("a/one", v1alpha1.CauseSteeringIgnored)
	w.warnedOf("a/two")

	w.abilities.Weights = true
	w.restart()
	for _, step := range []struct {
		one  option
		want record.Weights
	}{{weight(3), "1=192.0.2.3;3=192.0.2.1+192.0.2.2"}, {weight(0), ""}, {shared, ""}} {
		w.claim("a/one", "web", ".1 .2", step.one)
		if got := w.stored["z"][nameOf("web")][0].Settings.Get().Weights; got != step.want {
			t.Errorf("the weights are %q, want %q", got, step.want)
		}
		w.costs(0, w.restart)
	}
}

func TestAMemberThatIsNotSteeredDoesNotLengthenTheTTL(t *testing.T) {
	w := newWorld(t, anyName)
	w.claim("a/plain", "web", ".1", shared)
	w.claim("a/checked", "web", ".2", priority(0))
	if ttl := w.stored["z"][nameOf("web")][0].TTL; ttl != steeredTTL {
		t.Errorf("the TTL is %d, want %d", ttl, steeredTTL)
	}
}

func TestALowerQuotaEndsProbes(t *testing.T) {
	w := newWorld(t, twoProbes)
	w.claim("a/web", "web", ".1 .2", probed)
	w.zone("z", strings.Replace(twoProbes, "maxTargets: 2", "maxTargets: 1", 1))
	w.probes(".2")
	w.warnedOf("a/web", v1alpha1.CauseProbeNotAllowed)
}

func TestARemovedObjectNoLongerWaitsForAProbe(t *testing.T) {
	w := newWorld(t, twoProbes)
	w.claim("a/web", "web", ".1 .2", probed)
	w.claim("a/more", "more", ".3", probed)
	w.remove("a/more")
	if n := len(w.l.zones["z"].quotas["a"].probes.waiting); n > 0 {
		t.Errorf("%d probes still wait", n)
	}
}

func TestAFreedProbeGoesToTheFirstThatWaitsAndServesAllWhoWantThat(t *testing.T) {
	w := newWorld(t, twoProbes)
	w.claim("a/web", "web", ".1 .2", probed)
	w.claim("a/first", "first", ".4", probed)
	w.claim("a/second", "second", ".3", probed)
	w.claim("a/twin", "twin", ".4", probed)
	w.claim("a/web", "web", ".1", probed)
	w.probes(".1", ".4")
	w.warnedOf("a/first")
	w.warnedOf("a/twin")
	w.warnedOf("a/second", v1alpha1.CauseProbeNotAllowed)
}

func TestANewPublisherInheritsNoJudgementOfOtherClusters(t *testing.T) {
	w := newCluster(t, anyName)
	w.claim("a/web", "web", ".1", priority(1))
	w.outbox("z").SetLiveness(Liveness{"them": false})
	w.outbox("z").Reopen()

	theirs := setsOf(nameOf("web"), ".2")[0]
	theirs.TTL, theirs.Owner = steeredTTL, record.Owner{ID: "them", Holder: objectOf("a/web")}
	stored := w.stored["z"][nameOf("web")]
	w.store("z", theirs.Name, record.Join(stored, record.Split(stored), []record.Set{theirs.AsRankedShare(record.Rank{Stated: true, Heartbeat: true})}))
	w.read("z")
	w.adopting = true // So that the check below reports a suspension.
	w.publish()
	w.has("web .2 a/web")
}

func TestHealthDoesNotChooseAmongSetIdentifiersAndSaysSo(t *testing.T) {
	w := newWorld(t, anyName)
	w.claim("a/active", "web", ".1", unready, setID("one"))
	w.claim("a/standby", "web", ".2", priority(1), setID("two"))
	for _, object := range []string{"a/active", "a/standby"} {
		if got := w.l.Report(objectOf(object)).Warnings; len(got) != 1 || got[0].Cause != v1alpha1.CauseSteeringIgnored {
			t.Errorf("%s has the warnings %v", object, got)
		}
	}
}

func BenchmarkAMemberJoinsAFullSteeredPool(b *testing.B) {
	w := newWorld(b, open)
	w.abilities.MaxTargets = 100
	eachOf(2000, func(object, _ string, i int) { w.edit(object, "web", addressOf(i), priority(0)) })
	w.restart()
	for i := 0; b.Loop(); i++ {
		w.claim("a/new", "web", addressOf(1<<20+i), priority(0))
	}
}
