package source

import (
	"k8s.io/utils/ptr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

// gateway gets only the names of its annotation. Those of its listeners are for
// its routes to ask for.
func gateway(d *draft, gw *gatewayv1.Gateway) {
	if d.options.serves(gw) {
		d.point(d.annotated(v1alpha1.AnnotationHostname), parseTargets(gatewayTargets(gw)))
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
