package source

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

const istioGroup = "networking.istio.io"

// istioGateway is Istio's Gateway, which is not the Gateway API's.
type istioGateway struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Selector map[string]string `json:"selector"`
		Servers  []struct {
			Hosts           []string `json:"hosts"`
			Name            ignored  `json:"name"`
			Port            ignored  `json:"port"`
			Bind            ignored  `json:"bind"`
			TLS             ignored  `json:"tls"`
			DefaultEndpoint ignored  `json:"defaultEndpoint"`
		} `json:"servers"`
	} `json:"spec"`
	Status ignored `json:"status"`
}

func (g *istioGateway) DeepCopyObject() runtime.Object { return deepCopy(g) }

type virtualService struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Hosts    []string `json:"hosts"`
		Gateways []string `json:"gateways"`
		ExportTo []string `json:"exportTo"`
		HTTP     ignored  `json:"http"`
		TLS      ignored  `json:"tls"`
		TCP      ignored  `json:"tcp"`
	} `json:"spec"`
	Status ignored `json:"status"`
}

func (v *virtualService) DeepCopyObject() runtime.Object { return deepCopy(v) }

// istioHost reads [NAMESPACE/]HOST. A host with no namespace is for all of them, as with "*".
func istioHost(text string) (namespace, host string) {
	if namespace, host, found := strings.Cut(text, "/"); found {
		return namespace, host
	}
	return "*", text
}

// istioNames returns an object's hosts, other than "*", and the names from its annotation and the templates.
func (b *builder) istioNames(obj Object, hosts []string) []rawName {
	names := b.annotated(v1alpha1.AnnotationHostname)
	for _, text := range hosts {
		if _, host := istioHost(text); host != "*" {
			names = append(names, rawNames(claim.Implied, host)...)
		}
	}
	return b.withTemplated(obj, names)
}

func istioGatewayClaim(b *builder, gw *istioGateway) {
	if !b.reading.selection.selectsGateway(gw) {
		return
	}
	var hosts []string
	for _, server := range gw.Spec.Servers {
		hosts = append(hosts, server.Hosts...)
	}
	if names := b.istioNames(gw, hosts); len(names) > 0 {
		b.requestAll(names, b.istioTargets(b.istioAddresses(gw)))
	}
}

func (b *builder) istioTargets(addresses []string) targets {
	to := parseTargets(addresses)
	to.noTargetReason = fmt.Sprintf("no Service in %s has both one and the Gateway's selector; an admin can add a namespace with --istio-gateway-namespace",
		strings.Join(b.options.istioNamespaces(), " or "))
	return to
}

func (o *Options) istioNamespaces() []string {
	return firstOf(o.IstioGatewayNamespaces, defaultIstioNamespaces)
}

var defaultIstioNamespaces = []string{"istio-system"}

// istioAddresses returns where a Gateway is reached. Of Services, only those in the admin's
// namespaces count: a tenant can give one of its own any selector.
func (b *builder) istioAddresses(gw *istioGateway) (addresses []string) {
	if override := b.borrowOverride(gw); len(override) > 0 {
		return override
	}
	if reference := b.annotationsOf(gw).value(v1alpha1.AnnotationIngress); reference != "" {
		return b.addressesOf(parseReference(KindIngress, reference, gw.Namespace))
	}
	selector := labels.ValidatedSetSelector(gw.Spec.Selector)
	for _, namespace := range b.options.istioNamespaces() {
		for _, svc := range b.gatewayServicesIn(namespace) {
			if selector.Matches(labels.Set(svc.Spec.Selector)) {
				addresses = append(addresses, b.borrowAddresses(svc)...)
			}
		}
	}
	return addresses
}

// boundGateway is a Gateway that a VirtualService refers to.
type boundGateway struct {
	id record.Object
	// visible says that the VirtualService is exported to the Gateway's namespace.
	visible, missing bool
	addresses        []string
}

// istioServes reports whether a server that admits the builder's namespace has the name, "*", or a wildcard above the name.
func (b *builder) istioServes(g boundGateway, name record.Name) bool {
	return g.visible && slices.ContainsFunc(hostsCovering(name), func(host string) bool {
		return b.hasIstioHost(g.id, hostOfNamespace("*", host)) || b.hasIstioHost(g.id, hostOfNamespace(b.Object.Namespace, host))
	})
}

// bindGateways returns the Gateways of a VirtualService that get names. Others says that it has
// Gateways which opt out, or which the zone does not select.
func (b *builder) bindGateways(vs *virtualService) (bound []boundGateway, others bool) {
	for _, reference := range sets.List(sets.New(vs.Spec.Gateways...).Delete("", "mesh")) {
		id := istioGatewayID(reference, vs.Namespace)
		gw := read[*istioGateway](b, id.Kind, id.Namespace, id.Name)
		switch s := &b.reading.selection; {
		case !s.listsGateway(id.Namespace, id.Name), gw != nil && (!s.selectsGateway(gw) || b.annotationsOf(gw).optsOut()):
			others = true
		case gw == nil:
			bound = append(bound, boundGateway{missing: true})
		default:
			bound = append(bound, boundGateway{id: id, visible: vs.exportedTo(gw.Namespace), addresses: b.istioAddresses(gw)})
			if !b.countTargets(len(bound[len(bound)-1].addresses)) {
				return nil, true
			}
		}
	}
	return bound, others
}

// istioGatewayID also reads the older form NAME.NAMESPACE, which may go on with .svc.cluster.local.
func istioGatewayID(reference, home string) record.Object {
	if labels := strings.Split(reference, "."); len(labels) > 1 && !strings.Contains(reference, "/") {
		reference = labels[1] + "/" + labels[0]
	}
	return parseReference(KindIstioGateway, reference, home)
}

func (v *virtualService) exportedTo(namespace string) bool {
	return len(v.Spec.ExportTo) == 0 || slices.ContainsFunc(v.Spec.ExportTo, func(to string) bool {
		return to == "*" || to == namespace || to == "." && v.Namespace == namespace
	})
}

func virtualServiceClaim(b *builder, vs *virtualService) {
	gateways, others := b.bindGateways(vs)
	override := b.annotations.override()
	if len(gateways) == 0 && (others || len(override) == 0) {
		return // It is only for the mesh, or for another zone.
	}
	names := b.istioNames(vs, vs.Spec.Hosts)
	if len(override) > 0 {
		b.requestAll(names, parseTargets(override))
		return
	}
	if len(names)*len(gateways) > maxMatches {
		b.keepRecords(v1alpha1.CauseTooLarge, "the VirtualService has %d names to match with %d Gateways; split it", len(names), len(gateways))
		return
	}
	missing := slices.ContainsFunc(gateways, func(g boundGateway) bool { return g.missing })
	for _, raw := range names {
		name, _ := record.ParseName(raw.text) // The request reports an invalid one.
		var addresses []string
		var served bool
		for _, g := range gateways {
			if b.istioServes(g, name) {
				addresses, served = append(addresses, g.addresses...), true
			}
		}
		switch one := []rawName{raw}; {
		case !b.countTargets(len(addresses)):
			return
		case served:
			b.requestAll(one, b.istioTargets(addresses))
		case missing:
			b.requestAll(one, targets{undecided: true, noTargetReason: "a Gateway in spec.gateways does not exist"})
		case !raw.optional:
			b.requestUnroutable(one, v1alpha1.CauseNoListener, "was skipped: no server of the VirtualService's Gateways has it among its hosts, or exportTo hides it from them; add it to the hosts of a server, or widen exportTo")
		}
	}
}

func istioGatewayAsInput(_ *Options, obj Object) any {
	gw := obj.(*istioGateway)
	own := annotations{gw.Annotations}
	return []any{gw.Spec.Selector, own.optsOut(), own.override(), own.value(v1alpha1.AnnotationIngress)}
}

// IstioNamespaces returns, sorted, those of the Services with an address that some Gateway's selector matches.
func IstioNamespaces(objects iter.Seq[Object]) []string {
	selectors := map[string]labels.Selector{}
	var services []*corev1.Service
	for obj := range objects {
		switch o := obj.(type) {
		case *istioGateway:
			if len(o.Spec.Selector) > 0 {
				selectors[labels.Set(o.Spec.Selector).String()] = labels.ValidatedSetSelector(o.Spec.Selector)
			}
		case *corev1.Service:
			if len(serviceAddresses(o)) > 0 {
				services = append(services, o)
			}
		}
	}
	namespaces := sets.New[string]()
	for _, selector := range selectors {
		for _, svc := range services {
			if selector.Matches(labels.Set(svc.Spec.Selector)) {
				namespaces.Insert(svc.Namespace)
			}
		}
	}
	return sets.List(namespaces)
}
