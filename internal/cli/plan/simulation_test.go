package plan

import (
	"fmt"
	"testing"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend/open"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
	"github.com/zonesmith/zonesmith/internal/engine"
	"github.com/zonesmith/zonesmith/internal/publisher"
)

// A plan that calls deletions braked must not be followed by a leader that makes them.
func TestAPlanReleasesTheBrakeWhenTheLeaderWould(t *testing.T) {
	const orphans = 2
	snapshot := Snapshot{abilities: record.Abilities{Types: record.Types()}}
	for i := range orphans {
		holder := record.Object{Kind: source.KindService, Namespace: "shop", Name: fmt.Sprint("gone", i)}
		snapshot.Sets = append(snapshot.Sets, record.Set{
			Name: record.Name(holder.Name + ".example.com"), Type: record.A, TTL: 300,
			Targets: []record.Target{{Value: "192.0.2.1"}}, Owner: record.Owner{ID: "ours", Holder: holder},
		})
	}
	live := v1alpha1.DNSZone{
		Spec:   v1alpha1.DNSZoneSpec{Domain: "example.com", DeletionBrake: &v1alpha1.DeletionBrake{Names: new(int32(0))}},
		Status: v1alpha1.DNSZoneStatus{Names: orphans, BrakedDeletions: &v1alpha1.BrakedDeletions{Token: "earlier"}},
	}
	live.Name = "example"
	token := tokenOf(t, live, snapshot)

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
		simulation := Simulation{
			Settings: Settings{Sources: []record.Kind{source.KindService}, OwnerID: "ours"},
			World:    NewWorld(), Files: NewWorld(), Snapshots: Snapshots{live.Name: snapshot},
		}
		filed := live.DeepCopy()
		test.edit(filed)
		simulation.World.Zones[live.Name], simulation.Files.Zones[live.Name] = live, *filed
		result, err := simulation.Judge(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if len(result.Changes) != orphans || result.Changes[0].Braked != test.braked {
			t.Errorf("with %s, want %d deletions with braked=%t, got %+v", name, orphans, test.braked, result.Changes)
		}
	}
}

// tokenOf returns the token that a leader gives for deleting all that the snapshot holds.
func tokenOf(t *testing.T, obj v1alpha1.DNSZone, snapshot Snapshot) string {
	e := engine.New(engine.Config{})
	defer e.Stop()
	e.Update(func(tx engine.Tx) {
		tx.SetZones(zoneset.Rank([]v1alpha1.DNSZone{obj}, "ours", open.Places))
		tx.SetSynced(source.KindService, true)
	})
	e.Outbox(obj.Name)(func(outbox ledger.Outbox) { outbox.Observe(snapshot.abilities, record.ByName(snapshot.Sets)) })
	if _, braked, err := publisher.Rehearse(t.Context(), e.Outbox(obj.Name), obj.Name, snapshot.normalize, e.Brake(obj.Name)); err != nil || braked == nil {
		t.Fatalf("nothing is braked, and the error is %v", err)
	}
	return e.Brake(obj.Name).Braked().Token
}
