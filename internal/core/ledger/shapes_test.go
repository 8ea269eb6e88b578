package ledger

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// shape is a way of spreading n things over objects, names, namespaces and zones.
type shape struct {
	// fill edits the cluster only.
	fill func(w *world, n int)
	// change makes a few edits that are the same at any size.
	change func(w *world, n int)
}

// addressOf returns the i-th of many different addresses.
func addressOf(i int) string { return fmt.Sprintf("10.%d.%d.%d", i>>16, i>>8&255, i&255) }

func eachOf(n int, do func(object, label string, i int)) {
	for i := range n {
		do(fmt.Sprint("a/n", i), fmt.Sprint("n", i), i)
	}
}

// checkFlat checks that a change takes the same steps among 100 things as among 1,000.
// Prepare builds a world of n things, and returns it with the change.
func checkFlat(t *testing.T, prepare func(n int) (w *world, change func())) {
	t.Helper()
	work := func(n int) int {
		w, change := prepare(n)
		before := w.l.Steps()
		change()
		return w.l.Steps() - before
	}
	if small, large := work(100), work(1000); small != large {
		t.Errorf("the change takes %d steps among 100, and %d among 1,000", small, large)
	}
}

var shapes = map[string]shape{
	"objects that share one name": {
		func(w *world, n int) { eachOf(n, func(object, _ string, _ int) { w.edit(object, "web", ".1") }) },
		func(w *world, _ int) {
			w.claim("a/new", "web", ".1")
			w.claim("a/n5", "web", ".2")
			w.remove("a/n5")
			w.remove("a/n0")
		},
	},
	"objects that pool one name": {
		func(w *world, n int) {
			eachOf(n, func(object, _ string, i int) { w.edit(object, "web", addressOf(i), shared) })
		},
		func(w *world, _ int) {
			w.claim("a/new", "web", ".1", shared)
			w.claim("a/n0", "web", ".2", shared)
			w.remove("a/n0")
		},
	},
	"objects beyond the limit of one name": {
		func(w *world, n int) {
			eachOf(maxContenders+n, func(object, _ string, _ int) { w.edit(object, "web", ".1") })
		},
		func(w *world, _ int) {
			w.claim("a/new", "web", ".1")
			w.remove("a/n5")
			w.remove("a/n0")
		},
	},
	"objects that route one name": {
		func(w *world, n int) {
			eachOf(n, func(object, _ string, i int) { w.edit(object, "web", ".1", setID(fmt.Sprint(i%3))) })
		},
		func(w *world, _ int) {
			w.claim("a/new", "web", ".1", setID("1"))
			w.remove("a/n7")
		},
	},
	"rivals for one name": {
		func(w *world, n int) {
			eachOf(n, func(object, _ string, i int) { w.edit(object, "web", addressOf(i)) })
		},
		func(w *world, _ int) {
			w.claim("b/new", "web", ".1")
			w.claim("a/n5", "web", ".2")
			w.claim("a/n0", "web", ".3")
		},
	},
	"rivals beyond the limit of one name": {
		func(w *world, n int) {
			w.edit("a/holder", "web", ".1")
			eachOf(maxContenders+n, func(_, label string, i int) { w.edit("b/"+label, "web", addressOf(i)) })
			eachOf(maxContenders+n, func(object, _ string, i int) { w.edit(object, "www", addressOf(i)) })
		},
		func(w *world, _ int) {
			w.remove("a/holder")
			w.remove("a/n0")
			w.claim("a/n1", "www", ".2", shared)
		},
	},
	"derived names of rivals beyond the limit": {
		func(w *world, n int) {
			eachOf(maxContenders+n, func(object, _ string, i int) { w.edit(object, "web", addressOf(i), derive("pod.web", addressOf(i))) })
		},
		func(w *world, _ int) { w.claim("a/n0", "web", addressOf(0), derive("pod.web", ".9")) },
	},
	"rivals of another namespace": {
		func(w *world, n int) {
			w.edit("a/first", "web", ".1")
			w.edit("a/text", "web", "TXT=hi")
			w.edit("a/second", "web", ".2")
			w.edit("a/third", "web", ".3")
			eachOf(n, func(_, label string, i int) { w.edit("b/"+label, "web", addressOf(i)) })
		},
		func(w *world, _ int) {
			w.remove("a/first")
			w.remove("a/text")
			w.remove("a/second")
			w.claim("a/third", "web", ".3", shared)
			w.has("web .3 a/third")
			w.hears("b/n5", "NameTaken", "another namespace")
		},
	},
	"targets over the quota of probes": {
		func(w *world, n int) {
			w.setZone("z", "{domain: example.com, allow: [{namespaces: [a], probes: {cidrs: [10.0.0.0/8], ports: [80], maxTargets: 1}}]}")
			eachOf(n, func(object, label string, i int) { w.edit(object, label, addressOf(i), probed) })
		},
		func(w *world, _ int) {
			w.claim("a/n0", "n0", "10.9.9.9", probed)
			w.warnedOf("a/n0")
			w.remove("a/n0")
			w.warnedOf("a/n1")
			w.warnedOf("a/n2", v1alpha1.CauseProbeNotAllowed)
		},
	},
	"names of a namespace that gets a label": {
		func(w *world, n int) { eachOf(n, func(object, label string, _ int) { w.edit(object, label, ".1") }) },
		func(w *world, _ int) { w.label("a", "gold") },
	},
	"claims over a quota": {
		func(w *world, n int) {
			w.setZone("z", "{domain: example.com, allow: [{namespaces: [a], maxNames: 5}]}")
			eachOf(n, func(object, label string, _ int) { w.edit(object, label, ".1") })
		},
		func(w *world, _ int) {
			w.remove("a/n0")
			w.hears("a/n5", "Published")
			w.claim("a/new", "new", ".1")
		},
	},
	"claims of two names over a quota": {
		func(w *world, n int) {
			w.setZone("z", "{domain: example.com, allow: [{namespaces: [a], maxNames: 1}]}")
			eachOf(n, func(object, label string, _ int) { w.edit(object, label+" www."+label, ".1") })
			w.edit("a/youngest", "web", ".1")
		},
		func(w *world, _ int) {
			w.claim("a/youngest", "renamed", ".1")
			w.hears("a/youngest", "Published")
			w.hears("a/n5", "QuotaExceeded QuotaExceeded")
		},
	},
	"claims of three names, of which some would fit the quota": {
		func(w *world, n int) {
			w.setZone("z", "{domain: example.com, allow: [{namespaces: [a], maxNames: 2}]}")
			eachOf(maxWaitingTogether+n, func(object, label string, _ int) { w.edit(object, label+" www."+label+" api."+label, ".1") })
		},
		func(w *world, _ int) {
			w.claim("a/new", "new", ".1")
			w.hears("a/n0", "Withheld QuotaExceeded QuotaExceeded")
			w.remove("a/new")
			w.hears("a/n0", "Withheld Withheld QuotaExceeded")
			w.hears("a/n150", "QuotaExceeded QuotaExceeded QuotaExceeded")
		},
	},
	"claims over the quota of a transfer's recipient": {
		func(w *world, n int) {
			w.setZone("z", "{domain: example.com, allow: [{namespaces: [a], recordTypes: [A, TXT]}, {namespaces: [b], maxNames: 1}]}")
			w.edit("a/web", "web", ".1", transferTo("b"))
			w.edit("a/acme", "_acme.web", "TXT=x", transferTo("b"))
			eachOf(n, func(_, label string, _ int) { w.edit("b/"+label, label+" www."+label, ".2") })
		},
		func(w *world, _ int) { w.remove("a/acme") },
	},
	"underscore names of a held base": {
		func(w *world, n int) {
			w.edit("a/web", "web", ".1")
			eachOf(n, func(object, label string, _ int) { w.edit(object, label+"._domainkey.web", "TXT=hi") })
		},
		func(w *world, _ int) {
			w.claim("a/web", "web", ".2")
			w.claim("a/new", "_new.web", "TXT=hi")
			w.remove("a/n0")
			w.claim("a/web", "web", ".2", sharedWith("c"))
			w.remove("a/web")
		},
	},
	"underscore names of a free base": {
		func(w *world, n int) {
			eachOf(n, func(object, label string, _ int) { w.edit(object, label+"._domainkey.web", "TXT=hi") })
		},
		func(w *world, _ int) {
			w.claim("a/new", "_new.web", "TXT=hi")
			w.claim("b/new", "_other.web", "TXT=hi")
			w.remove("a/n0")
		},
	},
	"underscore names whose transfer waits": {
		func(w *world, n int) {
			w.edit("a/web", "web", ".1", transferTo("b"))
			eachOf(n, func(object, label string, _ int) {
				w.edit(object, label+"._domainkey.web", "TXT=hi", transferTo("b"))
				w.edit("b/"+label, label+"._domainkey.web", "TXT=hi")
			})
		},
		func(w *world, _ int) {
			w.claim("a/web", "web", ".2", transferTo("b"))
			w.claim("a/n5", "n5._domainkey.web", "TXT=ho", transferTo("b"))
			w.claim("c/new", "_new.web", "TXT=hi")
			w.remove("b/n7")
			w.hears("b/n5", "TransferPending", "can publish the address of web")
		},
	},
	"underscore names that are transferred one by one": {
		func(w *world, n int) {
			w.edit("a/web", "web", ".1", sharedWith("b"))
			eachOf(n, func(object, label string, _ int) { w.edit(object, label+"._domainkey.web", "TXT=hi", transferTo("b")) })
		},
		func(w *world, _ int) {
			w.claim("a/web", "web", ".2", sharedWith("b"))
			w.claim("b/n5", "n5._domainkey.web", "TXT=ho")
			w.hears("b/n5", "Published")
		},
	},
	"names below a delegation that waits": {
		func(w *world, n int) {
			w.edit("b/web", "web.sub", ".1")
			w.edit("a/sub", "sub", "NS=ns.example.net.")
			eachOf(n, func(object, label string, _ int) { w.edit(object, label+".sub", ".1") })
		},
		func(w *world, _ int) {
			w.claim("a/new", "new.sub", ".1")
			w.claim("a/sub", "sub", "NS=other.example.net.")
			w.remove("a/n0")
		},
	},
	"refused names below a delegation": {
		func(w *world, n int) {
			w.edit("a/sub", "sub", "NS=ns.example.net.")
			eachOf(n, func(object, label string, _ int) { w.edit(object, label+".sub", ".1") })
		},
		func(w *world, _ int) { w.claim("a/sub", "sub", "NS=other.example.net.") },
	},
	"names in a deep subtree": {
		func(w *world, n int) {
			eachOf(n, func(object, label string, _ int) { w.edit(object, label+strings.Repeat(".x", 100), ".1") })
		},
		func(w *world, _ int) { w.claim("a/new", "new"+strings.Repeat(".x", 100), ".1") },
	},
	"one name among the many of one object": {
		func(w *world, n int) {
			var endpoints []option
			eachOf(n, func(_, label string, i int) { endpoints = append(endpoints, derive(label+".db", addressOf(i))) })
			w.edit("a/db", "db", ".1", endpoints...)
		},
		func(w *world, _ int) {
			w.claim("b/rival", "n5.db", ".2")
			w.remove("b/rival")
		},
	},
	"namespaces": {
		func(w *world, n int) {
			eachOf(n, func(_, label string, _ int) {
				w.namespaces[label] = policy.Namespace{Name: label}
				w.edit(label+"/web", label+" "+label+".example.net.", ".1")
			})
		},
		func(w *world, _ int) {
			w.label("n5", "gold")
			w.claim("n5/web", "n5", ".2")
		},
	},
	"zones": {
		func(w *world, n int) {
			eachOf(n, func(object, label string, _ int) {
				zone := w.zones["z"]
				zone.Name, zone.Domain = label, nameOf(label)
				w.zones[label] = zone
				w.edit(object, "web."+label, ".1")
			})
		},
		func(w *world, _ int) { w.claim("a/n5", "www.n5", ".2") },
	},
}

func TestTheWorkFollowsTheChangeInEveryShape(t *testing.T) {
	for name, shape := range shapes {
		t.Run(name, func(t *testing.T) {
			work := func(n int) (fill, restart, change int) {
				w := newWorld(t, open)
				shape.fill(w, n)
				w.restart()
				fill = w.l.Steps()
				w.costs(0, w.restart)
				restart = w.l.Steps()
				shape.change(w, n)
				return fill, restart, w.l.Steps() - restart
			}
			fill, restart, change := work(100)
			largeFill, largeRestart, largeChange := work(1000)
			if largeFill > 12*fill || largeRestart > 12*restart || largeChange != change {
				t.Errorf("at 1 x and 10 x, a fill takes %d and %d steps, a restart %d and %d, and a change %d and %d",
					fill, largeFill, restart, largeRestart, change, largeChange)
			}
		})
	}
}

// A backend that takes one name at a time must not have the whole object looked at for each.
func TestAcceptingOneOfAnObjectsNamesCostsTheSameAtAnySize(t *testing.T) {
	work := func(n int) (steps, told int) {
		w := newWorld(t, open)
		shapes["one name among the many of one object"].fill(w, n)
		w.l.SetClaim(w.claims[objectOf("a/db")])
		w.settle()
		steps, w.onSettle = -w.l.Steps(), func(effects Effects) { told += len(effects.Objects) }
		for range n + 1 {
			w.fulfil("z", w.outbox("z").Writes(1))
		}
		if counts := w.l.NameCounts(); len(counts) != 1 || counts[Class{"z", v1alpha1.CausePublished}] != n+1 {
			t.Errorf("the counts are %v, want %d published names", counts, n+1)
		}
		return (steps + w.l.Steps()) / n, told
	}
	steps, told := work(100)
	if largeSteps, largeTold := work(1000); largeSteps != steps || largeTold != told {
		t.Errorf("among 100 and 1,000 names, one costs %d and %d steps, and the object is told %d and %d times", steps, largeSteps, told, largeTold)
	}
}

func TestTargetsThatManyNamesHaveInCommonAreJudgedOnce(t *testing.T) {
	allocated := func(names, targets int) uint64 {
		w := newWorld(t, "{domain: example.com, allow: [{namespaces: [a], targetCIDRs: [192.0.2.0/24]}]}")
		set := record.Set{Type: record.A}
		eachOf(targets, func(_, _ string, i int) { set.Targets = append(set.Targets, record.Target{Value: addressOf(i)}) })
		c := claim.Claim{Object: objectOf("a/huge")}
		eachOf(names, func(_, label string, _ int) {
			set.Name = nameOf(label)
			c.Requests = append(c.Requests, claim.Request{Name: set.Name, Sets: []record.Set{set}})
		})
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		w.l.SetClaim(c)
		w.settle()
		runtime.ReadMemStats(&after)
		w.hears("a/huge", strings.TrimSpace(strings.Repeat("NotAllowed ", names)))
		return after.TotalAlloc - before.TotalAlloc
	}
	if small, large := allocated(100, 300), allocated(1000, 3000); large > 15*small {
		t.Errorf("ten times the names and the targets allocate %d bytes in place of %d", large, small)
	}
}

func TestASlotTakesOneHundredSetIdentifiers(t *testing.T) {
	w := newWorld(t, open)
	eachOf(maxSetIDs+1, func(object, label string, _ int) { w.edit(object, "web", ".1", setID(label)) })
	w.restart()
	w.hears("a/n99", "Published")
	w.hears("a/n100", "Unsupported", "100 set identifiers")
	w.remove("a/n50")
	w.hears("a/n100", "Published")
}

// BenchmarkShapes has the time that the steps do not count, such as scans of a name's bindings.
func BenchmarkShapes(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		for _, n := range []int{200, 2000} {
			b.Run(fmt.Sprint(name, "/start/", n), func(b *testing.B) {
				w := newWorld(b, open)
				shapes[name].fill(w, n)
				for b.Loop() {
					clear(w.stored)
					w.restart()
				}
			})
		}
	}
}

// BenchmarkCrowdedName has the time for one change to a full pool, and for a new holder of a name with as many rivals.
func BenchmarkCrowdedName(b *testing.B) {
	for name, options := range map[string][]option{"pool": {shared}, "steered pool": {priority(0)}} {
		b.Run(name, func(b *testing.B) {
			w := newWorld(b, open)
			eachOf(maxContenders, func(object, _ string, i int) { w.edit(object, "web", addressOf(i), options...) })
			w.restart()
			for i := 0; b.Loop(); i++ {
				w.writes = w.writes[:0]
				w.claim("a/n5", "web", []string{".2", ".3"}[i%2], options...)
			}
		})
	}
	for name, namespace := range map[string]string{"rivals of the holder's namespace": "a", "rivals of another namespace": "b"} {
		b.Run(name, func(b *testing.B) {
			w := newWorld(b, open)
			shapes["rivals for one name"].fill(w, 2)
			eachOf(maxContenders-2, func(_, label string, i int) { w.edit(namespace+"/rival-"+label, "web", addressOf(2+i)) })
			w.restart()
			for i := 0; b.Loop(); i++ {
				w.writes = w.writes[:0]
				holder := w.l.zones["z"].entries[nameOf("web")].firstHolder.object().Name
				w.remove("a/" + holder)
				w.claim("a/"+holder, "web", addressOf(maxContenders+i))
			}
		})
	}
}

// BenchmarkUnderscoreNames has the time for the start or end of a transfer, when the holder's
// namespace and the recipient both have as many underscore names of the base name as they may.
func BenchmarkUnderscoreNames(b *testing.B) {
	w := newWorld(b, open)
	shapes["underscore names whose transfer waits"].fill(w, 10_000)
	w.restart()
	for i := 0; b.Loop(); i++ {
		w.writes = w.writes[:0]
		w.claim("a/web", "web", ".1", [][]option{nil, {transferTo("b")}}[i%2]...)
	}
}
