package source

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/decode"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// A builder reads other objects only through this file, so that its claim lists them
// all as inputs.

// allNodes is the input of a claim that any Node can change.
var allNodes = record.Object{Kind: KindNode}

// reads records an input. If the input's kind has not been listed yet, the inventory
// discards the claim, and computes it again after the list.
func (b *builder) reads(input record.Object) {
	b.Inputs = append(b.Inputs, input)
	s := b.inventory.stores[input.Kind]
	if s.read = true; !s.listed {
		b.awaits = cmp.Or(b.awaits, input.Kind)
	}
}

// read returns another object, or nil if there is none.
func read[T Object](b *builder, kind record.Kind, namespace, name string) (obj T) {
	if name == "" {
		return obj
	}
	id := record.Object{Kind: kind, Namespace: namespace, Name: name}
	b.reads(id)
	if entry, ok := b.inventory.Get(id); ok {
		if decode.Fault(entry.Object) != "" {
			b.keepRecords(v1alpha1.CauseUnreadable, "the object depends on %s, which cannot be read; ask its owner to mend it", id)
		}
		return entry.Object.(T)
	}
	return obj
}

// slicesOf returns the EndpointSlices of a Service in the builder's namespace, by name.
func (b *builder) slicesOf(service string) []*discoveryv1.EndpointSlice {
	input := record.Object{Kind: KindEndpointSlice, Namespace: b.Object.Namespace, Name: service}
	b.reads(input)
	var found []*discoveryv1.EndpointSlice
	for it := range b.inventory.groups[input] {
		found = append(found, it.object.(*discoveryv1.EndpointSlice))
	}
	slices.SortFunc(found, func(a, b *discoveryv1.EndpointSlice) int { return cmp.Compare(a.Name, b.Name) })
	return found
}

// anyEndpointReady reads no more of a Service's EndpointSlices than that. So the endpoints of a proxy can
// come and go, and none of the Ingresses behind it is computed again.
func (b *builder) anyEndpointReady(service record.Object) bool {
	endpoints := record.Object{Kind: KindEndpointSlice, Namespace: service.Namespace, Name: service.Name}
	b.reads(readinessInput(endpoints))
	return b.inventory.anyReady(endpoints)
}

// readinessInput stands for whether any of a Service's endpoints is ready. No real name has a slash.
func readinessInput(endpoints record.Object) record.Object {
	endpoints.Name += "/ready"
	return endpoints
}

func (v *Inventory) anyReady(endpoints record.Object) bool {
	for it := range v.groups[endpoints] {
		if slices.ContainsFunc(it.object.(*discoveryv1.EndpointSlice).Endpoints, ready) {
			return true
		}
	}
	return false
}

// gatewayServicesIn returns the Services of one of the namespaces of Istio's gateways.
func (b *builder) gatewayServicesIn(namespace string) []*corev1.Service {
	input, v := record.Object{Kind: KindService, Namespace: namespace}, b.inventory
	b.reads(input)
	services, cached := v.gatewayServices[namespace]
	if !cached {
		for it := range v.groups[input] {
			services = append(services, it.unpack(&v.stores[KindService].Kind).(*corev1.Service))
		}
		v.gatewayServices[namespace] = services
	}
	return services
}

// servicesAt returns the Services that a load balancer has given an address or a host name. For a
// gateway's address, that is the Service of its proxy.
func (b *builder) servicesAt(target record.Target) (services []record.Object) {
	v, input := b.inventory, addressInput(target.Value)
	if !v.indexesAddresses {
		v.indexesAddresses = true
		for _, it := range v.stores[KindService].items {
			for _, address := range v.addressInputs(it) {
				link(v.groups, address, it)
			}
		}
	}
	b.reads(input)
	for it := range v.groups[input] {
		services = append(services, it.id)
	}
	slices.SortFunc(services, record.Object.Compare)
	return services
}

// addressInput stands for the Services at a target. Every real Service has a namespace.
func addressInput(target string) record.Object { return record.Object{Kind: KindService, Name: target} }

// addressInputs returns the groups that a Service is in by its addresses. It returns none until a claim has needed one.
func (v *Inventory) addressInputs(service *item) (inputs []record.Object) {
	if !v.indexesAddresses {
		return nil
	}
	for _, text := range balancerAddresses(service.unpack(&v.stores[KindService].Kind).(*corev1.Service)) {
		if _, target, err := record.ParseDestination(text); err == nil {
			inputs = append(inputs, addressInput(target.Value))
		}
	}
	return inputs
}

func stripSlice(s *discoveryv1.EndpointSlice) {
	s.ObjectMeta = metav1.ObjectMeta{
		Namespace: s.Namespace, Name: s.Name,
		Labels: map[string]string{discoveryv1.LabelServiceName: s.Labels[discoveryv1.LabelServiceName]},
	}
	s.Endpoints = slices.DeleteFunc(s.Endpoints, func(e discoveryv1.Endpoint) bool { return len(e.Addresses) == 0 })
	for i, e := range s.Endpoints {
		s.Endpoints[i] = discoveryv1.Endpoint{Addresses: e.Addresses[:1], Conditions: e.Conditions, Hostname: e.Hostname, NodeName: e.NodeName, Zone: e.Zone}
		if e.TargetRef != nil && e.TargetRef.Kind == string(KindPod) {
			s.Endpoints[i].TargetRef = &corev1.ObjectReference{Kind: e.TargetRef.Kind, Name: e.TargetRef.Name}
		}
	}
}

func stripNamespace(ns *corev1.Namespace) {
	*ns = corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: ns.Name, Labels: ns.Labels}}
}

// The parts of a Namespace are its labels, and they are all that a claim uses of it.

func namespaceAsInput(*Options, Object) any { return nil }

func changedLabels(before, after Object) []string {
	return changedKeys(before.GetLabels(), after.GetLabels())
}
