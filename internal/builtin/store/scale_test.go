package store

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver"
)

func storedName(i int, serial int64) *v1alpha1.DNSRecord {
	name := record.Name(fmt.Sprintf("web-%d.example.com", i))
	address := record.Target{Value: fmt.Sprint("192.0.2.", serial%251)}
	holder := record.Object{Kind: "Service", Namespace: "shop", Name: fmt.Sprint("web-", i)}
	set := record.Set{Name: name, Type: record.A, TTL: 60, Targets: []record.Target{address}, Owner: record.Owner{Holder: holder}}
	return entry{zone: testZone, name: name, serial: serial, sets: []record.Set{set}}.encode("")
}

func heapBytes() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// BenchmarkMirror shows that a change costs the same in a zone of any size, and what
// a name costs in memory, the catalog's share included, and in a whole transfer.
func BenchmarkMirror(b *testing.B) {
	for _, names := range []int{100, 100_000} {
		ignore, empty := func(record.ZoneKey) {}, heapBytes()
		f := watchStore{NewMirror(MirrorConfig{Catalog: nameserver.NewCatalog(), Lost: ignore, Advanced: ignore, ApexChanged: ignore, Due: ignore})}
		objects := []any{head{serial: time.Now().Unix()}.encode(testZone, "", "1")}
		for i := range names {
			objects = append(objects, storedName(i, int64(i+1)))
		}
		if err := f.Replace(objects, ""); err != nil {
			b.Fatal(err)
		}
		clear(objects)
		perName, serial := (heapBytes()-empty)/float64(names), int64(names)

		b.Run(fmt.Sprint("change/", names), func(b *testing.B) {
			for b.Loop() {
				serial++
				if err := f.Update(storedName(0, serial)); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(perName, "heap-B/name")
		})
		b.Run(fmt.Sprint("transfer/", names), func(b *testing.B) {
			for b.Loop() {
				whole, ok := f.Whole(testZone)
				err := whole.Send(func(rrs []dns.RR) error {
					_, err := (&dns.Msg{Answer: rrs, Compress: true}).Pack()
					return err
				})
				if !ok || err != nil {
					b.Fatal(ok, err)
				}
			}
		})
	}
}
