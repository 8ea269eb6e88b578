package source

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

// gateway gets only the names of its annotation. Those of its listeners are for
// its routes to ask for.
func gateway(b *builder, gw *gatewayv1.Gateway) {
	if b.options.serves(gw) {
		b.requestAll(b.annotated(v1alpha1.AnnotationHostname), parseTargets(gatewayTargets(gw)))
	}
}

// serves reports whether a Gateway and its routes get names.
func (o *Options) serves(gw *gatewayv1.Gateway) bool {
	return o.Gateways.admits(gw) && among(o.GatewayClasses, string(gw.Spec.GatewayClassName)) &&
		!annotations{gw.Annotations}.optsOut()
}

func gatewayTargets(gw *gatewayv1.Gateway) []string {
	var own []string
	for _, a := range gw.Status.Addresses {
		// The other types mean something only to the Gateway's controller.
		if t := ptr.Deref(a.Type, gatewayv1.IPAddressType); t == gatewayv1.IPAddressType || t == gatewayv1.HostnameAddressType {
			own = append(own, a.Value)
		}
	}
	return firstOf(annotations{gw.Annotations}.override(), own)
}

func stripGateway(gw *gatewayv1.Gateway) {
	// The listeners' status counts routes, so it changes with each of them.
	gw.Spec.Infrastructure, gw.Status.Listeners, gw.Status.AttachedListenerSets = nil, nil, nil
}

func stripListenerSet(set *gatewayv1.ListenerSet) { set.Status.Listeners = nil }

func gatewayCondition(obj Object) ConditionSlot {
	return ConditionSlot{Type: v1alpha1.ConditionDNSRecordReady, Conditions: obj.(*gatewayv1.Gateway).Status.Conditions}
}

// ownedByGateway reports whether an object was made for a Gateway, whose annotations it often has
// a copy of. The Gateway API's groups begin with "gateway.", as do those of its vendors' variants.
// A Gateway of any other group, such as Istio's, is another kind.
func ownedByGateway(obj metav1.Object) bool {
	return slices.ContainsFunc(obj.GetOwnerReferences(), func(owner metav1.OwnerReference) bool {
		return owner.Kind == "Gateway" && strings.HasPrefix(owner.APIVersion, "gateway.")
	})
}
