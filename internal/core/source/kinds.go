package source

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// The kinds that ask for names.
const (
	KindService     record.Kind = "Service"
	KindIngress     record.Kind = "Ingress"
	KindGateway     record.Kind = "Gateway"
	KindHTTPRoute   record.Kind = "HTTPRoute"
	KindGRPCRoute   record.Kind = "GRPCRoute"
	KindTLSRoute    record.Kind = "TLSRoute"
	KindTCPRoute    record.Kind = "TCPRoute"
	KindUDPRoute    record.Kind = "UDPRoute"
	KindDNSName     record.Kind = "DNSName"
	KindDNSEndpoint record.Kind = "DNSEndpoint"
	KindNode        record.Kind = "Node"
	KindPod         record.Kind = "Pod"
)

// The kinds that are only inputs to other objects' claims.
const (
	KindEndpointSlice record.Kind = "EndpointSlice"
	KindListenerSet   record.Kind = "ListenerSet"
	KindNamespace     record.Kind = "Namespace"
)

// Object is an object of one of the [Kinds].
type Object interface {
	metav1.Object
	runtime.Object
}

// Kind is a kind of object that claims are computed from.
type Kind struct {
	Name            record.Kind
	Group, Resource string
	// Versions are those that New can hold, the preferred one first.
	Versions []string
	// Custom kinds come from a CRD, which a cluster may lack.
	Custom  bool
	New     func() Object
	NewList func() runtime.Object

	// ask is nil for a kind that is only an input.
	ask func(*draft, Object)
	// condition is nil for a kind that gets only Events.
	condition func(Object) ConditionSlot
	// optIn kinds get names only if --sources says so.
	optIn bool
	// endpoint kinds are where names lead. They come and go all day, and a name
	// that goes with one is no matter for the brake.
	endpoint bool
}

// Kinds returns every kind, those that ask for names first.
func Kinds() []Kind {
	v1 := []string{"v1"}
	gatewayAPI := func(name record.Kind, condition func(Object) ConditionSlot, older ...string) Kind {
		return Kind{
			Name: name, Group: gatewayv1.GroupName, Resource: strings.ToLower(string(name)) + "s",
			Versions: append([]string{"v1"}, older...), Custom: true, condition: condition,
		}
	}
	return []Kind{
		typed[corev1.Service, corev1.ServiceList](Kind{Name: KindService, Resource: "services", Versions: v1, condition: serviceCondition, endpoint: true}, service),
		typed[networkingv1.Ingress, networkingv1.IngressList](Kind{Name: KindIngress, Group: networkingv1.GroupName, Resource: "ingresses", Versions: v1}, ingress),
		typed[gatewayv1.Gateway, gatewayv1.GatewayList](gatewayAPI(KindGateway, gatewayCondition, "v1beta1"), gateway),
		typed[gatewayv1.HTTPRoute, gatewayv1.HTTPRouteList](gatewayAPI(KindHTTPRoute, routeCondition, "v1beta1"), anyRoute),
		typed[gatewayv1.GRPCRoute, gatewayv1.GRPCRouteList](gatewayAPI(KindGRPCRoute, routeCondition, "v1alpha2"), anyRoute),
		typed[gatewayv1.TLSRoute, gatewayv1.TLSRouteList](gatewayAPI(KindTLSRoute, routeCondition, "v1alpha3", "v1alpha2"), anyRoute),
		typed[gatewayv1.TCPRoute, gatewayv1.TCPRouteList](gatewayAPI(KindTCPRoute, routeCondition, "v1alpha2"), anyRoute),
		typed[gatewayv1.UDPRoute, gatewayv1.UDPRouteList](gatewayAPI(KindUDPRoute, routeCondition, "v1alpha2"), anyRoute),
		typed[v1alpha1.DNSName, v1alpha1.DNSNameList](Kind{
			Name: KindDNSName, Group: v1alpha1.GroupVersion.Group, Resource: "dnsnames", Versions: []string{v1alpha1.GroupVersion.Version}, Custom: true, condition: dnsNameCondition,
		}, dnsName),
		typed[DNSEndpoint, dnsEndpointList](Kind{
			Name: KindDNSEndpoint, Group: "externaldns.k8s.io", Resource: "dnsendpoints", Versions: []string{"v1alpha1"}, Custom: true,
		}, dnsEndpoint),
		typed[corev1.Node, corev1.NodeList](Kind{Name: KindNode, Resource: "nodes", Versions: v1, optIn: true, endpoint: true}, node),
		typed[corev1.Pod, corev1.PodList](Kind{Name: KindPod, Resource: "pods", Versions: v1, optIn: true, endpoint: true}, pod),

		typed[discoveryv1.EndpointSlice, discoveryv1.EndpointSliceList](Kind{
			Name: KindEndpointSlice, Group: discoveryv1.GroupName, Resource: "endpointslices", Versions: v1, endpoint: true,
		}, nil),
		typed[gatewayv1.ListenerSet, gatewayv1.ListenerSetList](gatewayAPI(KindListenerSet, nil), nil),
		typed[corev1.Namespace, corev1.NamespaceList](Kind{Name: KindNamespace, Resource: "namespaces", Versions: v1}, nil),
	}
}

// typed completes a kind with its Go types, and the function that makes its claim.
func typed[T, L any, PT interface {
	*T
	Object
}, PL interface {
	*L
	runtime.Object
}](k Kind, ask func(*draft, PT)) Kind {
	k.New = func() Object { return PT(new(T)) }
	k.NewList = func() runtime.Object { return PL(new(L)) }
	if ask != nil {
		k.ask = func(d *draft, obj Object) { ask(d, obj.(PT)) }
	}
	return k
}

func (k Kind) flag() string { return strings.ToLower(string(k.Name)) }

// Names lists what [Select] takes.
func Names() []string {
	var names []string
	for _, k := range Kinds() {
		if k.ask != nil {
			names = append(names, k.flag())
		}
	}
	return names
}

// Select returns the kinds that --sources names. "default", or no name at all,
// stands for all but Nodes and Pods.
func Select(names []string) ([]record.Kind, error) {
	const standard = "default"
	for _, name := range names {
		if name != standard && !slices.Contains(Names(), name) {
			return nil, fmt.Errorf("--sources has %q; choose from %s, %s", name, standard, strings.Join(Names(), ", "))
		}
	}
	var selected []record.Kind
	for _, k := range Kinds() {
		if slices.Contains(names, k.flag()) || k.ask != nil && !k.optIn && among(names, standard) {
			selected = append(selected, k.Name)
		}
	}
	return selected, nil
}

var kindsByName = func() map[record.Kind]Kind {
	byName := map[record.Kind]Kind{}
	for _, k := range Kinds() {
		byName[k.Name] = k
	}
	return byName
}()
