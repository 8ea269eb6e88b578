package source

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// ConditionSlot is the part of an object's status where Zonesmith's condition lives.
type ConditionSlot struct {
	// Type is the condition's type. It is empty for a Service, whose type a flag sets.
	Type string
	// Conditions is the list that holds the condition, with those of other controllers.
	Conditions []metav1.Condition
	// PerName means that the status also has a verdict for each name, in Names.
	PerName bool
	Names   []v1alpha1.NameVerdict
	// OwnEntry means that Conditions is Zonesmith's own entry in a route's status.parents.
	OwnEntry bool
	// Full means that a route has no such entry, and that status.parents has no room for one.
	Full bool
}

// ConditionSlotOf returns where an object's condition lives, or false if its kind gets none.
func ConditionSlotOf(kind record.Kind, obj Object) (ConditionSlot, bool) {
	if k := kindsByName[kind]; k.condition != nil {
		return k.condition(obj), true
	}
	return ConditionSlot{}, false
}

func serviceCondition(obj Object) ConditionSlot {
	return ConditionSlot{Conditions: obj.(*corev1.Service).Status.Conditions}
}

func gatewayCondition(obj Object) ConditionSlot {
	return ConditionSlot{Type: v1alpha1.ConditionDNSRecordReady, Conditions: obj.(*gatewayv1.Gateway).Status.Conditions}
}

func dnsNameCondition(obj Object) ConditionSlot {
	status := obj.(*v1alpha1.DNSName).Status
	return ConditionSlot{Type: v1alpha1.ConditionReady, Conditions: status.Conditions, PerName: true, Names: status.Names}
}

// maxParents is the Gateway API's limit on a route's status.parents.
const maxParents = 32

func routeCondition(obj Object) ConditionSlot {
	route, _ := AsRoute(obj)
	if i := route.OwnEntry(); i >= 0 {
		return ConditionSlot{Type: v1alpha1.ConditionDNSRecordReady, Conditions: route.Parents[i].Conditions, OwnEntry: true}
	}
	return ConditionSlot{Type: v1alpha1.ConditionDNSRecordReady, Full: len(route.Parents) >= maxParents}
}

// OwnEntry returns the index of Zonesmith's entry in Parents, or -1.
func (r Route) OwnEntry() int {
	return slices.IndexFunc(r.Parents, func(p gatewayv1.RouteParentStatus) bool { return p.ControllerName == v1alpha1.RouteController })
}
