package cleanup

import (
	"context"
	"slices"
	"testing"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/memory"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

func share(ownerID string, addresses ...string) record.Share {
	s := record.Share{Owner: record.Owner{ID: ownerID}, TTL: 300}
	for _, value := range addresses {
		s.Targets = append(s.Targets, record.Target{Value: value})
	}
	return s
}

func TestOnlyOurShareGoesThoughOthersWriteMeanwhile(t *testing.T) {
	web, ours := address("web", "us"), share("us", "192.0.2.1", "192.0.2.2")
	zone := memory.NewZone("example.com")
	zone.Plant(web.Pooled(ours, share("them", "192.0.2.9")))
	overtaken := false
	removed, err := clean(t, zone, func(_ context.Context, call memory.Call) error {
		if !overtaken {
			overtaken = true
			zone.Plant(web.Pooled(ours, share("them", "192.0.2.2", "192.0.2.3")))
		}
		return call.Proceed()
	})
	left := zone.Sets()
	if removed != 1 || err != nil || len(left) != 1 || left[0].Owner.ID != "them" || !slices.Equal(left[0].Values(), []string{"192.0.2.2", "192.0.2.3"}) {
		t.Errorf("removed %d with error %v, and left %v", removed, err, left)
	}
}

func TestPoolThatIsAlwaysStaleEndsIt(t *testing.T) {
	zone := memory.NewZone("example.com")
	zone.Plant(address("web", "us").Pooled(share("us", "192.0.2.1"), share("them", "192.0.2.9")))
	removed, err := clean(t, zone, func(_ context.Context, call memory.Call) error {
		if call.IsRead() {
			return call.Proceed()
		}
		return backend.ErrStale
	})
	if removed != 0 || err == nil {
		t.Errorf("removed %d with error %v", removed, err)
	}
}
