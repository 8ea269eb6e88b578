package source

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

// gateway gets only the names of its annotation. Those of its listeners are for
// its routes to ask for.
func gateway(b *builder, gw *gatewayObject) {
	if b.serves(gw) {
		b.requestAll(b.annotated(v1alpha1.AnnotationHostname), b.annotations.targetsOr(gatewayAddresses(gw)))
	}
}

// serves reports whether a Gateway and its routes get names.
func (b *builder) serves(gw *gatewayObject) bool {
	s := &b.reading.selection
	return b.options.admitsGateway(gw) && s.selectsGateway(gw) && among(s.GatewayClasses, gw.Spec.GatewayClassName) &&
		!b.annotationsOf(gw).skipped() && (!s.besideOperator || takenFromOperator(gw))
}

func (o *Options) admitsGateway(gw *gatewayObject) bool {
	return o.Gateways.admits(gw) && among(o.GatewayClasses, gw.Spec.GatewayClassName)
}

func gatewayAddresses(gw *gatewayObject) (own []string) {
	for _, a := range gw.Status.Addresses {
		// The other types mean something only to the Gateway's controller.
		if a.Type == "" || a.Type == "IPAddress" || a.Type == "Hostname" {
			own = append(own, a.Value)
		}
	}
	return own
}

func gatewayAsInput(o *Options, obj Object) any {
	gw := obj.(*gatewayObject)
	own := annotations{gw.Annotations}
	return []any{gw.Spec.GatewayClassName, o.admitsGateway(gw), own.skipped(), len(own.override()) > 0, firstOf(own.override(), gatewayAddresses(gw))}
}

func listenerSetAsInput(_ *Options, obj Object) any {
	set := obj.(*listenerSet)
	own := annotations{set.Annotations}
	return []any{set.Spec.ParentRef, own.skipped(), own.override(), acceptanceIn(set.Status.Conditions, set.Generation)}
}

func gatewayCondition(obj Object) ConditionSlot {
	return ConditionSlot{Type: v1alpha1.ConditionDNSRecordReady, Conditions: obj.(*gatewayObject).Status.Conditions}
}

// ownedByGateway reports whether an object was made for a Gateway, whose annotations it often has
// a copy of. The Gateway API's groups begin with "gateway.", as do those of its vendors' variants.
// A Gateway of any other group, such as Istio's, is another kind.
func ownedByGateway(obj metav1.Object) bool {
	return slices.ContainsFunc(obj.GetOwnerReferences(), func(owner metav1.OwnerReference) bool {
		return owner.Kind == "Gateway" && strings.HasPrefix(owner.APIVersion, "gateway.")
	})
}
