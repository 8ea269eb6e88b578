package source

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// maxDerived bounds the records made from one object's names. They are a product:
// of names, endpoints and ports.
const maxDerived = 50_000

// layout is where a Service's name leads, and which names are made from it.
type layout struct {
	targets
	// endpoints, and availability zones, have a name each, one label below.
	endpoints []endpoint
	ports     []port
}

type endpoint struct {
	label string
	// items are its targets, as text.
	items []string
	// noTargetReason is as in targets.
	noTargetReason string
}

// port is the SRV records of one port.
type port struct {
	// labels are as in "_http._tcp".
	labels  string
	servers []server
}

type server struct {
	// label is an endpoint's, or empty for the Service's own name.
	label string
	port  int32
}

func service(b *builder, svc *corev1.Service) {
	if !among(b.options.ServiceTypes, serviceType(svc)) || b.options.SkipGatewayServices && ownedByGateway(svc) {
		return
	}
	outside, inside := b.annotated(v1alpha1.AnnotationHostname), b.annotated(v1alpha1.AnnotationInternalHostname)
	if !b.internalOnly(svc) {
		b.nameService(svc, append(outside, b.templated(svc, len(outside)+len(inside) > 0)...), inside)
		return
	}
	// A name under both keys is an internal one.
	b.nameService(svc, nil, inside)
	if !b.reading.targets.defaults.empty() {
		b.requestAll(outside, targets{})
	}
	b.requestUnroutable(outside, v1alpha1.CauseNoAddress,
		"waits for an outside address, which a ClusterIP Service lacks; use "+v1alpha1.AnnotationInternalHostname+" to publish its cluster IP")
}

// hasOwnAddress reports whether a Service's names lead to a balancer or a cluster IP that it was assigned.
func hasOwnAddress(svc *corev1.Service) bool {
	t := serviceType(svc)
	return len(svc.Spec.ExternalIPs) == 0 && (t == corev1.ServiceTypeLoadBalancer || t == corev1.ServiceTypeClusterIP && !headless(svc))
}

// serviceType applies the default, for a manifest that no API server has seen.
func serviceType(svc *corev1.Service) corev1.ServiceType {
	if svc.Spec.Type == "" {
		return corev1.ServiceTypeClusterIP
	}
	return svc.Spec.Type
}

func headless(svc *corev1.Service) bool {
	return svc.Spec.ClusterIP == corev1.ClusterIPNone || slices.Contains(svc.Spec.ClusterIPs, corev1.ClusterIPNone)
}

// internalOnly reports whether only an internal name can lead to the Service.
func (b *builder) internalOnly(svc *corev1.Service) bool {
	return serviceType(svc) == corev1.ServiceTypeClusterIP && !headless(svc) &&
		!b.options.PublishInternalServices && !b.reading.targets.ClusterIPs && len(b.annotations.override()) == 0
}

// nameService requests a Service's names, and then the names derived from them. In
// that order, a name that the user wrote wins over a derived one.
func (b *builder) nameService(svc *corev1.Service, outside, inside []rawName) {
	var layouts []layout
	var ends []int
	for i, names := range [][]rawName{outside, inside} {
		if len(names) > 0 {
			b.OwnAddresses = hasOwnAddress(svc) && len(b.annotations.override()) == 0
			l := b.layout(svc, i == 1)
			b.requestAll(names, l.targets)
			layouts, ends = append(layouts, l), append(ends, len(b.Requests))
		}
	}

	endpoints, start := 0, 0
	for i, l := range layouts {
		endpoints, start = endpoints+len(l.endpoints)*(ends[i]-start), ends[i]
	}
	b.expectEndpoints(min(endpoints, maxDerived))

	budget, start := maxDerived, 0
	for i, l := range layouts {
		for _, r := range b.Requests[start:ends[i]] {
			if r.Name == "" || r.Name.IsWildcard() {
				continue
			}
			if budget -= l.size(); budget < 0 {
				b.warn(claim.Problemf(v1alpha1.CauseTargetsDropped,
					"from %q on, names get no per-endpoint and SRV records, since there would be over %d; ask for fewer names", r.Name, maxDerived))
				return
			}
			b.derive(r.Name, l)
		}
		start = ends[i]
	}
}

func (b *builder) layout(svc *corev1.Service, internal bool) layout {
	spec := &svc.Spec
	var items []string
	var resolve bool
	switch override := b.annotations.override(); {
	case len(override) > 0:
		items = override
	case spec.Type == corev1.ServiceTypeExternalName:
		items = firstOf(spec.ExternalIPs, []string{spec.ExternalName})
	case spec.Type == corev1.ServiceTypeNodePort:
		return b.nodePortLayout(svc)
	case spec.Type == corev1.ServiceTypeLoadBalancer && !internal:
		items, resolve = serviceAddresses(svc), b.reading.targets.ResolveHostnames
	case headless(svc):
		return b.headlessLayout(svc)
	default:
		items = firstOf(spec.ClusterIPs, []string{spec.ClusterIP})
	}
	if !internal && b.byZone() {
		b.warn(claim.Problemf(v1alpha1.CauseInvalidAnnotation,
			"%s is ignored, since it is only for headless and NodePort Services with no target annotation", v1alpha1.AnnotationTopology))
	}
	if resolve {
		return layout{targets: b.resolved(parseTargets(items))}
	}
	return layout{targets: parseTargets(items)}
}

func (l layout) size() int {
	size := len(l.endpoints)
	for _, p := range l.ports {
		size += len(p.servers)
	}
	return size
}

// derive requests the names below one of the Service's own.
func (b *builder) derive(parent record.Name, l layout) {
	b.Requests = slices.Grow(b.Requests, len(l.endpoints)+len(l.ports))
	for _, e := range l.endpoints {
		b.requestEndpoint(parent, e)
	}
	for _, p := range l.ports {
		var values []record.Target
		for _, s := range p.servers {
			if host := below(parent, s.label); len(host) <= record.MaxNameLength {
				values = append(values, record.Target{Value: "0 50 " + strconv.Itoa(int(s.port)) + " " + host + "."})
			}
		}
		if len(values) == 0 {
			continue
		}
		if r := b.requestBelow(parent, p.labels, true); r != nil {
			b.setRecords(r, record.Set{Type: record.SRV, Targets: record.SortTargets(values)})
		}
	}
}

func (b *builder) requestBelow(parent record.Name, labels string, optional bool) *claim.Request {
	r := b.request(rawName{text: below(parent, labels), origin: claim.Derived, optional: optional})
	if r != nil {
		r.Parent = parent
	}
	return r
}

func below(parent record.Name, labels string) string {
	if labels == "" {
		return string(parent)
	}
	return labels + "." + string(parent)
}

func stripService(svc *corev1.Service) {
	spec := svc.Spec
	svc.Spec = corev1.ServiceSpec{
		Type: spec.Type, Ports: spec.Ports, ClusterIP: spec.ClusterIP, ClusterIPs: spec.ClusterIPs,
		ExternalIPs: spec.ExternalIPs, ExternalName: spec.ExternalName, Selector: spec.Selector, IPFamilies: spec.IPFamilies,
		ExternalTrafficPolicy: spec.ExternalTrafficPolicy, PublishNotReadyAddresses: spec.PublishNotReadyAddresses,
	}
}

func serviceCondition(obj Object) ConditionSlot {
	return ConditionSlot{Conditions: obj.(*corev1.Service).Status.Conditions}
}

// serviceAsInput has what decides a Service's addresses, and which Istio Gateways it is the proxy of.
func serviceAsInput(o *Options, obj Object) any {
	svc := obj.(*corev1.Service)
	spec := &svc.Spec
	var selector map[string]string
	if slices.Contains(o.istioNamespaces(), svc.Namespace) {
		selector = spec.Selector
	}
	return []any{spec.Type, spec.ClusterIP, spec.ClusterIPs, spec.ExternalIPs, spec.ExternalName, selector, balancerAddresses(svc)}
}

// namingPart is a Service's one part: what a DNSName uses of it besides its addresses.
const namingPart = "naming"

func changedServiceParts(before, after Object) []string {
	if reflect.DeepEqual(naming(before.(*corev1.Service)), naming(after.(*corev1.Service))) {
		return nil
	}
	return []string{namingPart}
}

func naming(svc *corev1.Service) any {
	settings := withOurPrefixes(svc.Annotations)
	maps.DeleteFunc(settings, func(key, _ string) bool {
		_, word, _ := strings.Cut(key, "/")
		return v1alpha1.Prefix+word == v1alpha1.AnnotationHostname || v1alpha1.Prefix+word == v1alpha1.AnnotationInternalHostname
	})
	used := []any{settings, svc.DeletionTimestamp != nil}
	switch spec := &svc.Spec; {
	case spec.Type == corev1.ServiceTypeNodePort:
		return append(used, spec.Ports, spec.IPFamilies, spec.ExternalTrafficPolicy, spec.PublishNotReadyAddresses)
	case headless(svc):
		return append(used, spec.PublishNotReadyAddresses)
	}
	return used
}
