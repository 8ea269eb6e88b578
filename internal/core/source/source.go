// Package source turns Kubernetes objects into claims. Each kind has one pure
// function, which never fails: what is wrong with an object is part of its claim.
//
// An [Inventory] holds the objects. It notes which others each claim was computed
// from, so that a change recomputes only the claims that it can affect, and it
// computes none from a kind that has not been listed.
package source

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

// Options are the settings of the sources. The zero value is the default.
type Options struct {
	// StrictNames makes names under ExternalDNS's keys all or nothing too.
	StrictNames bool
	// SkipGatewayServices gives no names to a Service that a Gateway owns.
	SkipGatewayServices bool

	// Filter chooses the objects that get names, of whichever kind.
	Filter Filter
	// Gateways chooses the Gateways that get names, and whose routes do.
	Gateways Filter
	// ServiceTypes, IngressClasses and GatewayClasses choose all if empty.
	ServiceTypes   []corev1.ServiceType
	IngressClasses []string
	GatewayClasses []string

	// PublishInternalServices gives a ClusterIP Service's hostname its cluster IPs.
	PublishInternalServices bool
	// PublishHostIP makes HostIP the default endpoints-type.
	PublishHostIP bool
	// PublishNotReady treats every headless Service as if it had set
	// publishNotReadyAddresses.
	PublishNotReady bool
	// ExposeInternalIPv6 counts a Node's internal IPv6 addresses as public.
	ExposeInternalIPv6 bool
	// ReadPods has headless Services use their Pods' spec.hostname and target
	// annotation, which EndpointSlices do not always show.
	ReadPods bool

	// IstioGatewayNamespaces are those whose Services can give an Istio Gateway its addresses.
	// The default is istio-system.
	IstioGatewayNamespaces []string
	// TraefikService has the addresses of Traefik's routes, unless it is zero.
	TraefikService v1alpha1.NamespacedName
	// OpenShiftRouter is the one whose verdict on a Route counts. The default is the first that admits it.
	OpenShiftRouter string
	// Resolver is the DNS server that callers ask for the [Inventory.Hostnames], or "" for the machine's.
	Resolver string
}

// Filter chooses objects. Each part that is empty chooses all.
type Filter struct {
	Namespaces          []string
	Names               []string
	Labels, Annotations labels.Selector
}

// admits ignores Namespaces for an object that has none.
func (f Filter) admits(obj metav1.Object) bool {
	return (obj.GetNamespace() == "" || among(f.Namespaces, obj.GetNamespace())) &&
		among(f.Names, obj.GetName()) &&
		matches(f.Labels, obj.GetLabels()) && matches(f.Annotations, obj.GetAnnotations())
}

// matches takes a nil selector for one that selects all.
func matches(selector labels.Selector, set map[string]string) bool {
	return selector == nil || selector.Matches(labels.Set(set))
}

// among reports whether a filter's list chooses a value.
func among[T comparable](chosen []T, value T) bool {
	return len(chosen) == 0 || slices.Contains(chosen, value)
}
