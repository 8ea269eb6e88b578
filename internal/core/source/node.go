package source

import (
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
)

func node(b *builder, n *corev1.Node) {
	if n.Spec.Unschedulable {
		return
	}
	asked := b.annotated(v1alpha1.AnnotationHostname)
	names := b.withTemplated(n, asked)
	if len(asked) == 0 && !slices.ContainsFunc(names, func(raw rawName) bool { return raw.replaces }) {
		names = append(names, rawNames(claim.Implied, n.Name)...)
	}
	own := addresses(n, corev1.NodeInternalIP)
	if len(addresses(n, corev1.NodeExternalIP)) > 0 {
		own = publicAddresses(n, b.options.ExposeInternalIPv6)
	}
	b.OwnAddresses = len(b.annotations.override()) == 0
	b.requestAll(names, b.targetsIn(zoneOf(n), own))
}

func nodeReady(n *corev1.Node) bool {
	return slices.ContainsFunc(n.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
}

// addresses returns a Node's IP addresses of one type. The API server does not check
// them, and one Node's nonsense must not spoil a name that all Nodes share.
func addresses(n *corev1.Node, t corev1.NodeAddressType) []string {
	var found []string
	for _, a := range n.Status.Addresses {
		if addr, err := netip.ParseAddr(a.Address); a.Type == t && err == nil && addr.Zone() == "" {
			found = append(found, a.Address)
		}
	}
	return found
}

func publicAddresses(n *corev1.Node, internalIPv6 bool) []string {
	found := addresses(n, corev1.NodeExternalIP)
	for _, address := range addresses(n, corev1.NodeInternalIP) {
		if internalIPv6 && strings.Contains(address, ":") {
			found = append(found, address)
		}
	}
	return found
}

func stripNode(n *corev1.Node) {
	var ready []corev1.NodeCondition
	if nodeReady(n) {
		ready = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
	}
	n.Spec = corev1.NodeSpec{Unschedulable: n.Spec.Unschedulable, Taints: slices.DeleteFunc(n.Spec.Taints, func(t corev1.Taint) bool { return !withdraws(t) })}
	if len(n.Spec.Taints) == 0 {
		n.Spec.Taints = nil
	}
	n.Status = corev1.NodeStatus{Addresses: n.Status.Addresses, Conditions: ready}
}

func nodeAsInput(_ *Options, obj Object) any {
	n := obj.(*corev1.Node)
	return []any{running(n), balanced(n), zoneOf(n), n.Spec, n.Status}
}
