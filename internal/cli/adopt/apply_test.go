package adopt

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/marker"
	"github.com/zonesmith/zonesmith/internal/backend/memory"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

func address(name record.Name, value string) record.Set {
	return record.Set{Name: name, Type: record.A, TTL: 300, Targets: []record.Target{{Value: value}}}
}

func TestARecordThatChangedSinceTheReadIsNotMarkedAndTheRestAre(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		zone, traits := memory.NewZone("example.com"), memory.Traits()
		traits.Owners = false
		zone.Plant(address("a.example.com", "192.0.2.1"), address("b.example.com", "192.0.2.2"), address("c.example.com", "192.0.2.3"))
		b := marker.Wrap(zone.Open(traits), marker.Config{Domain: "example.com", OwnerID: "us"})
		read := func() []record.Set {
			contents, err := b.Read(t.Context(), "")
			if err != nil {
				t.Fatal(err)
			}
			return record.Sort(contents.Sets)
		}
		owner := record.Owner{ID: "us", Holder: record.Object{Kind: "Service", Namespace: "shop", Name: "web"}.AsAdopter()}
		var changes []record.Change
		for _, set := range read() {
			marked := set
			marked.Owner = owner
			changes = append(changes, record.Change{Name: set.Name, Old: []record.Set{set}, New: []record.Set{marked}})
		}

		zone.Plant(address("b.example.com", "192.0.2.9"))
		zone.Intercept(func(context.Context, memory.Call) error {
			zone.Intercept(nil)
			return &backend.ThrottledError{}
		})
		if err := write(t.Context(), b, changes); !errors.Is(err, backend.ErrStale) {
			t.Errorf("the error is %v", err)
		}
		var owners []record.Owner
		for _, set := range read() {
			owners = append(owners, set.Owner)
		}
		if want := []record.Owner{owner, {}, owner}; !slices.Equal(owners, want) {
			t.Errorf("the owners are %v, want %v", owners, want)
		}
	})
}
