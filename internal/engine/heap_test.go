package engine

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend/open"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
)

func liveHeap() float64 {
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func zoneOf(domain string, spec v1alpha1.DNSZoneSpec) v1alpha1.DNSZone {
	spec.Domain, spec.Allow = domain, []v1alpha1.AllowRule{{NamespaceSelector: &metav1.LabelSelector{}, RecordTypes: []v1alpha1.RecordType{"A", "PTR"}}}
	return v1alpha1.DNSZone{ObjectMeta: metav1.ObjectMeta{Name: domain}, Spec: spec}
}

// publishServices has a new engine publish each Service's name, and returns their inventory.
func publishServices(e *Engine, services, namespaces int, objects []v1alpha1.DNSZone) *source.Inventory {
	zones := zoneset.Rank(slices.Clone(objects), "us", open.Places)
	inventory := source.NewInventory([]record.Kind{source.KindService}, source.Options{})
	inventory.SetReadings(zoneset.Readings(zones))
	var listed []source.Object
	for i := range services {
		svc := &corev1.Service{ObjectMeta: metav1.ObjectMeta{
			Namespace: fmt.Sprint("team-", i%namespaces), Name: fmt.Sprint("svc-", i),
			Annotations: map[string]string{v1alpha1.AnnotationHostname: fmt.Sprintf("svc-%d.example.com", i)},
		}}
		svc.Spec.Type = corev1.ServiceTypeLoadBalancer
		svc.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{IP: fmt.Sprintf("10.0.%d.%d", i/256, i%256)}}
		listed = append(listed, svc)
	}
	e.Update(func(tx Tx) {
		tx.SetZones(zones)
		for i := range namespaces {
			tx.SetNamespace(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("team-", i)}})
		}
		tx.SetClaims(inventory.List(source.KindService, listed)...)
		tx.SetSynced(source.KindService, true)
	})
	for _, z := range objects {
		e.Outbox(z.Name)(func(o ledger.Outbox) { o.Observe(record.Abilities{Types: record.Types()}, nil) })
		e.Outbox(z.Name)(func(o ledger.Outbox) {
			for _, w := range o.Writes(math.MaxInt) {
				o.Accept(w, w.Change(w.Sets).New)
			}
		})
	}
	return inventory
}

// BenchmarkHeap reports what the inventory and the ledger hold for 10,000 Services in 100 namespaces.
func BenchmarkHeap(b *testing.B) {
	const services = 10_000
	plain := zoneOf("example.com", v1alpha1.DNSZoneSpec{})
	for _, c := range []struct {
		name  string
		zones []v1alpha1.DNSZone
	}{
		{"plain", []v1alpha1.DNSZone{plain}},
		{"dangling", []v1alpha1.DNSZone{zoneOf("example.com", v1alpha1.DNSZoneSpec{Dangling: v1alpha1.DanglingWithdraw})}},
		{"derivePTR", []v1alpha1.DNSZone{plain, zoneOf("10.in-addr.arpa", v1alpha1.DNSZoneSpec{DerivePTR: true})}},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				before := liveHeap()
				e := New(Config{})
				e.Stop()
				inventory := publishServices(e, services, 100, c.zones)
				b.ReportMetric((liveHeap()-before)/(1<<20), "live-MiB")
				for _, z := range c.zones {
					if owned := e.ledger.ZoneCounts(z.Name).Owned.Names; owned != services {
						b.Fatalf("%s has %d names", z.Name, owned)
					}
				}
				runtime.KeepAlive(inventory)
			}
		})
	}
}
