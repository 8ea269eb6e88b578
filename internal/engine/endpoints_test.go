package engine

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

const endpointsPerSlice = 100

// headlessService has endpoints with a name each, in a zone that has been read.
type headlessService struct {
	inventory *source.Inventory
	engine    *Engine
	// published has the values that each name was last written with.
	published map[record.Name][]string
}

// endpointSlice returns the Service's nth, as edit leaves it.
func endpointSlice(n int, edit func(*discoveryv1.EndpointSlice)) *discoveryv1.EndpointSlice {
	slice := &discoveryv1.EndpointSlice{AddressType: discoveryv1.AddressTypeIPv4, ObjectMeta: metav1.ObjectMeta{
		Namespace: "team-0", Name: fmt.Sprint("db-", n), Labels: map[string]string{discoveryv1.LabelServiceName: "db"},
	}}
	for i := range endpointsPerSlice {
		slice.Endpoints = append(slice.Endpoints, discoveryv1.Endpoint{
			Hostname: new(fmt.Sprint("pod-", n*endpointsPerSlice+i)), Addresses: []string{fmt.Sprintf("10.1.%d.%d", n, i)},
		})
	}
	edit(slice)
	return slice
}

func unedited(*discoveryv1.EndpointSlice) {}

// newHeadlessService has the endpoints listed, but not yet the Service.
func newHeadlessService(endpoints int, postpone bool) headlessService {
	zone := zoneOf("example.com", v1alpha1.DNSZoneSpec{})
	zone.Spec.Allow[0].RecordTypes = []v1alpha1.RecordType{"A", "AAAA"}
	h := headlessService{engine: New(Config{PostponeNames: postpone}), published: map[record.Name][]string{}}
	h.inventory = publishServices(h.engine, 0, 1, []v1alpha1.DNSZone{zone})
	var listed []source.Object
	for n := range endpoints / endpointsPerSlice {
		listed = append(listed, endpointSlice(n, unedited))
	}
	h.inventory.List(source.KindEndpointSlice, listed)
	return h
}

// serviceWith takes annotations as keys and values in turn.
func serviceWith(annotations ...string) *corev1.Service {
	svc := &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Namespace: "team-0", Name: "db", Annotations: map[string]string{v1alpha1.AnnotationHostname: "db.example.com"}},
		Spec:       corev1.ServiceSpec{ClusterIP: corev1.ClusterIPNone},
	}
	for pair := range slices.Chunk(annotations, 2) {
		svc.Annotations[pair[0]] = pair[1]
	}
	return svc
}

func (h headlessService) create() { h.take(h.inventory.Set(source.KindService, serviceWith())) }

func (h headlessService) take(updates []source.Update) {
	h.engine.Update(func(tx Tx) { tx.SetClaims(updates...) })
}

// write accepts the pending writes, and returns how many there were.
func (h headlessService) write() (writes int) {
	h.engine.Outbox("example.com")(func(o ledger.Outbox) {
		for _, w := range o.Writes(math.MaxInt) {
			o.Accept(w, w.Change(w.Sets).New)
			if h.published[w.Name] = valuesOf(w.Sets); len(w.Sets) == 0 {
				delete(h.published, w.Name)
			}
			writes++
		}
	})
	return writes
}

func valuesOf(sets []record.Set) (values []string) {
	for _, set := range sets {
		values = append(values, set.Values()...)
	}
	return values
}

// endpointEdits are the changes that a Pod goes through.
var endpointEdits = map[string]func(*discoveryv1.EndpointSlice){
	"address": func(s *discoveryv1.EndpointSlice) { s.Endpoints[7].Addresses = []string{"10.0.0.1"} },
	"unready": func(s *discoveryv1.EndpointSlice) { s.Endpoints[7].Conditions.Ready = new(false) },
}

func TestTheStepsForOneEndpointAreTheSameAmongTenTimesAsMany(t *testing.T) {
	for name, edit := range endpointEdits {
		steps := func(endpoints int) int {
			h := newHeadlessService(endpoints, false)
			h.create()
			h.write()
			before := h.inventory.Steps() + h.engine.ledger.Steps()
			for _, slice := range []*discoveryv1.EndpointSlice{endpointSlice(0, edit), endpointSlice(0, unedited)} {
				h.take(h.inventory.Set(source.KindEndpointSlice, slice))
				h.write()
			}
			return h.inventory.Steps() + h.engine.ledger.Steps() - before
		}
		if few, many := steps(200), steps(2000); many > few {
			t.Errorf("%s: %d steps among 200 endpoints, and %d among 2,000", name, few, many)
		}
	}
}

func TestPostponedNamesAreBoundWithNoFurtherInput(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const endpoints = 3 * bindingsPerStep
		h := newHeadlessService(endpoints, true)
		h.create()
		for step := range 3 {
			if writes := h.write(); writes != bindingsPerStep {
				t.Fatalf("step %d has %d names, want %d", step, writes, bindingsPerStep)
			}
			time.Sleep(stepPause)
			synctest.Wait()
		}
		if h.write(); len(h.published) != endpoints+1 {
			t.Errorf("%d names are published, want those of the Service and its %d endpoints", len(h.published), endpoints)
		}
	})
}

// The inventory and the ledger both take a large Service's unchanged names from what they made before.
func TestEditsOfALargeServiceLeadToWhatANewInventoryAsksFor(t *testing.T) {
	services := []*corev1.Service{
		serviceWith(), serviceWith(v1alpha1.AnnotationTTL, "7"), serviceWith(v1alpha1.AnnotationAWSWeight, "3"),
		serviceWith(v1alpha1.AnnotationHostname, "db.example.com,pod-3.db.example.com"),
		serviceWith(v1alpha1.AnnotationHostname, "sql.example.com,db.example.com"),
	}
	r := rand.New(rand.NewPCG(1, 2))
	editEndpoints := func(s *discoveryv1.EndpointSlice) {
		for range r.IntN(4) {
			switch e := &s.Endpoints[r.IntN(5)]; r.IntN(4) {
			case 0:
				e.Conditions.Ready = new(false)
			case 1:
				e.Addresses = []string{fmt.Sprint("10.2.0.", r.IntN(3))}
			case 2:
				e.Addresses = []string{"2001:db8::1"}
			default:
				e.Hostname = new(fmt.Sprint("pod-", r.IntN(5)))
			}
		}
	}
	h := newHeadlessService(2*endpointsPerSlice, false)
	h.create()
	svc, current := services[0], []source.Object{endpointSlice(0, unedited), endpointSlice(1, unedited)}
	for step := range 200 {
		if n := r.IntN(5); n < 4 {
			current[n%2] = endpointSlice(n%2, editEndpoints)
			h.take(h.inventory.Set(source.KindEndpointSlice, current[n%2]))
		} else {
			svc = services[r.IntN(len(services))]
			h.take(h.inventory.Set(source.KindService, svc))
		}
		h.write()

		fresh := source.NewInventory([]record.Kind{source.KindService}, source.Options{})
		fresh.List(source.KindEndpointSlice, current)
		want := fresh.List(source.KindService, []source.Object{svc})[0].Claim
		if !h.inventory.Restate()[0].Equal(want) {
			t.Fatalf("step %d: the claim is not that of a new inventory", step)
		}
		asked := map[record.Name][]string{}
		for _, request := range want.Requests {
			asked[request.Name] = valuesOf(request.Sets)
		}
		if !maps.EqualFunc(asked, h.published, slices.Equal) {
			t.Fatalf("step %d: the zone is not what is asked for:\n%s", step, cmp.Diff(asked, h.published))
		}
	}
}

// BenchmarkEndpoints times the steps for which a headless Service of 5,000 endpoints keeps all others waiting.
func BenchmarkEndpoints(b *testing.B) {
	const endpoints = 5000
	b.Run("created", func(b *testing.B) {
		for b.Loop() {
			b.StopTimer()
			h := newHeadlessService(endpoints, true)
			h.engine.Stop()
			b.StartTimer()
			h.create()
		}
	})
	for name, edit := range endpointEdits {
		b.Run(name, func(b *testing.B) {
			h := newHeadlessService(endpoints, false)
			h.create()
			h.write()
			this, next := endpointSlice(0, unedited), endpointSlice(0, edit)
			for b.Loop() {
				this, next = next, this
				h.take(h.inventory.Set(source.KindEndpointSlice, this))
				if writes := h.write(); writes != 2 {
					b.Fatalf("%d writes, want those of the endpoint's name and the Service's", writes)
				}
			}
		})
	}
}
