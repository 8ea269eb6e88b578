package ledger

import (
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/util/sets"
	"pgregory.net/rapid"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

// finishPostponed returns how many steps that took.
func (w *world) finishPostponed() (steps int) {
	for ; w.l.Settle(w.now).Postponed; steps++ {
		w.l.BindPostponed()
	}
	w.publish()
	return steps
}

// One ledger reuses unchanged derived names and postpones new ones. The other binds every name at each edit.
func TestReusingAndPostponingDerivedNamesChangeNoOutcome(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		brief, thorough := newWorld(t, open), newWorld(t, open)
		brief.l.LimitNewBindings(1)
		both := func(do func(*world)) { do(brief); do(thorough) }
		both(func(w *world) { w.remove("a/1") }) // That makes it older than its rival.
		endpoints := map[string]string{"0.web": ".1", "1.web": ".2", "2.web": ".3", "3.web": ".4"}
		labels, names, options := sets.List(sets.KeySet(endpoints)), "web", []option(nil)
		rivalAsks := func(t *rapid.T) {
			name := rapid.SampledFrom([]string{"web", "2.web", "3.web", ""}).Draw(t, "name")
			both(func(w *world) { w.claim("b/1", name, ".7") })
		}
		edit := func(t *rapid.T) {
			all := options
			for _, label := range labels {
				if targets, ok := endpoints[label]; ok && names != "web "+label {
					all = append(all, derive(label, targets))
				}
			}
			both(func(w *world) { w.l.SetClaim(w.edit("a/1", names, ".9", all...)) })
			thorough.l.rebind(sets.New(thorough.l.claimants[objectOf("a/1")]))
			if both((*world).publish); rapid.Bool().Draw(t, "a rival comes between") {
				rivalAsks(t)
			}
			both(func(w *world) { w.finishPostponed() })
		}
		editEndpoint := func(t *rapid.T) {
			label := rapid.SampledFrom(labels).Draw(t, "label")
			if endpoints[label] = rapid.SampledFrom([]string{".1", ".5", ".1 ::1", "198.51.100.1", ".1 TXT=hi", ""}).Draw(t, "targets"); endpoints[label] == "" {
				delete(endpoints, label)
			}
			edit(t)
		}
		t.Repeat(map[string]func(*rapid.T){
			"an endpoint": editEndpoint, "another endpoint": editEndpoint,
			"the Service": func(t *rapid.T) {
				names = rapid.SampledFrom([]string{"web", "web db", "web 1.web"}).Draw(t, "names")
				options = rapid.SampledFrom([][]option{nil, {inView("internal")}, {shared}}).Draw(t, "options")
				edit(t)
			},
			"a rival": rivalAsks,
			"a zone": func(t *rapid.T) {
				zone := rapid.SampledFrom([][2]string{{"z", ""}, {"inner", "view: internal\n"}}).Draw(t, "zone")
				grant := rapid.SampledFrom([]testRule{someGrants[0], someGrants[2], someGrants[3]}).Draw(t, "grant")
				both(func(w *world) {
					w.zone(zone[0], "domain: example.com\n"+zone[1]+"allow: ["+grant.yaml+"]")
					w.finishPostponed()
				})
			},
			"": func(t *rapid.T) {
				if !reflect.DeepEqual(brief.stored, thorough.stored) {
					t.Fatalf("the zones are\n%v\nand should be\n%v", brief.stored, thorough.stored)
				}
				if diff := cmp.Diff(thorough.l.Report(objectOf("a/1")), brief.l.Report(objectOf("a/1"))); diff != "" {
					t.Fatalf("the report differs:\n%s", diff)
				}
			},
		})
	})
}

func TestOnlyUnknownNamesArePostponedAndTheObjectWaitsForThem(t *testing.T) {
	w := newWorld(t, open)
	w.braked = true
	w.plant("4.web", ".4", ownerID+" a/1")
	w.l.LimitNewBindings(2)
	w.claim("a/1", "web", ".9", derive("1.web", ".1"), derive("2.web", ".2"), derive("3.web", ".3"), derive("4.web", ".5"))
	if stored := w.stored["z"]; len(stored) != 3 || !stored[nameOf("4.web")][0].Has("192.0.2.5") {
		t.Errorf("after one step the zone has %v; want web, 1.web, and the new address of 4.web", stored)
	}
	if !w.l.Report(objectOf("a/1")).Awaits(v1alpha1.CauseWriting) {
		t.Error("the object is not said to wait")
	}
	if steps := w.finishPostponed(); steps != 1 || len(w.stored["z"]) != 5 || !w.l.Report(objectOf("a/1")).Summary().Ready {
		t.Errorf("after %d more steps the zone has %v, and the report is %v", steps, w.stored["z"], w.l.Report(objectOf("a/1")))
	}
}

func TestPostponedNamesOfADeletedObjectAreNotPublished(t *testing.T) {
	w := newWorld(t, open)
	w.l.LimitNewBindings(1)
	w.claim("a/1", "web", ".9", derive("1.web", ".1"))
	w.remove("a/1")
	if w.finishPostponed(); len(w.stored["z"]) != 0 {
		t.Errorf("the zone has %v", w.stored["z"])
	}
}

func TestNamespacesTakeTurnsAtTheirPostponedNames(t *testing.T) {
	w := newWorld(t, open)
	w.l.LimitNewBindings(1)
	for _, object := range []string{"a/x", "a/y", "a/z", "b/web"} {
		name := objectOf(object).Name
		w.claim(object, name, ".9", derive("1."+name, ".1"))
	}
	w.l.BindPostponed()
	w.l.BindPostponed()
	if w.publish(); w.stored["z"][nameOf("1.web")] == nil {
		t.Errorf("after two turns the zone has only %v", w.stored["z"])
	}
}
