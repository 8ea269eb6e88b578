package inspect

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

func TestANameIsNotPublishedJustBecauseItsDNSAccessLags(t *testing.T) {
	for reason, want := range map[string]v1alpha1.Outcome{
		v1alpha1.ReasonConfigured: v1alpha1.Published,
		v1alpha1.ReasonPending:    v1alpha1.Pending,
		v1alpha1.ReasonFailed:     Unknown,
	} {
		name := plan.Name{Name: "web.example.com"}
		name.Object.Kind, name.Object.Namespace, name.Object.Name = string(source.KindService), "shop", "web"
		world := plan.NewWorld()
		world.Access["shop"] = v1alpha1.DNSAccessStatus{}
		world.Objects[name.ID()] = &corev1.Service{Status: corev1.ServiceStatus{
			Conditions: []metav1.Condition{{Type: v1alpha1.ConditionReady, Reason: reason}},
		}}
		if unlisted(world, &name); name.Outcome != want {
			t.Errorf("with the reason %s, the outcome is %s, want %s", reason, name.Outcome, want)
		}
	}
}
