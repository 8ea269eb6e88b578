package preview

import (
	"fmt"
	"testing"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/publisher"
)

// A plan that calls deletions braked must not be followed by a leader that makes them.
func TestAPlanReleasesTheBrakeWhenTheLeaderWould(t *testing.T) {
	const orphans = 2
	store := Store{abilities: record.Abilities{Types: record.Types()}}
	for i := range orphans {
		holder := record.Object{Kind: source.KindService, Namespace: "shop", Name: fmt.Sprint("gone", i)}
		store.Sets = append(store.Sets, record.Set{
			Name: record.Name(holder.Name + ".example.com"), Type: record.A, TTL: 300,
			Targets: []record.Target{{Value: "192.0.2.1"}}, Owner: record.Owner{ID: "ours", Holder: holder},
		})
	}
	live := v1alpha1.DNSZone{
		Spec:   v1alpha1.DNSZoneSpec{Domain: "example.com", DeletionBrake: &v1alpha1.DeletionBrake{Names: new(int32(0))}},
		Status: v1alpha1.DNSZoneStatus{BrakedDeletions: &v1alpha1.BrakedDeletions{}},
	}
	live.Name = "example"
	token := tokenOf(t, live, store)

	for name, test := range map[string]struct {
		edit   func(*v1alpha1.DNSZone)
		braked bool
	}{
		"no edit":       {func(*v1alpha1.DNSZone) {}, true},
		"higher limits": {func(z *v1alpha1.DNSZone) { z.Spec.DeletionBrake = nil }, false},
		"a token from a YAML block": {func(z *v1alpha1.DNSZone) {
			z.Annotations = map[string]string{v1alpha1.AnnotationAllowDeletions: token + "\n"}
		}, false},
	} {
		trial := Simulation{
			Settings: Settings{Sources: []record.Kind{source.KindService}, OwnerID: "ours"},
			World:    NewWorld(), Files: NewWorld(), Stores: Stores{live.Name: store},
		}
		filed := live.DeepCopy()
		test.edit(filed)
		trial.World.Zones[live.Name], trial.Files.Zones[live.Name] = live, *filed
		result, err := trial.Judge(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if len(result.Changes) != orphans || result.Changes[0].Braked != test.braked {
			t.Errorf("with %s, want %d deletions with braked=%t, got %+v", name, orphans, test.braked, result.Changes)
		}
	}
}

// tokenOf returns the token that a leader gives for deleting all that the store holds.
func tokenOf(t *testing.T, obj v1alpha1.DNSZone, store Store) string {
	zone, err := policy.Parse(&obj, "ours")
	if err != nil {
		t.Fatal(err)
	}
	book, now := ledger.New(0), time.Now()
	book.SetZone(zone)
	book.Observe(zone.Name, store.abilities, record.ByName(store.Sets))
	book.Synced(source.KindService)
	book.Settle(now)
	_, braked, err := publisher.Rehearse(t.Context(), book, zone.Name, store.normalize, publisher.NewBrake(true), now)
	if err != nil || braked == nil {
		t.Fatalf("nothing is braked, and the error is %v", err)
	}
	return braked.Token
}
