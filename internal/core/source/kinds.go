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
	"k8s.io/apimachinery/pkg/runtime/schema"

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

	KindIstioGateway   record.Kind = "Gateway." + istioGroup
	KindVirtualService record.Kind = "VirtualService." + istioGroup
)

// The kinds that are only inputs to other objects' claims.
const (
	KindEndpointSlice record.Kind = "EndpointSlice"
	KindListenerSet   record.Kind = "ListenerSet"
	KindNamespace     record.Kind = "Namespace"
	KindDNSSource     record.Kind = "DNSSource"
)

// Object is an object of one of the [Kinds].
type Object interface {
	metav1.Object
	runtime.Object
}

// Kind is one row of the table of kinds that claims are computed from. The two facts that
// backends need, its word in markers and its scope, are methods of its Name.
type Kind struct {
	// Name is unique in the table. See [record.Kind] for how to spell a new one.
	Name            record.Kind
	Group, Resource string
	// Versions are those that New can hold, the preferred one first.
	Versions []string
	// Custom kinds come from a CRD, which a cluster may lack. Those that MayLackCRD can also be
	// built into the API server, or served by another behind it.
	Custom, MayLackCRD bool
	// DefinedBy is the DNSSource that describes the kind, if one does. Such a kind has no Resource
	// and perhaps no Versions, since only the cluster knows them. Definition changes with that DNSSource.
	DefinedBy, Definition string
	// Flag is the kind's word in --sources, and is empty for a kind that is only an input.
	// ExternalDNSFlag is its word in ExternalDNS's --source, if it has one.
	Flag, ExternalDNSFlag string
	// ShortName is the one that kubectl takes, if there is one.
	ShortName string
	// CrossNamespace kinds are inputs to the claims of objects in other namespaces.
	CrossNamespace bool
	New            func() Object
	NewList        func() runtime.Object

	// claim is nil for a kind that is only an input.
	claim func(*builder, Object)
	// strip, if set, drops the kind's own fields that are never read.
	strip func(Object)
	// condition is nil for a kind that gets only Events.
	condition func(Object) ConditionSlot
	// asInput, if set, returns all that other objects' claims use of an object. An edit that
	// leaves it equal recomputes none of them.
	asInput func(*Options, Object) any
	// changedParts, if set, returns the keys of the parts that an edit has changed. Each is an input
	// of its own, and asInput leaves them out.
	changedParts func(before, after Object) []string
	// optIn kinds get names only if --sources lists them.
	optIn bool
	// endpoint kinds are what names point at. Their objects come and go routinely, so the
	// brake does not count a name that goes with one.
	endpoint bool
	// sharedByDefault kinds pool their targets unless the shared annotation says false.
	sharedByDefault bool
	// readsOwners kinds keep their owner references when they are stripped.
	readsOwners bool
	// borrowsTargets kinds point at a proxy's Service, which many teams share. So the brake does
	// count a name that goes with that Service.
	borrowsTargets bool

	// preset is set for a row of the table that is read by expressions, and expressions once the
	// kind is in use.
	preset      func(Options) v1alpha1.DNSSourceSpec
	expressions *expressions
	// noTargetReason is the remedy for an object whose expressions give no target.
	noTargetReason string
}

var (
	v1            = []string{"v1"}
	istioVersions = []string{"v1", "v1beta1", "v1alpha3"}
)

// kinds is the table. The kinds that ask for names come first.
var kinds = slices.Concat(builtinKinds, presets, inputKinds)

var builtinKinds = []Kind{
	row[corev1.Service, corev1.ServiceList](service, stripService, Kind{
		Name: KindService, Resource: "services", Versions: v1, ShortName: "svc", Flag: "service", ExternalDNSFlag: "service",
		condition: serviceCondition, endpoint: true, readsOwners: true, asInput: serviceAsInput, changedParts: changedServiceParts,
	}),
	row[networkingv1.Ingress, networkingv1.IngressList](ingress, stripIngress, Kind{
		Name: KindIngress, Group: networkingv1.GroupName, Resource: "ingresses", Versions: v1, ShortName: "ing", Flag: "ingress", ExternalDNSFlag: "ingress",
		asInput: ingressAsInput,
	}),
	row[gatewayObject, listOf[gatewayObject]](gateway, nil, Kind{
		Name: KindGateway, Group: gatewayGroup, Resource: "gateways", Versions: []string{"v1", "v1beta1"}, Custom: true,
		ShortName: "gtw", Flag: "gateway", CrossNamespace: true, condition: gatewayCondition, asInput: gatewayAsInput, changedParts: changedGatewayParts,
	}),
	routeKind(KindHTTPRoute, "v1beta1"),
	routeKind(KindGRPCRoute, "v1alpha2"),
	routeKind(KindTLSRoute, "v1alpha3", "v1alpha2"),
	routeKind(KindTCPRoute, "v1alpha2"),
	routeKind(KindUDPRoute, "v1alpha2"),
	row[v1alpha1.DNSName, v1alpha1.DNSNameList](dnsName, nil, Kind{
		Name: KindDNSName, Group: v1alpha1.GroupVersion.Group, Resource: "dnsnames", Versions: []string{v1alpha1.GroupVersion.Version}, Custom: true,
		Flag: "dnsname", condition: dnsNameCondition,
	}),
	row[DNSEndpoint, listOf[DNSEndpoint]](dnsEndpoint, nil, Kind{
		Name: KindDNSEndpoint, Group: "externaldns.k8s.io", Resource: "dnsendpoints", Versions: []string{"v1alpha1"}, Custom: true,
		Flag: "dnsendpoint", ExternalDNSFlag: "crd",
	}),
	row[corev1.Node, corev1.NodeList](node, stripNode, Kind{
		Name: KindNode, Resource: "nodes", Versions: v1, ShortName: "no", Flag: "node", ExternalDNSFlag: "node", optIn: true, endpoint: true, sharedByDefault: true,
		asInput: nodeAsInput,
	}),
	row[corev1.Pod, corev1.PodList](pod, stripPod, Kind{
		Name: KindPod, Resource: "pods", Versions: v1, ShortName: "po", Flag: "pod", ExternalDNSFlag: "pod", optIn: true, endpoint: true, sharedByDefault: true,
		asInput: podAsInput,
	}),

	row[istioGateway, listOf[istioGateway]](istioGatewayClaim, nil, Kind{
		Name: KindIstioGateway, Group: istioGroup, Resource: "gateways", Versions: istioVersions, Custom: true,
		ShortName: "gw", Flag: "istio-gateway", ExternalDNSFlag: "istio-gateway", optIn: true, CrossNamespace: true, borrowsTargets: true,
		asInput: istioGatewayAsInput, changedParts: changedIstioHosts,
	}),
	row[virtualService, listOf[virtualService]](virtualServiceClaim, nil, Kind{
		Name: KindVirtualService, Group: istioGroup, Resource: "virtualservices", Versions: istioVersions, Custom: true,
		ShortName: "vs", Flag: "istio-virtualservice", ExternalDNSFlag: "istio-virtualservice", optIn: true, borrowsTargets: true,
	}),
}

var inputKinds = []Kind{
	row[v1alpha1.DNSSource, v1alpha1.DNSSourceList](nil, nil, Kind{
		Name: KindDNSSource, Group: v1alpha1.GroupVersion.Group, Resource: "dnssources", Versions: []string{v1alpha1.GroupVersion.Version}, Custom: true,
	}),
	row[discoveryv1.EndpointSlice, discoveryv1.EndpointSliceList](nil, stripSlice, Kind{
		Name: KindEndpointSlice, Group: discoveryv1.GroupName, Resource: "endpointslices", Versions: v1, endpoint: true,
	}),
	row[listenerSet, listOf[listenerSet]](nil, nil, Kind{
		Name: KindListenerSet, Group: gatewayGroup, Resource: "listenersets", Versions: v1, Custom: true, CrossNamespace: true,
		asInput: listenerSetAsInput, changedParts: changedListenerSetParts,
	}),
	row[corev1.Namespace, corev1.NamespaceList](nil, stripNamespace, Kind{
		Name: KindNamespace, Resource: "namespaces", Versions: v1, asInput: namespaceAsInput, changedParts: changedLabels,
	}),
}

func routeKind(name record.Kind, olderVersions ...string) Kind {
	word := strings.ToLower(string(name))
	return row[Route, listOf[Route]](anyRoute, stripRoute, Kind{
		Name: name, Group: gatewayGroup, Resource: word + "s", Versions: slices.Concat(v1, olderVersions), Custom: true,
		Flag: word, ExternalDNSFlag: "gateway-" + word, condition: routeCondition,
	})
}

// row completes a kind with its Go types, and with the functions that take those types.
func row[T, L any, PT interface {
	*T
	Object
}, PL interface {
	*L
	runtime.Object
}](claim func(*builder, PT), strip func(PT), k Kind) Kind {
	k.New = func() Object { return PT(new(T)) }
	k.NewList = func() runtime.Object { return PL(new(L)) }
	if claim != nil {
		k.claim = func(b *builder, obj Object) { claim(b, obj.(PT)) }
	}
	if strip != nil {
		k.strip = func(obj Object) { strip(obj.(PT)) }
	}
	return k
}

var kindsByName = func() map[record.Kind]Kind {
	byName := map[record.Kind]Kind{}
	for _, k := range kinds {
		byName[k.Name] = k
	}
	return byName
}()

// Kinds returns every kind, those that ask for names first.
func Kinds() []Kind { return slices.Clone(kinds) }

// KindsFor returns the kinds that claims can be computed from, given the sources and the
// DNSSources. It leaves out other projects' kinds that nobody has asked for.
func KindsFor(sources []record.Kind, options Options, definitions []*v1alpha1.DNSSource) []Kind {
	v := NewInventory(sources, options)
	for _, s := range definitions {
		v.Set(KindDNSSource, s)
	}
	return v.Kinds()
}

// OffByDefault reports whether the kind is another project's, and is read only if it is asked for.
func (k Kind) OffByDefault() bool { return k.optIn && k.Custom }

// BorrowsTargets reports whether the kind's objects can have the addresses of Services and Ingresses in other namespaces.
func (k Kind) BorrowsTargets() bool { return k.borrowsTargets }

// IsCalled reports whether a word stands for the kind, in --sources or in ExternalDNS's --source.
func (k Kind) IsCalled(word string) bool {
	return word != "" && (strings.EqualFold(word, k.Flag) || strings.EqualFold(word, k.ExternalDNSFlag))
}

// GroupKind returns the kind as the API server knows it.
func (k Kind) GroupKind() schema.GroupKind {
	return schema.GroupKind{Group: k.Group, Kind: k.Name.Unqualified()}
}

// Names lists the words that [Select] takes.
func Names() []string {
	var names []string
	for _, k := range kinds {
		if k.Flag != "" {
			names = append(names, k.Flag)
		}
	}
	return slices.Compact(names)
}

// Select returns the kinds that --sources names. "default", or no name at all,
// stands for those that need no opt-in.
func Select(names []string) ([]record.Kind, error) {
	const standard = "default"
	for _, name := range names {
		if name != standard && !slices.Contains(Names(), name) {
			return nil, fmt.Errorf("--sources has %q; choose from %s, %s", name, standard, strings.Join(Names(), ", "))
		}
	}
	var selected []record.Kind
	for _, k := range kinds {
		if k.Flag != "" && (slices.Contains(names, k.Flag) || !k.optIn && among(names, standard)) {
			selected = append(selected, k.Name)
		}
	}
	return selected, nil
}
