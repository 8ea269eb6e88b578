package status

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/publisher"
)

func TestAFlappingAddressGetsFewEventsAndDelaysNoCondition(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := &cluster{object: &corev1.Service{}}
		r, web := c.newReporter(t), record.Object{Kind: source.KindService, Namespace: "team", Name: "web"}
		r.APIVersion = func(record.Kind) string { return "v1" }
		c.expect(t, r, published, "condition:DNSRecordConfigured event:Published")
		address := func(i int) []record.Set {
			return []record.Set{{Type: record.A, Targets: []record.Target{{Value: fmt.Sprint("192.0.2.", i%200)}}}}
		}
		report := func() {
			if _, err := r.report(t.Context(), web); err != nil {
				t.Fatal(err)
			}
		}

		c.written = nil
		for i := range 1000 {
			r.RecordsChanged(publisher.Applied{Name: "web.example.com", Holder: web, Old: address(i), New: address(i + 1)})
			report()
			time.Sleep(100 * time.Millisecond)
		}
		if events := strings.Count(strings.Join(c.written, " "), "event:RecordsChanged"); events < 60 || events > 71 {
			t.Errorf("%d Events in 100 seconds, want 20 at once and then one in two seconds", events)
		}
		c.report, c.written = taken, nil
		if report(); len(c.written) == 0 || c.written[0] != "condition:DNSRecordFailed" {
			t.Errorf("wrote %q for a new verdict", c.written)
		}

		time.Sleep(2 * Burst)
		if report(); r.untold.byHolder != nil {
			t.Error("changes are kept at rest")
		}
	})
}
