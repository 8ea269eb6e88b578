package source_test

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

func expect(t *testing.T, want string, updates []source.Update) {
	t.Helper()
	var got []string
	for _, u := range updates {
		word := "unexplained"
		if u.Unknown {
			word = "unknown"
		} else if u.Explained {
			word = "explained"
		}
		got = append(got, u.Object.Name+" "+word)
	}
	if strings.Join(got, ", ") != want {
		t.Errorf("the updates are %q, want %q", got, want)
	}
}

func TestNoClaimIsComputedFromAKindThatIsNotListed(t *testing.T) {
	inventory := source.NewInventory([]record.Kind{source.KindService}, source.Options{})
	_, balanced := decode(t, unnamed)
	_, headless := decode(t, db("", "clusterIP: None"))
	expect(t, "db unknown, web explained", inventory.List(source.KindService, []source.Object{balanced, headless}))
	if inventory.Complete(source.KindService) {
		t.Error("Services are complete with no EndpointSlice listed")
	}
	for _, kind := range source.Kinds() {
		if want := slices.Contains([]record.Kind{source.KindService, source.KindEndpointSlice, source.KindDNSSource}, kind.Name); inventory.Needs(kind.Name) != want {
			t.Errorf("%s is needed: %t", kind.Name, !want)
		}
	}
	expect(t, "db explained", inventory.List(source.KindEndpointSlice, nil))
	if !inventory.Complete(source.KindService) {
		t.Error("Services are not complete")
	}
}

func TestAPackedListGivesTheSameClaims(t *testing.T) {
	_, service := decode(t, unnamed)
	_, headless := decode(t, db("", "clusterIP: None"))
	plain := source.NewInventory([]record.Kind{source.KindService}, source.Options{})
	packed := source.NewInventory([]record.Kind{source.KindService}, source.Options{})
	want := plain.List(source.KindService, []source.Object{service, headless})
	got := packed.List(source.KindService, []source.Object{source.Kinds()[0].Pack(service), source.Kinds()[0].Pack(headless)})
	if len(got) != 2 || !reflect.DeepEqual(want, got) {
		t.Errorf("the updates are %+v, want %+v", got, want)
	}
	// The same object, as a watch delivers it, is no change.
	expect(t, "", packed.Set(source.KindService, service))
}

func TestOnlyEditsAndEndpointsExplainALoss(t *testing.T) {
	web, gw := route("HTTPRoute r", "", "a.test", "{name: gw1}"), gateway(1, "", http(""))
	inventory := inventoryOf(t, source.Options{}, web, gw, unnamed, db("", "clusterIP: None"))
	remove := func(text string, deliberate bool) []source.Update {
		kind, obj := decode(t, text)
		return inventory.Remove(kind, obj, deliberate)
	}
	expect(t, "db explained", inventory.Set(decode(t, slice("a", "", `{addresses: [10.0.0.1]}`))))
	expect(t, "", inventory.Set(decode(t, slice("a", "", `{addresses: [10.0.0.1], hints: {forZones: [{name: of-no-interest}]}}`))))
	expect(t, "db explained", remove(slice("a", "", ""), true))
	expect(t, "gw1 explained, r unexplained", remove(gw, true))
	expect(t, "r unexplained", inventory.Set(decode(t, strings.Replace(web, `"True"`, `"False"`, 1))))
	expect(t, "r explained", inventory.Set(decode(t, route("HTTPRoute r", "zs/skip: x", "a.test", "{name: gw1}"))))
	expect(t, "r unexplained", remove(web, false))
	expect(t, "db unexplained, web unexplained", inventory.SetReadings(templates(t, "a.test")))
	expect(t, "", inventory.SetReadings(templates(t, "a.test")))
	expect(t, "db unexplained, web unexplained", inventory.List(source.KindService, nil))
}

func TestUpdatesAddUpToTheClaimsOfAFreshStart(t *testing.T) {
	objects := []string{
		db("", "clusterIP: None"), db("ed/endpoints-type: HostIP", "clusterIP: None"), db("", "type: NodePort"),
		db("", "type: NodePort, externalTrafficPolicy: Local"), `DNSName n {spec: {hostnames: [n.test], serviceRef: {name: db}}}`,
		slice("a", "", `{addresses: [10.0.0.1], nodeName: n1, hostname: x}`),
		slice("b", "", `{addresses: [10.0.0.2], nodeName: n2, targetRef: {kind: Pod, name: p}}`),
		`EndpointSlice a {labels: {kubernetes.io/service-name: other}, endpoints: [{addresses: [10.0.0.3]}]}`,
		node(1, "192.0.2.1", ""), node(1, "", ""), node(2, "192.0.2.2", ""),
		`Pod p {annotations: {ed/hostname: p.test}, spec: {hostname: p, nodeName: n1}}`,
		gateway(1, "", http("")), gateway(1, "", http("allowedRoutes: {namespaces: {from: Selector, selector: {matchLabels: {a: b}}}}")),
		`Namespace /shop {labels: {a: b}}`, route("HTTPRoute r", "", "a.test", "{name: gw1}"),
	}
	options := source.Options{ReadPods: true}
	rapid.Check(t, func(t *rapid.T) {
		inventory, present, claims := inventoryOf(t, options), map[string]string{}, map[record.Object]claim.Claim{}
		for range 30 {
			text := rapid.SampledFrom(objects).Draw(t, "object")
			kind, obj := decode(t, text)
			var updates []source.Update
			if key := string(kind) + obj.GetName(); rapid.IntRange(0, 3).Draw(t, "remove") == 3 {
				updates = inventory.Remove(kind, obj, true)
				delete(present, key)
			} else {
				updates, present[key] = inventory.Set(kind, obj), text
			}
			for _, u := range updates {
				claims[u.Object] = u.Claim
			}
		}
		for _, u := range inventoryOf(t, options, slices.Sorted(maps.Values(present))...).Restate() {
			if diff := cmp.Diff(u.Claim, claims[u.Object]); diff != "" {
				t.Fatalf("%s (-fresh +incremental):\n%s", u.Object, diff)
			}
			delete(claims, u.Object)
		}
		for object, c := range claims {
			if len(c.Requests) > 0 {
				t.Fatalf("%s is gone, and still asks for %v", object, spell(c))
			}
		}
	})
}

// hundred is a slice of endpoints db-N00 to db-N99.
func hundred(n int) string {
	var endpoints []string
	for i := range 100 {
		endpoints = append(endpoints, fmt.Sprintf("{addresses: [10.0.%d.%d], hostname: db-%[1]d%02[2]d}", n, i))
	}
	return slice(fmt.Sprint("s", n), "ports: [{name: sql, port: 5432}]", strings.Join(endpoints, ", "))
}

func thousandEndpoints() []string {
	objects := []string{db("", "clusterIP: None")}
	for n := range 10 {
		objects = append(objects, hundred(n))
	}
	return objects
}

// publisher returns a function that takes updates through a ledger, and returns the
// names that are written.
func publisher(t testing.TB) func([]source.Update) []record.Name {
	zone, err := policy.Parse(&v1alpha1.DNSZone{Spec: v1alpha1.DNSZoneSpec{Domain: "test", Allow: []v1alpha1.AllowRule{{Namespaces: []string{"shop"}}}}}, "us")
	if err != nil {
		t.Fatal(err)
	}
	book := ledger.New(time.Minute)
	book.Synced(source.KindService)
	book.SetZone(zone)
	book.SetNamespace(policy.Namespace{Name: "shop"})
	outbox, _ := book.Outbox(zone.Name)
	outbox.Observe(record.Abilities{Types: record.Types()}, nil)
	return func(updates []source.Update) (written []record.Name) {
		for _, u := range updates {
			book.SetClaim(u.Claim)
		}
		book.Settle(time.Time{})
		for _, want := range outbox.Writes(1 << 20) {
			written = append(written, want.Name)
			outbox.Accept(want, want.Sets)
		}
		book.Settle(time.Time{})
		return written
	}
}

func TestOneOfAThousandEndpointsCostsItsOwnNameAndTheSharedOnes(t *testing.T) {
	inventory, publish := inventoryOf(t, source.Options{}, thousandEndpoints()...), publisher(t)
	if written := publish(inventory.Restate()); len(written) != 1002 {
		t.Fatalf("%d names are written at first, want 1002", len(written))
	}
	for _, step := range []struct{ from, to, want string }{
		{"10.0.3.7]", "10.1.1.1]", "[db-307.db.test db.test]"},
		{"db-307", "db-307, conditions: {ready: false}", "[_sql._tcp.db.test db.test db-307.db.test]"},
	} {
		edited := strings.Replace(hundred(3), step.from, step.to, 1)
		if got := publish(inventory.Set(decode(t, edited))); fmt.Sprint(got) != step.want {
			t.Errorf("with %s the writes are %v, want %s", step.to, got, step.want)
		}
	}
}

func TestTheNamesMadeFromOneObjectAreBounded(t *testing.T) {
	var names []string
	for i := range claim.MaxNames {
		names = append(names, fmt.Sprint("n", i, ".test"))
	}
	service := `Service db {annotations: {zs/hostname: "` + strings.Join(names, ",") + `"}, spec: {clusterIP: None}}`
	c := claimOf(t, inventoryOf(t, source.Options{}, hundred(0), service), service)
	// Each name brings 100 endpoints, and an SRV set of as many records.
	if want := claim.MaxNames + 250*101; len(c.Requests) != want || len(c.Warnings) != 1 || !c.Refusal.None() {
		t.Errorf("%d requests, want %d; warnings %v; refusal %v", len(c.Requests), want, c.Warnings, c.Refusal)
	}
}

// BenchmarkEndpointChange takes one of 1,000 endpoints from its slice to accepted writes.
func BenchmarkEndpointChange(b *testing.B) {
	inventory, publish := inventoryOf(b, source.Options{}, thousandEndpoints()...), publisher(b)
	publish(inventory.Restate())
	kind, this := decode(b, hundred(3))
	_, next := decode(b, strings.Replace(hundred(3), "10.0.3.7]", "10.1.1.1]", 1))
	for b.Loop() {
		this, next = next, this
		publish(inventory.Set(kind, this))
	}
}
