package marker_test

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/marker"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

const benchNames = 10_000

// largeZone lists benchNames addresses and their markers, and accepts every write. It
// keeps nothing, so whatever stays on the heap after a Read is held by the wrapper.
type largeZone struct{ backend.Backend }

func (largeZone) Traits() backend.Traits                       { return plainServer() }
func (largeZone) Apply(context.Context, []record.Change) error { return nil }

func (largeZone) Normalize(_ context.Context, sets []record.Set) ([]record.Set, error) {
	return sets, nil
}

func (largeZone) Read(context.Context, backend.Version) (contents backend.Contents, _ error) {
	add := func(name string, typ record.Type, value string) {
		contents.Sets = append(contents.Sets, record.Set{Name: record.Name(name), Type: typ, TTL: 300, Targets: []record.Target{{Value: value}}})
	}
	for i := range benchNames {
		name := fmt.Sprintf("web-%d.%s", i, domain)
		add(name, record.A, fmt.Sprintf("10.0.%d.%d", i/256, i%256))
		add("_zs-a."+name, record.TXT, fmt.Sprintf(`"heritage=external-dns,external-dns/owner=us,external-dns/resource=service/shop/web-%d"`, i))
	}
	return contents, nil
}

// readLargeZone returns a wrapper that has read a largeZone, and one of the zone's sets.
func readLargeZone(b *testing.B) (backend.Backend, record.Set) {
	wrapped := marker.Wrap(largeZone{}, marker.Config{Domain: domain, OwnerID: "us"})
	contents, err := wrapped.Read(b.Context(), "")
	if err != nil || len(contents.Sets) != benchNames || !strings.HasPrefix(contents.Sets[0].Owner.Holder.Name, "web-") {
		b.Fatalf("read %d sets, %v", len(contents.Sets), err)
	}
	return wrapped, contents.Sets[0]
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// BenchmarkRead also reports the heap that the wrapper holds between calls.
func BenchmarkRead(b *testing.B) {
	before := liveHeap()
	var wrapped backend.Backend
	for b.Loop() {
		wrapped, _ = readLargeZone(b)
	}
	b.ReportMetric((liveHeap()-before)/(1<<20), "live-MiB")
	runtime.KeepAlive(wrapped)
}

// BenchmarkApply changes the TTL of one set in the zone.
func BenchmarkApply(b *testing.B) {
	wrapped, set := readLargeZone(b)
	for b.Loop() {
		next := set
		next.TTL++
		if err := wrapped.Apply(b.Context(), []record.Change{{Name: set.Name, Old: []record.Set{set}, New: []record.Set{next}}}); err != nil {
			b.Fatal(err)
		}
		set = next
	}
}
