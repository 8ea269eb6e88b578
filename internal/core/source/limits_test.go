package source_test

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

// limited has, for each limit, the spec of a DNSName and how many of those a namespace has room for.
// The objects differ where a name has a "$".
var limited = map[string]struct {
	spec string
	room int
}{
	"20000 objects whose records follow other objects": {`hostnames: [$.test], serviceRef: {name: s}`, 20_000},
	"10000 underscore names of web.test":               {`hostnames: [` + list(100, "$-#._domainkey.web.test") + `], records: [{type: TXT, values: [hi]}]`, 100},
	"250000 names":                                     {`hostnames: [` + list(1000, "$-#.test") + `], records: [{type: A, values: [192.0.2.1]}]`, 250},
}

// numbered returns a function that makes DNSNames with a spec. Each is younger than those with a lower number.
func numbered(t testingT, spec string) func(namespace string, i int) source.Object {
	_, model := decode(t, `DNSName n {spec: {`+spec+`}}`)
	return func(namespace string, i int) source.Object {
		n := model.(*v1alpha1.DNSName).DeepCopy()
		n.Namespace, n.Name, n.CreationTimestamp = namespace, fmt.Sprint("n", i), metav1.NewTime(time.Unix(int64(i), 0))
		for i, name := range n.Spec.Hostnames {
			n.Spec.Hostnames[i] = strings.Replace(name, "$", n.Name, 1)
		}
		return n
	}
}

func refusedIn(updates []source.Update) (names []string) {
	for _, u := range updates {
		if u.KeepsRecords {
			names = append(names, u.Object.Name)
		}
	}
	return names
}

func TestANamespaceIsRefusedBeyondItsLimits(t *testing.T) {
	for words, limit := range limited {
		t.Run(words, func(t *testing.T) {
			inventory, dnsName := inventoryOf(t, source.Options{}), numbered(t, limit.spec)
			var objects []source.Object
			for i := range limit.room {
				objects = append(objects, dnsName("shop", i))
			}
			inventory.List(source.KindDNSName, objects)
			first, second := fmt.Sprint("n", limit.room), fmt.Sprint("n", limit.room+1)
			updates := slices.Concat(inventory.Set(source.KindDNSName, dnsName("shop", limit.room+1)),
				inventory.Set(source.KindDNSName, dnsName("shop", limit.room)), inventory.Set(source.KindDNSName, dnsName("other", 0)))
			if got := refusedIn(updates); !slices.Equal(got, []string{second, first}) {
				t.Fatalf("%v are refused, want the two of the full namespace", got)
			}
			refusal := updates[slices.IndexFunc(updates, func(u source.Update) bool { return u.KeepsRecords })].Refusal
			if refusal.Cause != v1alpha1.CauseTooLarge || !strings.Contains(refusal.Message, "its limit of "+words+";") {
				t.Errorf("the refusal is %+v", refusal)
			}

			renamed := dnsName("shop", 5).(*v1alpha1.DNSName)
			renamed.Spec.Hostnames[0] = "new-" + renamed.Spec.Hostnames[0]
			if updates = inventory.Set(source.KindDNSName, renamed); len(updates) != 1 || updates[0].KeepsRecords {
				t.Errorf("a rename gives %d updates, and %v are refused", len(updates), refusedIn(updates))
			}
			updates = inventory.Remove(source.KindDNSName, dnsName("shop", 0), true)
			if expect(t, "n0 explained, "+first+" explained", updates); refusedIn(updates) != nil {
				t.Errorf("%s is still refused when there is room", first)
			}
		})
	}
}

// full returns an inventory whose namespace has room for two names, and has them. Its third DNSName waits.
func full(t *testing.T) (*source.Inventory, func(string, int) source.Object) {
	inventory, dnsName := inventoryOf(t, source.Options{}), numbered(t, `hostnames: [$.test], records: [{type: TXT, values: [hi]}]`)
	inventory.SetLimits(10, 10, 2)
	inventory.Set(source.KindDNSName, dnsName("shop", 0))
	inventory.Set(source.KindDNSName, dnsName("shop", 1))
	expectRefused(t, "n2", inventory.Set(source.KindDNSName, dnsName("shop", 2)))
	return inventory, dnsName
}

func expectRefused(t *testing.T, want string, updates []source.Update) {
	t.Helper()
	if got := strings.Join(refusedIn(updates), " "); got != want || len(updates) == 0 {
		t.Errorf("of %d updates, %q are refused, want %q", len(updates), got, want)
	}
}

func TestANewLedgerGetsEveryClaimThoughALimitIsExceeded(t *testing.T) {
	inventory, dnsName := full(t)
	expectRefused(t, "", inventory.Restate())
	expectRefused(t, "", inventory.List(source.KindDNSName, []source.Object{dnsName("shop", 0), dnsName("shop", 1), dnsName("shop", 2), dnsName("shop", 3)}))
	expectRefused(t, "n4", inventory.Set(source.KindDNSName, dnsName("shop", 4)))
	expect(t, "n0 explained", inventory.Remove(source.KindDNSName, dnsName("shop", 0), true))
}

func TestRoomGoesToTheObjectThatWaitsAndNotToANewOne(t *testing.T) {
	inventory, dnsName := full(t)
	updates := inventory.Apply(source.Edit{Kind: source.KindDNSName, Object: dnsName("shop", 0), Removed: true}, source.Edit{Kind: source.KindDNSName, Object: dnsName("shop", 3)})
	expect(t, "n0 explained, n2 explained, n3 explained", updates)
	expectRefused(t, "n3", updates)
}

func TestAPausedObjectCountsWithTheNamesThatItKeeps(t *testing.T) {
	inventory, _ := full(t)
	expect(t, "n0 explained", inventory.Set(decode(t, `DNSName n0 {annotations: {zs/paused: "true", zs/skip: "true"}}`)))
	expect(t, "n0 explained, n2 explained", inventory.Set(decode(t, `DNSName n0 {annotations: {zs/skip: "true"}}`)))
}

func TestARefusalEndsWhenTheRouteAsksForNothing(t *testing.T) {
	inventory, _ := full(t)
	inventory.Set(decode(t, gateway(1, "", http(""))))
	expectRefused(t, "r", inventory.Set(decode(t, route("HTTPRoute r", "", "a.test", "{name: gw1}"))))
	updates := inventory.Set(decode(t, gateway(1, `zs/skip: "true"`, http(""))))
	expect(t, "gw1 explained, r unexplained", updates)
	expectRefused(t, "", updates)
}

func TestALateUpdateIsExplainedIfEveryChangeToItsNamesWas(t *testing.T) {
	gw := func(annotations, listeners string) string { return gateway(1, annotations, listeners) }
	two := http("hostname: a.test") + ", {name: more, port: 443, protocol: HTTPS, hostname: b.test}"
	for _, test := range []struct {
		rule  string
		edits []string
		want  string
	}{
		{"the owner's edit, and then a new address", []string{route("HTTPRoute r", "zs/hostname: more.test", "", "{name: gw1}"), gw("zs/target: 192.0.2.9", http(`hostname: "*.test"`))}, "explained"},
		{"the owner's edit, and then new listeners", []string{route("HTTPRoute r", "zs/hostname: more.test", "", "{name: gw1}"), gw("", two)}, "unexplained"},
		{"new listeners, and then the owner's edit", []string{gw("", two), route("HTTPRoute r", `zs/ttl: "5"`, "", "{name: gw1}")}, "unexplained"},
	} {
		t.Run(test.rule, func(t *testing.T) {
			const other = `DNSName n {spec: {hostnames: [n.test], records: [{type: TXT, values: [hi]}]}}`
			inventory := inventoryOf(t, source.Options{}, gw("", http(`hostname: "*.test"`)), route("HTTPRoute r", "", "", "{name: gw1}"), other)
			inventory.SetLimits(10, 10, 2)
			for _, edit := range test.edits {
				expectRefused(t, "r", inventory.Set(decode(t, edit)))
			}
			kind, obj := decode(t, other)
			expect(t, "n explained, r "+test.want, inventory.Remove(kind, obj, true))
		})
	}
}

func TestAMendedObjectGetsItsPlaceBack(t *testing.T) {
	const spec = `hostnames: [$.test], serviceRef: {name: s}`
	dnsName, unreadable := numbered(t, spec), numbered(t, "hostnames: 5")
	for name, listed := range map[string]source.Object{"spoilt later": dnsName("shop", 0), "spoilt before the start": unreadable("shop", 0)} {
		t.Run(name, func(t *testing.T) {
			inventory := inventoryOf(t, source.Options{})
			inventory.SetLimits(1, 10, 10)
			inventory.List(source.KindDNSName, []source.Object{listed, dnsName("shop", 1)})
			inventory.Set(source.KindDNSName, unreadable("shop", 0))
			expectRefused(t, "", inventory.Set(source.KindDNSName, dnsName("shop", 0)))
		})
	}
}

func TestALookupLetsNoObjectPastALimit(t *testing.T) {
	inventory, _ := full(t)
	reading, err := parseReading(t, "targets: {resolveHostnames: true}")
	if err != nil {
		t.Fatal(err)
	}
	inventory.SetReadings([]*source.Reading{reading})
	expectRefused(t, "s", inventory.Set(decode(t, `Service s {annotations: {zs/hostname: s.test}, spec: {type: LoadBalancer}, status: {loadBalancer: {ingress: [{hostname: lb.example.net}]}}}`)))
	expectRefused(t, "s", inventory.SetAddresses("lb.example.net", []netip.Addr{netip.MustParseAddr("192.0.2.1")}))
}

func TestWorkFollowsTheChangeBeyondALimit(t *testing.T) {
	steps := func(n int) int {
		inventory, dnsName := inventoryOf(t, source.Options{}), numbered(t, `hostnames: [$.test], serviceRef: {name: s}`)
		inventory.SetLimits(10, 10, 1000)
		for i := range n {
			inventory.Set(source.KindDNSName, dnsName("shop", i))
		}
		before := inventory.Steps()
		inventory.Set(decode(t, `Service s {`+balanced+`}`))
		inventory.Set(source.KindDNSName, dnsName("shop", n))
		inventory.Remove(source.KindDNSName, dnsName("shop", 0), true)
		return inventory.Steps() - before
	}
	if small, large := steps(100), steps(1000); small != large {
		t.Errorf("the changes take %d steps among 100 objects, and %d among 1,000", small, large)
	}
}

// The limits are judged by what the ledger would have: the last claim of each object that was not refused.
func TestOnlyAFullNamespaceIsRefused(t *testing.T) {
	const followers, underscoreNames, names, largest = 2, 2, 5, 3
	const text = `, records: [{type: TXT, values: [hi]}]`
	specs := []string{
		`hostnames: [$.test], serviceRef: {name: s}`, `hostnames: [$.test, _$.web.test], serviceRef: {name: s}`, `hostnames: [$.test]` + text,
		`hostnames: [_$.web.test]` + text, `hostnames: [_$.web.test, $._tcp.web.test, _$.db.test]` + text, `hostnames: [$.test, www.$.test]` + text, `hostnames: 5`,
	}
	rapid.Check(t, func(t *rapid.T) {
		inventory := inventoryOf(t, source.Options{})
		inventory.SetLimits(followers, underscoreNames, names)
		latest, requests, follows := map[record.Object]claim.Claim{}, map[record.Object][]claim.Request{}, map[record.Object]int{}
		for range 20 {
			var edits []source.Edit
			for _, i := range rapid.SliceOfNDistinct(rapid.IntRange(0, 5), 1, 3, rapid.ID).Draw(t, "objects") {
				obj := numbered(t, rapid.SampledFrom(specs).Draw(t, "spec"))("shop", i)
				edits = append(edits, source.Edit{Kind: source.KindDNSName, Object: obj, Removed: rapid.IntRange(0, 3).Draw(t, "remove") == 3})
			}
			updates := inventory.Apply(edits...)
			for i, u := range updates {
				if i > 0 && updates[i-1].Object == u.Object {
					t.Fatalf("%s has two updates", u.Object)
				}
				if latest[u.Object] = u.Claim; !u.KeepsRecords {
					requests[u.Object], follows[u.Object] = u.Requests, 0
				}
				follows[u.Object] = max(follows[u.Object], min(1, len(u.Inputs)))
			}

			room := map[string]int{"objects whose": followers, "names of web.test": underscoreNames, "names of db.test": underscoreNames, "5 names": names}
			for id := range latest {
				room["objects whose"] -= follows[id]
				for _, r := range requests[id] {
					if room["5 names"]--; r.Name.Base("test") != r.Name {
						room["names of "+string(r.Name.Base("test"))]--
					}
				}
			}
			for words, left := range room {
				if left <= -largest {
					t.Fatalf("the limit of %q is exceeded by %d", words, -left)
				}
				for id, c := range latest {
					if left > 0 && strings.Contains(c.Refusal.Message, words) {
						t.Fatalf("%s is refused with room for %d: %s", id, left, c.Refusal.Message)
					}
				}
			}
		}
	})
}

// BenchmarkFollowers has the time for which a Gateway's new address keeps the inventory busy, when a
// namespace has as many routes as it may.
func BenchmarkFollowers(b *testing.B) {
	var routes []source.Object
	for _, text := range each(20_000, route("HTTPRoute r#", "", "n#.test", "{name: gw1}")) {
		_, obj := decode(b, text)
		routes = append(routes, obj)
	}
	inventory := inventoryOf(b, source.Options{}, gateway(1, "", http("")))
	inventory.List(source.KindHTTPRoute, routes)
	for i := 0; b.Loop(); i++ {
		inventory.Set(decode(b, gateway(1, fmt.Sprint("zs/target: 192.0.2.", 2+i%2), http(""))))
	}
}
