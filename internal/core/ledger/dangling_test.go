package ledger

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

const reports, withdraws = open + "dangling: Report\n", open + "dangling: Withdraw\n"

func literal(c *claim.Claim) { c.LiteralTargets = true }

// addressedWorld also has the addresses in the objects' status.
type addressedWorld struct {
	*world
	assigned map[record.Object][]string
}

func newAddressedWorld(t testingT, spec string) addressedWorld {
	return addressedWorld{newWorld(t, spec), map[record.Object][]string{}}
}

// setAddresses changes the cluster only.
func (w addressedWorld) setAddresses(object, targets string) []string {
	var addresses []string
	for _, set := range setsOf("", targets) {
		addresses = append(addresses, strings.TrimSuffix(set.Targets[0].Value, "."))
	}
	slices.Sort(addresses)
	w.assigned[objectOf(object)] = addresses
	return addresses
}

func (w addressedWorld) assign(object, targets string) {
	w.l.SetAddresses(objectOf(object), w.setAddresses(object, targets))
	w.publish()
}

// serve gives an object addresses, and names that follow them.
func (w addressedWorld) serve(object, names, targets string, options ...option) {
	w.l.SetAddresses(objectOf(object), w.setAddresses(object, targets))
	w.claim(object, names, targets, options...)
}

// restart passes the references on, and reads these zones before it knows any address.
func (w addressedWorld) restart(zones ...string) {
	stored := w.l.References("z")
	w.boot()
	for _, r := range stored {
		if r.Owner.Kind != "" {
			w.l.ExpectReference("z", r)
		}
	}
	for _, zone := range zones {
		w.read(zone)
		w.publish()
	}
	for object, addresses := range w.assigned {
		w.l.SetAddresses(object, addresses)
	}
	w.l.Synced("Service")
	w.publish()
}

// dangles checks the zone's dangling references, as in "www .1 Released".
func (w addressedWorld) dangles(want ...string) {
	w.t.Helper()
	var got []string
	for _, r := range w.l.References("z") {
		if r.Dangling {
			got = append(got, strings.NewReplacer(".example.com", "", "192.0.2", "").Replace(fmt.Sprint(r.Name, " ", r.Target, " ", r.Problem)))
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		w.t.Fatalf("dangling (-want +got):\n%s", diff)
	}
}

func (w *world) hasWarnings(object string, phrases ...string) {
	w.t.Helper()
	got := w.l.Report(objectOf(object)).Warnings
	if !slices.EqualFunc(got, phrases, func(p claim.Problem, phrase string) bool { return strings.Contains(p.Message, phrase) }) {
		w.t.Fatalf("%s has the warnings %v, want %q", object, got, phrases)
	}
}

func TestAReleasedAddressDanglesAfterTheHoldAndAReassignedOneAtOnce(t *testing.T) {
	w := newAddressedWorld(t, reports)
	w.assign("a/lb", ".1")
	w.assign("a/elb", "lb.example.net.")
	w.claim("a/www", "www", ".1", literal)
	w.claim("a/cloud", "cloud", "lb.example.net.", literal)
	w.claim("a/outside", "outside", ".9", literal)
	w.plant("hand", ".1", "")

	w.assign("a/lb", "")
	w.assign("a/elb", "")
	w.dangles()
	if next := w.l.Settle(w.now).Next; !next.Equal(w.now.Add(addressHold)) {
		t.Fatalf("the ledger is next due at %v, want the end of the hold", next)
	}
	w.assign("b/secret-name", ".1")
	w.dangles("hand .1 Reassigned", "www .1 Reassigned")
	w.wait(addressHold)
	w.dangles("cloud lb.example.net Released", "hand .1 Reassigned", "www .1 Reassigned")
	w.hears("a/www", "Published")
	w.hasWarnings("a/www", `"www.example.com" points at 192.0.2.1, which has passed to another namespace;`)
	if access, _ := w.l.Access("a"); len(access.Dangling) != 2 || w.l.DanglingRecords("z") != 3 {
		t.Fatalf("the namespace is told %v, and the zone counts %d", access.Dangling, w.l.DanglingRecords("z"))
	}

	w.claim("a/www", "www", ".9", literal)
	w.hasWarnings("a/www")
	w.zone("z", open)
	if left := w.l.References("z"); len(left) > 0 || len(w.l.references.targets) > 0 {
		t.Fatalf("a zone without spec.dangling keeps %v", left)
	}
}

func TestThereIsNoFalseAlarm(t *testing.T) {
	for name, steps := range map[string][]string{
		"a Service is made anew":                       {"a/lb=.1", "a/lb=", "a/lb=.1"},
		"a neighbour gets the address":                 {"a/lb=.1", "a/lb=", "a/other=.1"},
		"another namespace has it too":                 {"a/lb=.1", "b/lb=.1", "b/lb="},
		"an Ingress leaves a proxy's Service":          {"Ingress:a/web=.1", "c/proxy=.1", "Ingress:b/web=.1", "Ingress:a/web=", "Ingress:b/web="},
		"Ingresses leave a proxy that has no Service":  {"Ingress:a/web=.1", "Ingress:b/web=.1", "Ingress:a/web=", "Ingress:b/web="},
		"a Service leaves the address of a Node":       {"Node:/n=.1", "a/lb=.1", "b/lb=.1", "a/lb="},
		"the address moves to the namespace's Ingress": {"a/lb=.1", "a/lb=", "Ingress:a/web=.1"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newAddressedWorld(t, withdraws)
			w.l.Synced("Node")
			w.claim("a/www", "www", ".1", literal)
			for _, step := range steps {
				object, address, _ := strings.Cut(step, "=")
				w.assign(object, address)
				w.dangles()
			}
			w.wait(addressHold)
			w.dangles()
			w.has("www .1 a/www")
		})
	}
}

func TestIngressesNeitherTakeNorKeepTheAddressOfAProxyThatHasGone(t *testing.T) {
	for _, ingresses := range []string{"b", "b c"} {
		w := newAddressedWorld(t, withdraws)
		w.assign("a/proxy", ".1")
		for namespace := range strings.FieldsSeq(ingresses) {
			w.assign("Ingress:"+namespace+"/web", ".1")
		}
		w.claim("a/www", "www", ".1", literal)
		w.assign("a/proxy", "")
		w.dangles()
		w.wait(addressHold)
		w.dangles("www .1 Released")
	}
}

func TestAPoolMayPassToANamespaceThatSharedIt(t *testing.T) {
	w := newAddressedWorld(t, withdraws)
	w.claim("a/api", "api", ".1", shared, sharedWith("b"))
	w.claim("b/api", "api", ".2", shared, sharedWith("a"))
	w.claim("c/alias", "alias", "api.example.com.", literal)
	w.remove("a/api")
	w.wait(addressHold)
	w.dangles()
	w.has("alias api.example.com. c/alias", "api .2 b/api")
}

func TestATenantCannotHaveAnothersRecordWithdrawn(t *testing.T) {
	w := newAddressedWorld(t, withdraws)
	w.assign("b/early", ".1")
	w.claim("a/www", "www", ".1 .2", literal)
	w.assign("b/late", ".2")
	w.assign("b/early", "")
	w.assign("b/late", "")
	w.wait(addressHold)
	w.dangles("www .1 Released", "www .2 Released")
	w.has("www .1,.2 a/www")
}

func TestAWithdrawalPassesTheBrakeAndEndsWhenTheAddressReturns(t *testing.T) {
	w := newAddressedWorld(t, withdraws)
	w.assign("a/lb", ".1")
	w.claim("b/rival", "", "") // It is the older.
	w.claim("a/www", "www", ".1", literal)
	w.claim("a/two", "two", ".1 .0", literal)
	w.claim("a/paused", "paused", ".1", literal)
	w.claim("a/paused", "paused", ".1", literal, func(c *claim.Claim) { c.Paused = true })
	w.plant("hand", ".1", "")

	w.braked = true
	w.assign("a/lb", "")
	w.assign("b/lb", ".1")
	w.has("hand .1", "paused .1 a/paused", "two .0 a/two", "www .1 a/www")
	w.braked = false
	w.publish()
	w.has("hand .1", "paused .1 a/paused", "two .0 a/two")
	w.hears("a/www", "Withdrawn", "192.0.2.1")
	w.hasWarnings("a/two", "points at 192.0.2.1")

	w.claim("b/rival", "www", ".7")
	w.hears("b/rival", "NameTaken")
	w.costs(0, func() { w.restart("z") })
	w.hears("a/www", "Withdrawn")

	w.assign("b/lb", "")
	w.assign("a/lb", ".1")
	w.has("hand .1", "paused .1 a/paused", "two .0,.1 a/two", "www .1 a/www")
	w.hears("a/www", "Published")
}

func TestAStandbyTakesOverFromAWithdrawnTarget(t *testing.T) {
	w := newAddressedWorld(t, withdraws)
	w.assign("a/lb", ".1")
	w.claim("a/first", "www", ".1", literal, shared)
	w.claim("a/standby", "www", ".2", literal, shared, func(c *claim.Claim) { c.Steering = &claim.Steering{Priority: 1, Weight: 1} })
	w.has("www .1 a/first")
	w.assign("a/lb", "")
	w.wait(addressHold)
	w.has("www .2 a/first")
}

func TestAChangeOfHandsDuringARestartIsNoticed(t *testing.T) {
	w := newAddressedWorld(t, withdraws)
	w.assign("a/lb", ".1")
	w.assign("a/stays", ".2")
	w.claim("a/www", "www", ".1", literal)
	w.claim("a/fine", "fine", ".2", literal)
	w.claim("a/gone", "gone", ".1", literal)
	w.edit("a/gone", "", "")
	w.setAddresses("a/lb", "")
	w.setAddresses("b/lb", ".1")
	w.restart("z")
	w.dangles("www .1 Reassigned")
	w.has("fine .2 a/fine")
}

func TestARecordThatOutlivesItsServiceDangles(t *testing.T) {
	w := newAddressedWorld(t, withdraws+"policy: UpsertOnly")
	w.serve("a/web", "web", ".1")
	if tracked := w.l.References("z"); len(tracked) > 0 {
		t.Fatalf("a name that follows its Service is tracked: %v", tracked)
	}
	w.serve("a/web", "", "")
	w.wait(addressHold)
	w.dangles("web .1 Released")
}

func TestANameStaysReservedWhileAnothersCNAMEPointsAtIt(t *testing.T) {
	w := newAddressedWorld(t, reports)
	w.claim("a/api", "api", ".1")
	w.claim("b/alias", "alias", "api.example.com.", literal)
	w.remove("a/api")
	w.claim("c/squatter", "api", ".3")
	w.wait(10 * addressHold)
	w.restart("z")
	w.dangles("alias api Released")
	w.hears("c/squatter", "NameReserved", "CNAME", "!alias")

	w.claim("a/api", "api", ".1")
	w.dangles()
	w.remove("a/api")
	w.wait(10 * addressHold)
	w.remove("b/alias")
	w.has("api .3 c/squatter")
}

func TestNamesThatVanishOrChangeHandsAreWithdrawn(t *testing.T) {
	w := newAddressedWorld(t, withdraws)
	w.claim("a/api", "api", ".1")
	w.claim("b/alias", "alias", "api.example.com.", literal)
	w.claim("b/chain", "chain", "alias.example.com.", literal)
	w.claim("b/typo", "typo", "none.example.com.", literal)
	w.claim("b/mail", "mail", "", literal, func(c *claim.Claim) {
		c.Requests[0].Sets = []record.Set{{Name: nameOf("mail"), Type: record.MX, Targets: []record.Target{{Value: "10 api.example.com."}}}}
	})
	w.remove("a/api")
	w.claim("c/next", "api", ".3")
	for range 6 {
		w.wait(addressHold)
	}
	w.dangles("alias api Reassigned", "chain alias Released", "mail api Reassigned")
	w.has("api .3 c/next", "typo none.example.com. b/typo")
}

func TestWildcardsAndDelegationsAnswerForATarget(t *testing.T) {
	w := newAddressedWorld(t, reports)
	w.claim("a/wild", "*.apps", ".1")
	w.plant("sub", "NS=ns.example.net.", "")
	w.claim("b/one", "one", "x.apps.example.com.", literal)
	w.claim("b/two", "two", "x.sub.example.com.", literal)
	if got := w.l.References("z"); len(got) != 1 || got[0].Problem != "" {
		t.Fatalf("want one sound reference, got %v", got)
	}
	w.remove("a/wild")
	w.wait(addressHold)
	w.dangles("one x.apps Released")
}

func TestFollowingTargetsCostsTheSameAtAnySize(t *testing.T) {
	work := func(size int) int {
		w := newAddressedWorld(t, withdraws)
		w.zone("rev", reverse)
		w.setAddresses("c/proxy", ".100")
		for i := range size {
			address := fmt.Sprintf("10.0.%d.%d", i/256, i%256)
			w.setAddresses(fmt.Sprint("a/svc-", i), address)
			w.edit(fmt.Sprint("a/svc-", i), fmt.Sprint("svc-", i), address)
			w.edit(fmt.Sprint("a/name-", i), fmt.Sprint("name-", i), address+" .100", literal)
			w.edit(fmt.Sprint("b/alias-", i), fmt.Sprint("alias-", i), "svc-0.example.com.", literal)
		}
		w.restart("z", "rev")
		steps := w.l.Steps()
		w.assign("Ingress:b/new", ".100")
		w.serve("a/svc-0", "svc-0", ".7")
		w.assign("b/lb", "10.0.0.0")
		w.dangles("name-0 10.0.0.0 Reassigned")
		return w.l.Steps() - steps
	}
	if small, large := work(5), work(500); small != large {
		t.Errorf("the changes take %d steps among 5 Services, and %d among 500", small, large)
	}
}

func TestAWithdrawnTargetIsNoHealthyStandby(t *testing.T) {
	w := newAddressedWorld(t, withdraws)
	w.assign("a/lb", ".1")
	w.claim("a/first", "www", ".1", literal, priority(0))
	w.claim("a/standby", "www", ".2", priority(1), unready)
	w.assign("a/lb", "")
	w.wait(addressHold)
	w.has("www .2 a/first")
	if access, _ := w.l.Access("a"); access.Targets[0].Reason == v1alpha1.TargetStandby {
		t.Errorf("the withdrawn target is told: %s", access.Targets[0].Message)
	}
	w.warnedOf("a/standby", v1alpha1.CauseAllTargetsUnhealthy)
}

func TestARecordThatNoLongerFollowsItsServiceDangles(t *testing.T) {
	for name, lose := range map[string]func(w addressedWorld){
		"the object is paused": func(w addressedWorld) {
			w.serve("a/web", "web", ".1", paused)
			w.serve("a/web", "web", ".2", paused)
		},
		"the last address is held": func(w addressedWorld) { w.serve("a/web", "web", "") },
		"the object cannot be read": func(w addressedWorld) {
			w.spoil("a/web")
			w.assign("a/web", "")
		},
		"a CNAME cannot replace it": func(w addressedWorld) {
			w.plant("web", "TXT=hi", "")
			w.serve("a/web", "web", "lb.example.net.")
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newAddressedWorld(t, reports)
			w.serve("a/web", "web", ".1")
			lose(w)
			if stored := w.dump("z"); stored[0] != "web .1 a/web" {
				t.Fatalf("the old address is not kept: %v", stored)
			}
			w.assign("b/lb", ".1")
			w.dangles("web .1 Reassigned")
			if access, _ := w.l.Access("a"); len(access.Dangling) != 1 {
				t.Errorf("the namespace is told %v", access.Dangling)
			}
		})
	}
}

func TestARecordThatOutlivesItsIngressOrNodeDangles(t *testing.T) {
	for object, target := range map[string]string{"Ingress:a/web": "lb.example.net.", "Node:/web": ".1"} {
		t.Run(object, func(t *testing.T) {
			w := newAddressedWorld(t, "{domain: example.com, dangling: Report, policy: UpsertOnly, allow: [{namespaces: [a], nodes: true}]}")
			w.l.Synced(objectOf(object).Kind)
			w.serve(object, "web", target)
			w.serve(object, "", "")
			w.wait(addressHold)
			if got := w.l.DanglingRecords("z"); got != 1 {
				t.Errorf("%d records of %v dangle, want 1", got, w.dump("z"))
			}
		})
	}
}

func TestAHeldAddressIsWithdrawnOnceItIsAnothers(t *testing.T) {
	w := newAddressedWorld(t, withdraws)
	w.serve("a/web", "web", ".1")
	w.serve("a/web", "web", "")
	w.costs(0, func() { w.restart("z") })
	w.assign("b/lb", ".1")
	w.has()
	w.serve("a/web", "web", ".2")
	w.has("web .2 a/web")
	if tracked := w.l.References("z"); len(tracked) > 0 {
		t.Errorf("a name that follows its Service again is tracked: %v", tracked)
	}
}

func TestARecordThatOutlivesItsIngressAtAProxyIsNoFalseAlarm(t *testing.T) {
	for name, steps := range map[string][]string{
		"the proxy's Service stays":        {"c/proxy=.1", "Ingress:a/web="},
		"the proxy's Service is made anew": {"c/proxy=.1", "c/proxy=", "Ingress:a/web=", "c/proxy=.1"},
		"another namespace has had it too": {"Ingress:b/web=.1", "Ingress:b/web=", "Ingress:a/web="},
	} {
		t.Run(name, func(t *testing.T) {
			w := newAddressedWorld(t, reports+"policy: UpsertOnly")
			w.l.Synced("Ingress")
			w.serve("Ingress:a/web", "web", ".1")
			for _, step := range steps {
				object, address, _ := strings.Cut(step, "=")
				w.serve(object, "", address)
				w.dangles()
			}
			w.wait(addressHold)
			w.dangles()
			w.has("web .1 a/web")
		})
	}
}

func TestAForeignNameThatATenantGetsWithoutAdoptionIsReassigned(t *testing.T) {
	t.Run("the tenant has waited for it", func(t *testing.T) {
		w := newAddressedWorld(t, reports)
		w.plant("api", ".1", "")
		w.claim("b/alias", "alias", "api.example.com.", literal)
		w.claim("c/squatter", "api", ".3")
		w.store("z", nameOf("api"), nil)
		w.read("z")
		w.publish()
		w.has("alias api.example.com. b/alias", "api .3 c/squatter")
		w.dangles("alias api Reassigned")
	})
	t.Run("a wildcard has answered for it", func(t *testing.T) {
		w := newAddressedWorld(t, reports)
		w.plant("*.apps", ".1", "")
		w.claim("b/alias", "alias", "api.apps.example.com.", literal)
		w.claim("c/squatter", "api.apps", ".3")
		w.hears("c/squatter", "Published")
		w.dangles("alias api.apps Reassigned")
	})
	t.Run("the tenant's wildcard comes to answer for it", func(t *testing.T) {
		w := newAddressedWorld(t, reports)
		w.plant("api.apps", ".1", "")
		w.claim("c/wild", "*.apps", ".3")
		w.claim("b/alias", "alias", "api.apps.example.com.", literal)
		w.store("z", nameOf("api.apps"), nil)
		w.read("z")
		w.publish()
		w.dangles("alias api.apps Reassigned")
		w.restart("z")
		w.dangles("alias api.apps Reassigned")
	})
}

func TestAForeignNameMayBeAdoptedOrPassToTheRecordsNamespace(t *testing.T) {
	for name, pass := range map[string]func(w addressedWorld){
		"a rule adopts it": func(w addressedWorld) { w.claim("a/api", "api", ".1") },
		"its owner ID becomes ours": func(w addressedWorld) {
			w.plant("api", ".1", "them c/api")
			w.claim("c/api", "api", ".1")
			w.zone("z", adopting+"dangling: Report\nmarkers: {previousOwnerIDs: [them]}")
		},
		"the record's namespace has waited for it": func(w addressedWorld) {
			w.claim("b/api", "api", ".1")
			w.store("z", nameOf("api"), nil)
			w.read("z")
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newAddressedWorld(t, adopting+"dangling: Report")
			w.adopting = true
			w.plant("api", ".1", "")
			w.claim("b/alias", "alias", "api.example.com.", literal)
			pass(w)
			w.wait(addressHold)
			if got := w.l.References("z"); len(got) != 1 || got[0].Problem != "" || got[0].Owner.Kind != v1alpha1.OwnerName {
				t.Errorf("want one sound reference to a held name, got %v", got)
			}
		})
	}
}

func TestATenantCannotHaveAnothersCNAMEWithdrawn(t *testing.T) {
	const alias = "alias x.apps.example.com. b/alias"
	stays := func(w addressedWorld, problem string) {
		w.t.Helper()
		for range 2 {
			w.wait(addressHold)
			w.dangles("alias x.apps " + problem)
			if stored := w.dump("z"); !slices.Contains(stored, alias) {
				w.t.Fatalf("the zone has %v", stored)
			}
			w.restart("z")
		}
	}
	for name, test := range map[string]struct {
		spec, claimed string
		noLeader      bool
	}{
		"it claims and drops the missing name": {withdraws, "x.apps", false},
		"it does so with a wildcard":           {withdraws, "*.apps", false},
		"it does so in a zone that merges":     {withdraws + "merge: Always", "x.apps", false},
		"it claims while no leader runs":       {withdraws, "x.apps", true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newAddressedWorld(t, test.spec)
			w.claim("b/alias", "alias", "x.apps.example.com.", literal)
			if test.noLeader {
				w.edit("c/squatter", test.claimed, ".3")
			} else {
				w.claim("c/squatter", test.claimed, ".3")
			}
			w.restart("z")
			w.remove("c/squatter")
			stays(w, "Released")
		})
	}
	for name, answer := range map[string]func(w addressedWorld){
		"it claims the name under a wildcard":        func(w addressedWorld) { w.claim("a/wild", "*.apps", ".1") },
		"it claims the name under a foreign one":     func(w addressedWorld) { w.plant("*.apps", ".1", "") },
		"it claims the name beside a foreign record": func(w addressedWorld) { w.plant("x.apps", "TXT=hi", "") },
	} {
		t.Run(name, func(t *testing.T) {
			w := newAddressedWorld(t, withdraws)
			answer(w)
			w.claim("b/alias", "alias", "x.apps.example.com.", literal)
			w.claim("c/squatter", "x.apps", ".3")
			stays(w, "Reassigned")
			w.remove("c/squatter")
			w.dangles()
		})
	}
}

func TestANameThatItsChosenOwnerGivesUpIsWithdrawn(t *testing.T) {
	t.Run("the record's namespace has made it later", func(t *testing.T) {
		w := newAddressedWorld(t, withdraws)
		w.claim("b/alias", "alias", "api.example.com.", literal)
		w.claim("b/api", "api", ".1")
		w.remove("b/api")
		w.wait(addressHold)
		w.has()
	})
	t.Run("a tenant has hidden the wildcard for a while", func(t *testing.T) {
		w := newAddressedWorld(t, withdraws)
		w.claim("a/wild", "*.apps", ".1")
		w.claim("b/alias", "alias", "x.apps.example.com.", literal)
		w.claim("c/squatter", "x.apps", ".3")
		w.remove("c/squatter")
		w.remove("a/wild")
		w.wait(addressHold)
		w.has()
	})
}

func TestAChangeThatLeavesTheOwnerAsItIsJudgesNoReference(t *testing.T) {
	for name, shape := range map[string]struct {
		fill   func(w addressedWorld, object, label string)
		change func(w addressedWorld)
	}{
		"a wildcard that answers for many targets gets another address": {
			func(w addressedWorld, object, label string) {
				w.edit("b/wild", "*.apps", ".1")
				w.edit(object, label, label+".apps.example.com.", literal)
			},
			func(w addressedWorld) { w.claim("b/wild", "*.apps", ".2") },
		},
		"the apex above many missing targets gets a record": {
			func(w addressedWorld, object, label string) {
				w.edit(object, label, label+".none.example.com.", literal)
			},
			func(w addressedWorld) { w.claim("b/apex", "@", "TXT=hi") },
		},
		"the name above many missing targets comes to exist": {
			func(w addressedWorld, object, label string) {
				w.edit(object, label, label+".none.example.com.", literal)
			},
			func(w addressedWorld) { w.claim("b/none", "none", ".1") },
		},
		"a further Service of the namespace shares the address": {
			func(w addressedWorld, object, label string) {
				w.setAddresses("b/lb", ".1")
				w.edit(object, label, ".1", literal)
			},
			func(w addressedWorld) { w.assign("b/udp", ".1") },
		},
	} {
		t.Run(name, func(t *testing.T) {
			checkFlat(t, func(n int) (*world, func()) {
				w := newAddressedWorld(t, reports)
				eachOf(n, func(object, label string, _ int) { shape.fill(w, object, label) })
				w.restart("z")
				return w.world, func() { shape.change(w) }
			})
		})
	}
}

func TestANameWithNamesBelowItHidesAWildcard(t *testing.T) {
	w := newAddressedWorld(t, withdraws)
	w.claim("a/wild", "*.apps", ".1")
	w.claim("b/one", "one", "x.apps.example.com.", literal)
	w.claim("b/two", "two", "z.x.apps.example.com.", literal)
	w.claim("c/deep", "y.x.apps", "")
	w.wait(addressHold)
	w.dangles()

	w.claim("c/deep", "y.x.apps", ".3")
	w.wait(addressHold)
	w.dangles("one x.apps Released", "two z.x.apps Released")
	w.hears("b/one", "Published")
	w.costs(0, func() { w.restart("z") })

	w.remove("c/deep")
	w.dangles()
}
