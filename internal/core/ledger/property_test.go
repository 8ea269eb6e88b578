package ledger

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"pgregory.net/rapid"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

func TestMain(m *testing.M) {
	// The same histories on every run, unless the command line asks for others.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "300", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

var (
	someObjects = []string{"a/1", "a/2", "a/3", "b/1", "b/2", "c/1"}
	someNames   = []string{"web", "db", "web.a", "web.b", "*.a", "@", "_x.web", "_y.web", "int", "web.int", "web.example.net."}
	someProbes  = []string{", probes: {cidrs: [192.0.2.0/24], ports: [80]}", ", probes: {cidrs: [192.0.2.0/24], ports: [80], maxTargets: 1}", ""}
	someTargets = []string{".1", ".1", ".2", ".1 .2", ".3 ::1", "198.51.100.1", "lb.example.net.", "TXT=hi", "TXT=ho", ".1 TXT=hi", "NS=ns.example.net.", ""}
)

// testRule is a rule, with what it admits written out a second time.
type testRule struct {
	yaml   string
	admits func(w *world, namespace string, s record.Set) bool
}

var someGrants = []testRule{
	{"{namespaceSelector: {}, wildcards: true, apex: true, recordTypes: [A, AAAA, CNAME, TXT, NS]}",
		func(*world, string, record.Set) bool { return true }},
	{"{namespaceSelector: {}, apex: true, recordTypes: [A, AAAA], maxNames: 2}",
		func(_ *world, _ string, s record.Set) bool {
			return (s.Type == record.A || s.Type == record.AAAA) && !s.Name.IsWildcard()
		}},
	{"{namespaces: [a, b], apex: true, targetCIDRs: [192.0.2.0/24]}",
		func(_ *world, namespace string, s record.Set) bool {
			return namespace != "c" && s.Type == record.A && !s.Has("198.51.100.1") && !s.Name.IsWildcard()
		}},
	{"{namespaceSelector: {matchLabels: {tier: gold}}, apex: true, wildcards: true}",
		func(w *world, namespace string, s record.Set) bool {
			return w.namespaces[namespace].Labels["tier"] == "gold" && s.Type != record.TXT && s.Type != record.NS
		}},
}

// history is a world that random things happen to.
type history struct {
	*world
	grants map[string][]testRule
	// reports are as a reader who goes by the effects last saw them.
	reports map[record.Object]claim.Report
	// steered adds health, priorities, weights and probes.
	steered bool
	// keeping makes most zones UpsertOnly.
	keeping bool
}

func (g testRule) GoString() string { return g.yaml }

func (h *history) drawZone(t *rapid.T, name string) {
	spec := map[string]string{
		"z":     "domain: example.com\n",
		"child": "domain: int.example.com\n",
		"inner": "domain: example.com\nview: internal\n",
	}[name]
	h.grants[name] = rapid.SliceOfN(rapid.SampledFrom(someGrants), 0, 3).Draw(t, "grants")
	var rules []string
	for _, g := range h.grants[name] {
		if h.steered {
			g.yaml = strings.TrimSuffix(g.yaml, "}") + rapid.SampledFrom(someProbes).Draw(t, "probes") + "}"
		}
		rules = append(rules, g.yaml)
	}
	if h.steered && rapid.Bool().Draw(t, "failover") {
		spec += "failover: {}\n"
	}
	if h.keeping {
		spec += rapid.SampledFrom([]string{"policy: UpsertOnly\n", "policy: UpsertOnly\n", ""}).Draw(t, "policy")
	}
	spec += "allow: [" + strings.Join(rules, ", ") + "]\n"
	h.zone(name, spec+rapid.SampledFrom([]string{"", "", "reserveFor: 0s", "merge: Always"}).Draw(t, "setting"))
}

func (h *history) drawClaim(t *rapid.T) claim.Claim {
	names := rapid.SliceOfNDistinct(rapid.SampledFrom(someNames), 0, 3, rapid.ID).Draw(t, "names")
	var options []option
	for _, i := range rapid.SliceOfN(rapid.IntRange(0, 9), 0, 2).Draw(t, "options") {
		options = append(options, []option{shared, shared, oneByOne, sharedWith("b"), inView("internal"), setID("blue"), setID("green"), transferTo("a"), transferTo("b"), paused}[i])
	}
	if h.steered {
		for _, i := range rapid.SliceOfN(rapid.IntRange(0, 6), 0, 2).Draw(t, "steering") {
			if len(names) > 0 {
				options = append(options, []option{probed, probed, unready, priority(0), priority(1), weight(0), weight(3)}[i])
			}
		}
	}
	options = append(options, func(c *claim.Claim) {
		if c.TransferTo == c.Object.Namespace {
			c.TransferTo = "" // As the sources do.
		}
	})
	return h.edit(rapid.SampledFrom(someObjects).Draw(t, "object"), strings.Join(names, " "),
		rapid.SampledFrom(someTargets).Draw(t, "targets"), options...)
}

func TestRandomHistories(t *testing.T) { checkHistories(t, history{}) }

func TestRandomHistoriesWithSteering(t *testing.T) { checkHistories(t, history{steered: true}) }

func TestRandomHistoriesWithUpsertOnly(t *testing.T) { checkHistories(t, history{keeping: true}) }

func checkHistories(t *testing.T, kind history) {
	t.Helper()
	rapid.Check(t, func(t *rapid.T) {
		h := new(kind)
		h.world, h.grants, h.reports = newWorld(t, open), map[string][]testRule{"z": someGrants[:1]}, map[record.Object]claim.Report{}
		h.onSettle = h.checkEffects
		if h.keeping {
			h.zone("z", open+"policy: UpsertOnly")
		}
		if h.steered {
			h.abilities.Weights = true
			h.drawZone(t, "z")
		}
		edit := func(t *rapid.T) {
			before, c := h.holders(), h.drawClaim(t)
			maps.DeleteFunc(before, func(at holding, marked record.Object) bool {
				z := h.l.zones[at.zone]
				e := z.entries[at.name]
				holder := e.findSlot(at.group).holder()
				if holder == nil {
					// Records that are only kept may pass to a namespace that they were handed to.
					return z.UpsertOnly
				}
				// A guest's records are marked with its host's object, and either namespace may remove them.
				host := e.firstHolder.namespace()
				return holder.namespace() != host && c.Object != marked && (c.Object == holder.object() || c.Object.Namespace == host)
			})
			h.l.SetClaim(c)
			h.publish()
			h.checkNothingWasTaken(before, c.Object)
		}
		steps := map[string]func(*rapid.T){
			"edit": edit, "edit again": edit, "edit once more": edit,
			"edit during a write": func(t *rapid.T) {
				h.l.SetClaim(h.drawClaim(t))
				h.settle()
				inFlight := h.outbox("z").Writes(2)
				h.l.SetClaim(h.drawClaim(t))
				h.settle()
				h.fulfil("z", inFlight)
				h.publish()
			},
			"edit during downtime": func(t *rapid.T) {
				h.drawClaim(t)
				clear(h.reports)
				h.restart()
			},
			"edit a zone":   func(t *rapid.T) { h.drawZone(t, rapid.SampledFrom([]string{"z", "child", "inner"}).Draw(t, "zone")) },
			"remove a zone": func(t *rapid.T) { h.removeZone(rapid.SampledFrom([]string{"child", "inner"}).Draw(t, "zone")) },
			"label": func(t *rapid.T) {
				h.label(rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "namespace"), rapid.SampledFrom([]string{"gold", "lead"}).Draw(t, "tier"))
			},
			"foreign edit": func(t *rapid.T) {
				name := rapid.SampledFrom([]string{"web", "db", "a"}).Draw(t, "name")
				targets := rapid.SampledFrom([]string{"", ".9", "::9", "TXT=theirs", "NS=theirs."}).Draw(t, "targets")
				if targets == "" || has(h.stored["z"][nameOf(name)], record.CNAME) {
					h.store("z", nameOf(name), nil)
				}
				h.plant(name, targets, "")
			},
			"wait":                 func(t *rapid.T) { h.wait(time.Duration(rapid.IntRange(1, 11).Draw(t, "minutes")) * time.Minute) },
			"compare with scratch": func(*rapid.T) { h.checkAgainstScratch() },
			"":                     func(*rapid.T) { h.checkZones(); h.checkHealth(); h.checkNobodyWasPassedOver() },
		}
		if h.steered {
			steps["probe"] = h.drawProbeResult
		}
		t.Repeat(steps)
		h.checkAgainstScratch()
		h.checkNothingIsLeft()
	})
}

// drawProbeResult checks that a result changes no holder, and removes no set.
func (h *history) drawProbeResult(t *rapid.T) {
	target := rapid.SampledFrom([]string{"192.0.2.1", "192.0.2.2", "192.0.2.3", "lb.example.net."}).Draw(t, "target")
	result := rapid.SampledFrom([]ProbeResult{ProbeTimedOut, ProbePassed}).Draw(t, "result")
	owners := func() map[string]record.Owner {
		all := map[string]record.Owner{}
		h.eachGoverned(func(zone string, ours []record.Set) {
			for _, s := range ours {
				all[fmt.Sprint(zone, s.Key())] = s.Owner
			}
		})
		return all
	}
	before := owners()
	for p := range h.l.probes {
		if p.Target == target {
			h.l.SetProbeResult(p, result)
		}
	}
	h.publish()
	if after := owners(); !maps.Equal(before, after) {
		t.Fatalf("a probe changed the sets or their holders from %v to %v", before, after)
	}
}

// checkHealth: the probes, their quotas, the members and the counts are just those of the holders.
func (h *history) checkHealth() {
	probes, members := sets.New[*probeState](), 0
	for _, z := range h.l.zones {
		unhealthy, used := 0, map[string]sets.Set[*probeState]{}
		for _, e := range z.entries {
			for b := range e.bindings() {
				if b.member == nil {
					continue
				}
				members++
				for _, status := range b.member.statuses {
					if status.Reason == v1alpha1.TargetUnhealthy {
						unhealthy++
					}
				}
				for _, target := range b.member.targets {
					if target.probe != nil {
						probes.Insert(target.probe)
					}
					if target.probe.running() {
						used[b.namespace()] = sets.New(target.probe).Union(used[b.namespace()])
					}
				}
			}
		}
		if z.health.UnhealthyTargets != unhealthy {
			h.t.Fatalf("zone %s counts %+v, but has %d unhealthy targets", z.Name, z.health, unhealthy)
		}
		for namespace, q := range z.quotas {
			if q.probes == nil {
				continue
			}
			if q.probes.used != len(used[namespace]) {
				h.t.Fatalf("zone %s counts %d probes of %s, which has %d", z.Name, q.probes.used, namespace, len(used[namespace]))
			}
			for limit, queue := range q.probes.waiting {
				if q.probes.used < limit || !probes.Has(queue.Front().Value.(*probeState)) {
					h.t.Fatalf("a probe of %s waits though there is room, or nobody wants it", namespace)
				}
			}
		}
	}
	for _, ns := range h.l.namespaces {
		members -= len(ns.members)
	}
	if len(probes) != len(h.l.probes) || members != 0 {
		h.t.Fatalf("%d probes run and %d are wanted; %d members are not listed", len(h.l.probes), len(probes), members)
	}
}

// eachGoverned calls check for our sets at each name that is not in a child zone.
func (h *history) eachGoverned(check func(zone string, ours []record.Set)) {
	for name, zone := range h.zones {
		for n, sets := range h.stored[name] {
			_, hasChild := h.zones["child"]
			if ours := filter(sets, zone.Owns); len(ours) > 0 && (name != "z" || !hasChild || !n.Within("int.example.com")) {
				check(name, ours)
			}
		}
	}
}

// checkZones: each type at a name has one holder, who asks for it; each target comes from a
// namespace that may share the name and has a grant for it; Published is true. An UpsertOnly zone
// keeps records that nobody asks for or may have any more.
func (h *history) checkZones() {
	h.eachGoverned(func(zone string, ours []record.Set) {
		name := ours[0].Name
		for _, s := range ours {
			holder := h.claims[s.Owner.Holder]
			kept := h.zones[zone].UpsertOnly
			if !kept && !holder.Paused && !slices.ContainsFunc(holder.Requests, func(r claim.Request) bool { return r.Name == name }) {
				h.t.Fatalf("%s is held by %s, which does not ask for it", name, s.Owner.Holder)
			}
			if slices.ContainsFunc(ours, func(o record.Set) bool {
				return groupOf(o.Type) == groupOf(s.Type) && o.Owner != s.Owner || s.Type == record.CNAME && o.Type != s.Type
			}) {
				h.t.Fatalf("%s has two holders, or a CNAME beside other data: %+v", name, ours)
			}
			for _, target := range s.Targets {
				s.Targets = []record.Target{target}
				if !kept && !slices.ContainsFunc([]string{"a", "b", "c"}, func(namespace string) bool {
					trusted := namespace == holder.Object.Namespace || slices.Contains(holder.SharedWith, namespace) || h.zones[zone].MergeAlways
					return trusted && slices.ContainsFunc(h.grants[zone], func(g testRule) bool { return g.admits(h.world, namespace, s) })
				}) {
					h.t.Fatalf("%v lies outside every grant of zone %s", s, zone)
				}
			}
		}
	})
	for object, c := range h.claims {
		for _, v := range h.l.Report(object).Verdicts {
			i := slices.IndexFunc(c.Requests, func(r claim.Request) bool { return r.Name == v.Name })
			stored := func(zone string) bool {
				// A steered name need not answer with the object's own targets, but it must answer.
				return !slices.ContainsFunc(c.Requests[i].Sets, func(s record.Set) bool {
					sets := h.stored[zone][v.Name]
					return !covers(sets, []record.Set{s}) && (!h.steered || groupOf(s.Type) != address || indexOf(sets, s.Key()) < 0)
				})
			}
			if v.InProgress() || v.None() && !slices.ContainsFunc(slices.Collect(maps.Keys(h.zones)), stored) {
				h.t.Fatalf("%s is told %+v, but the zones have %v", object, v, h.stored)
			}
		}
	}
}

type holding struct {
	zone  string
	name  record.Name
	group group
}

func (h *history) holders() map[holding]record.Object {
	holders := map[holding]record.Object{}
	h.eachGoverned(func(zone string, ours []record.Set) {
		for _, s := range ours {
			holders[holding{zone, s.Name, groupOf(s.Type)}] = s.Owner.Holder
		}
	})
	return holders
}

// checkNothingWasTaken: an edit costs no other namespace a name, unless it was only
// a guest under the editor's name, or has offered the name to the namespace that gets it.
func (h *history) checkNothingWasTaken(before map[holding]record.Object, editor record.Object) {
	after := h.holders()
	for at, holder := range before {
		guest := false
		for other, object := range before {
			guest = guest || object == editor && other.zone == at.zone && other.name != at.name && other.name == at.name.Base("example.com")
		}
		offered := h.claims[holder].TransferTo != "" && h.claims[holder].TransferTo == after[at].Namespace
		if holder.Namespace != editor.Namespace && !guest && !offered && after[at] != holder {
			h.t.Fatalf("an edit of %s took %s from %s", editor, at.name, holder)
		}
	}
}

// checkEffects: every verdict that changes is announced.
func (h *history) checkEffects(effects Effects) {
	h.checkCensus()
	for _, text := range someObjects {
		object := objectOf(text)
		report := h.l.Report(object)
		if report.Awaits(v1alpha1.CauseWriting) && h.reports[object].Awaits(v1alpha1.CauseWriting) && !effects.Objects.Has(object) {
			// The progress of its writes is announced when the last has been accepted.
			report.Written = h.reports[object].Written
			for i, v := range h.reports[object].Verdicts {
				if v.Cause == v1alpha1.CauseWriting && report.Verdicts[i].None() {
					report.Verdicts[i] = v
				}
			}
		}
		if !reflect.DeepEqual(report, h.reports[object]) && !effects.Objects.Has(object) {
			h.t.Fatalf("%s went from %+v to %+v unannounced", object, h.reports[object], report)
		}
		h.reports[object] = report
	}
}

// checkNobodyWasPassedOver: each binding that was spared a judgement would be told the same again.
func (h *history) checkNobodyWasPassedOver() {
	for _, c := range h.l.claimants {
		for _, b := range c.bindings {
			if again := *b; b.shutOut() && (h.l.judge(&again) || again.problem != b.problem) {
				h.t.Fatalf("%s is told %v, but would now be told %v", b.object(), b.problem, again.problem)
			}
		}
	}
}

// checkAgainstScratch: once holds and reservations have run out, a ledger that knows
// only the cluster and the backends wants nothing, and gives the same outcomes.
func (h *history) checkAgainstScratch() {
	h.wait(addressHold)
	h.wait(time.Hour)
	for _, c := range h.l.claimants {
		if slices.ContainsFunc(c.kept, func(b *binding) bool { return b.holding && b.slot.holder() != b }) {
			return // Nothing stores that a paused member of a pool had a name which it no longer lists.
		}
		if slices.ContainsFunc(c.kept, func(b *binding) bool {
			return b.holding && b.pools() && len(b.slot.bindings) > len(b.slot.holders) && countTargets(b.sets) > 1
		}) {
			return // Nor which of a pool's targets are its, so a restart takes one that waits for a member.
		}
		if slices.ContainsFunc(c.bindings, func(b *binding) bool {
			return b.succeeds() && b.slot.holder() != nil && b.slot.holder().trusts(b.namespace()) && b.bringsOnlyStored()
		}) {
			return // A restart lets a trusted recipient share a name that has its targets, and then the transfer goes ahead.
		}
		if slices.ContainsFunc(c.bindings, func(b *binding) bool {
			return !b.holding && b.zone().Name == "child" &&
				slices.ContainsFunc(h.stored["z"][b.entry().name], func(s record.Set) bool { return s.Owner.Holder == c.Object })
		}) {
			return // A restart takes the parent's old marker for that of a move which was cut short.
		}
		if h.steered && slices.ContainsFunc(c.bindings, func(b *binding) bool { return !b.holding && b.slot.holder() != nil }) {
			return // A restart lets it share a name that has its targets, and then its health and weight count.
		}
	}
	for _, p := range h.l.probes {
		if p.running() && p.result != ProbePassed && len(p.counted.waiting) > 0 {
			return // Nothing stores which targets got the probes, and one that gets none counts as healthy.
		}
		for b := range p.bindings {
			if p.running() && p.result != ProbePassed && slices.ContainsFunc(b.slot.holders, func(other *binding) bool { return other.steering().Weighted }) {
				return // Until it is probed, a target that another member has published counts as healthy, and gets a weight.
			}
		}
	}
	scratch := *h.world
	scratch.onSettle = nil
	if h.keeping {
		if h.mayReclaimKept() {
			return
		}
		// A handover lasts as long as the records that are kept, and a restart begins their address hold again.
		scratch.costs(0, func() { scratch.restartWithHandovers(); scratch.wait(addressHold) })
	} else {
		scratch.costs(0, scratch.restart)
	}
	for object := range h.claims {
		if got, want := outcomes(h.l.Report(object)), outcomes(scratch.l.Report(object)); got != want {
			h.t.Fatalf("%s has %s (%s), but from scratch %s (%s)", object, got, h.causes(object), want, scratch.causes(object))
		}
	}
}

// mayReclaimKept reports whether a new ledger would take an object for the holder of kept records. Nothing
// stores that they were given up, so it looks as if the object had held or shared them until the restart.
func (h *history) mayReclaimKept() bool {
	for _, z := range h.l.zones {
		for _, e := range z.entries {
			for _, s := range e.slots {
				if !s.live() {
					continue
				}
				if s.holder() != nil {
					var brought []record.Set
					for _, b := range s.holders {
						brought = append(brought, b.sets...)
					}
					if !covers(brought, s.ours()) && slices.ContainsFunc(s.bindings, func(b *binding) bool { return !b.holding && b.pools() }) {
						return true
					}
					continue
				}
				v := evidence{slot: s, stored: s.ours(), owner: s.storedOwner(), named: h.l.claimants[s.storedOwner().Holder]}
				if v.named != nil && v.named.Paused || slices.ContainsFunc(s.bindings, func(b *binding) bool {
					return !b.stored() && v.neighbour(b) && (b.pools() || v.sameTargets(b))
				}) {
					return true
				}
			}
		}
	}
	return false
}

func (w *world) restartWithHandovers() {
	last := w.l
	w.boot()
	for zone := range w.zones {
		for _, h := range last.Handovers(zone) {
			w.l.ExpectHandover(zone, h)
		}
	}
	w.l.Synced("Service")
	for zone := range w.zones {
		w.read(zone)
	}
	w.publish()
}

// outcomes counts a withheld or paused name as published: that an object shares a name whose
// records it adds nothing to is not stored, so a restart gives it the benefit of the doubt.
func outcomes(report claim.Report) string {
	var all []v1alpha1.Outcome
	for _, v := range report.Verdicts {
		if v.Cause == v1alpha1.CauseWithheld || v.Cause == v1alpha1.CausePaused {
			v.Problem = claim.Problem{}
		}
		all = append(all, v.Outcome())
	}
	return fmt.Sprint(all)
}

// checkNothingIsLeft: with no claims and no records, the ledger remembers nothing.
func (h *history) checkNothingIsLeft() {
	for _, object := range someObjects {
		h.remove(object)
	}
	clear(h.stored)
	for name := range h.zones {
		h.read(name)
	}
	h.publish()
	h.wait(time.Hour)
	h.checkHealth()
	for name, z := range h.l.zones {
		used := 0
		for _, q := range z.quotas {
			used += int(q.used) + len(q.waitingTogether)
			for _, list := range q.waiting {
				used += list.Len()
			}
		}
		if len(z.entries) != 1 || len(z.entries[z.Domain].slots)+len(z.sweep)+len(z.reserved)+len(z.contested)+len(z.usageByNamespace)+len(z.handovers)+len(z.transfers) > 0 || z.usage != (Usage{}) || used != 0 {
			h.t.Fatalf("zone %s still has the entries %v, %d names and %d of quota", name, slices.Collect(maps.Keys(z.entries)), z.usage.Names, used)
		}
	}
	if n := len(h.l.claimants) + len(h.l.partlyBound) + len(h.l.incomplete) + len(h.l.paused) + len(h.l.nameCounts) + h.l.deadlines.Len(); n > 0 {
		h.t.Fatalf("the ledger still has %d items", n)
	}
}
