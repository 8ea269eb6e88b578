package inspect

import (
	"testing"
	"time"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
)

func TestAReservationThatHasEndedIsNotMentioned(t *testing.T) {
	for age, mentions := range map[time.Duration]int{time.Minute: 1, time.Hour: 0} {
		zone := &v1alpha1.DNSZone{Spec: v1alpha1.DNSZoneSpec{Domain: "example.com", ReserveFor: &metav1.Duration{Duration: 10 * time.Minute}}}
		zone.Status.Reservations = []v1alpha1.Reservation{{Name: "web.example.com", Namespace: "shop", Since: metav1.NewTime(time.Now().Add(-age))}}
		e := Explanation{Name: "web.example.com"}
		if e.adviseOnReservation(zoneset.Zone{Object: zone}); len(e.Next) != mentions {
			t.Errorf("after %s the advice is %q", age, e.Next)
		}
	}
}

func TestEachViewIsComparedWithItsOwnTargets(t *testing.T) {
	world := plan.NewWorld()
	world.Access["shop"] = v1alpha1.DNSAccessStatus{}
	targets := map[string]string{"inside": "10.0.0.1", "outside": "192.0.2.1"}
	for view, target := range targets {
		world.Zones[view] = v1alpha1.DNSZone{ObjectMeta: metav1.ObjectMeta{Name: view}, Spec: v1alpha1.DNSZoneSpec{
			Domain: "example.com", View: view, Allow: []v1alpha1.AllowRule{{Namespaces: []string{"shop"}}},
			Targets: &v1alpha1.ZoneTargets{IncludeCIDRs: []v1alpha1.CIDR{v1alpha1.CIDR(target + "/32")}},
		}}
	}
	world.Objects[record.Object{Kind: source.KindIngress, Namespace: "shop", Name: "web"}] = &networkingv1.Ingress{ObjectMeta: metav1.ObjectMeta{
		Namespace: "shop", Name: "web",
		Annotations: map[string]string{v1alpha1.AnnotationHostname: "web.example.com", v1alpha1.AnnotationTarget: "10.0.0.1,192.0.2.1"},
	}}
	result, err := Reported(t.Context(), world, "", plan.Settings{Sources: []record.Kind{source.KindIngress}, OwnerID: "east"})
	if err != nil {
		t.Fatal(err)
	}
	e := Explanation{Name: "web.example.com", Askers: result.Names}
	for _, z := range result.Zones {
		for view, target := range targets {
			stored := record.Set{Name: e.Name, Type: record.A, Targets: []record.Target{{Value: target}}, Owner: record.Owner{ID: "east"}}
			if got := e.hasUnaskedValue(z, NameInZone{parts: []record.Set{stored}}); got != (view != z.View) {
				t.Errorf("in the view %s, %s counts as not asked for: %t", z.View, target, got)
			}
		}
	}
}
