package engine

import (
	"math"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend/open"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
)

// ptrsOf publishes objects of the namespaces a and b, and returns the names that PTR records give.
func ptrsOf(t *testing.T, reverse v1alpha1.DNSZoneSpec, sources []record.Kind, objects map[record.Kind][]string) (names []string) {
	t.Helper()
	zones := zoneset.Rank([]v1alpha1.DNSZone{zoneOf("example.com", v1alpha1.DNSZoneSpec{}), zoneOf("2.0.192.in-addr.arpa", reverse)}, "us", open.Places)
	inventory, e := source.NewInventory(sources, source.Options{}), New(Config{})
	e.Stop()
	inventory.SetReadings(zoneset.Readings(zones))
	e.Update(func(tx Tx) {
		tx.SetZones(zones)
		for _, name := range []string{"a", "b"} {
			tx.SetNamespace(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})
		}
		for _, kind := range inventory.Kinds() {
			var listed []source.Object
			for _, text := range objects[kind.Name] {
				obj := kind.New()
				if err := yaml.Unmarshal([]byte(text), obj); err != nil {
					t.Fatal(err)
				}
				source.Strip(kind.Name, obj)
				listed = append(listed, obj)
			}
			tx.SetClaims(inventory.List(kind.Name, listed)...)
		}
		for _, kind := range sources {
			tx.SetSynced(kind, true)
		}
	})
	var forward int
	for _, zone := range []string{"example.com", "2.0.192.in-addr.arpa"} {
		e.Outbox(zone)(func(o ledger.Outbox) { o.Observe(record.Abilities{Types: record.Types()}, nil) })
		e.Outbox(zone)(func(o ledger.Outbox) {
			for _, w := range o.Writes(math.MaxInt) {
				o.Accept(w, w.Change(w.Sets).New)
				for _, set := range w.Sets {
					if set.Type == record.PTR {
						names = append(names, set.Values()...)
					} else {
						forward++
					}
				}
			}
		})
	}
	if forward == 0 {
		t.Fatal("no forward name is published")
	}
	slices.Sort(names)
	return names
}

const (
	listening     = `spec: {listeners: [{name: web, port: 80, protocol: HTTP}]}`
	acceptedByOwn = `status: {parents: [{parentRef: {name: own}, conditions: [{type: Accepted, status: "True"}]}]}`
)

func TestARouteGetsNoPTRFromAGatewayThatHasNotAcceptedIt(t *testing.T) {
	got := ptrsOf(t, v1alpha1.DNSZoneSpec{DerivePTR: true}, []record.Kind{source.KindGateway, source.KindHTTPRoute}, map[record.Kind][]string{
		source.KindGateway: {
			`{metadata: {namespace: a, name: private}, ` + listening + `, status: {addresses: [{value: 192.0.2.1}]}}`,
			`{metadata: {namespace: b, name: own, annotations: {zonesmith.dev/target: 192.0.2.1}}, ` + listening + `}`,
		},
		source.KindHTTPRoute: {
			`{metadata: {namespace: b, name: r}, spec: {hostnames: [b.example.com], parentRefs: [{name: own}, {namespace: a, name: private}]}, ` + acceptedByOwn + `}`,
		},
	})
	if len(got) > 0 {
		t.Errorf("the address of another namespace's Gateway has the PTR records %v", got)
	}
}

func TestANameThatFollowsAnotherObjectGetsItsPTR(t *testing.T) {
	const asks = `annotations: {external-dns.alpha.kubernetes.io/record-type: ptr}`
	objects := func(metadata string) map[record.Kind][]string {
		return map[record.Kind][]string{
			source.KindGateway:   {`{metadata: {namespace: a, name: own}, ` + listening + `, status: {addresses: [{value: 192.0.2.1}]}}`},
			source.KindHTTPRoute: {`{metadata: {namespace: a, name: r, ` + metadata + `}, spec: {hostnames: [web.example.com], parentRefs: [{name: own}]}, ` + acceptedByOwn + `}`},
		}
	}
	both, routes := []record.Kind{source.KindGateway, source.KindHTTPRoute}, []record.Kind{source.KindHTTPRoute}
	for name, c := range map[string]struct {
		derivePTR bool
		sources   []record.Kind
		metadata  string
	}{
		"the zone derives it":                {true, both, ""},
		"the route asks, and the zone too":   {true, both, asks},
		"only the route asks":                {false, both, asks},
		"Gateways get no names of their own": {true, routes, ""},
	} {
		t.Run(name, func(t *testing.T) {
			if got := ptrsOf(t, v1alpha1.DNSZoneSpec{DerivePTR: c.derivePTR}, c.sources, objects(c.metadata)); !slices.Equal(got, []string{"web.example.com."}) {
				t.Errorf("the PTR records give %v", got)
			}
		})
	}
}
