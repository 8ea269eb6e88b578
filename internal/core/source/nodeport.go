package source

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/utils/ptr"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

// access is the value of the access annotation. Empty means public if possible.
type access string

const (
	public  access = "public"
	private access = "private"
)

// nodeAddressing says which of a Node's addresses lead to a Service.
type nodeAddressing struct {
	side access
	// family is empty for both. kube-proxy opens a node port only in its Service's families.
	family corev1.IPFamily
}

func (a nodeAddressing) inFamily(addresses []string) []string {
	return slices.DeleteFunc(addresses, func(address string) bool {
		return a.family != "" && strings.Contains(address, ":") != (a.family == corev1.IPv6Protocol)
	})
}

// nodePortLayout returns the addresses of the Nodes that take a Service's traffic.
func (b *builder) nodePortLayout(svc *corev1.Service) layout {
	servers := map[string][]server{}
	for _, p := range svc.Spec.Ports {
		if p.NodePort != 0 {
			// ExternalDNS names these after the Service, and not the port.
			labels := srvLabels(svc.Name, p.Protocol)
			servers[labels] = append(servers[labels], server{port: p.NodePort})
		}
	}
	l := layout{ports: sortedPorts(servers)}
	via := nodeAddressing{side: access(b.choice(v1alpha1.AnnotationAccess, string(public), string(private)))}
	if len(svc.Spec.IPFamilies) == 1 {
		via.family = svc.Spec.IPFamilies[0]
	}
	var nodes nodeLayout
	if svc.Spec.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal {
		if nodes = b.nodeTargets(b.localNodes(svc, balanced), via, balanced); len(nodes.sets()) == 0 {
			nodes = b.nodeTargets(b.localNodes(svc, running), via, running)
		}
	} else {
		nodes = b.allNodeTargets(via)
	}
	if l.targets = nodes.targets; b.mayBeNear() {
		l.targets = nodes.withZones
	}
	if b.byZone() {
		l.endpoints = nodes.zones
	}
	return l
}

// nodeLayout is the addresses of some Nodes, together and by availability zone.
type nodeLayout struct {
	targets
	// withZones is the same targets with their availability zones.
	withZones targets
	zones     []endpoint
}

func (b *builder) allNodeTargets(via nodeAddressing) nodeLayout {
	b.reads(allNodes)
	t, known := b.inventory.nodeTargets[via]
	if !known {
		var nodes []*corev1.Node
		for _, it := range b.inventory.stores[KindNode].items {
			nodes = append(nodes, it.object.(*corev1.Node))
		}
		if t = b.nodeTargets(nodes, via, balanced); len(t.sets()) == 0 {
			t = b.nodeTargets(nodes, via, running)
		}
		b.inventory.nodeTargets[via] = t
	}
	return t
}

// localNodes returns the Nodes of a Service's best endpoints: the ready ones, else
// those that still serve while they terminate, else any. Nodes that take no traffic come last.
func (b *builder) localNodes(svc *corev1.Service, usable nodeFilter) []*corev1.Node {
	var tiers [3][]*corev1.Node
	var idle []*corev1.Node
	for _, slice := range b.slicesOf(svc.Name) {
		for _, e := range slice.Endpoints {
			if n := b.nodeOf(e); n != nil && takesTraffic(n, usable) {
				tiers[tier(e)] = append(tiers[tier(e)], n)
			} else if n != nil {
				idle = append(idle, n)
			}
		}
	}
	return append(firstOf(tiers[:]...), idle...)
}

func tier(e discoveryv1.Endpoint) int {
	switch {
	case ready(e):
		return 0
	case ptr.Deref(e.Conditions.Serving, false):
		return 1
	}
	return 2
}

func takesTraffic(n *corev1.Node, usable nodeFilter) bool {
	return nodeReady(n) && !n.Spec.Unschedulable && usable(n)
}

// nodeTargets returns the addresses of those of the Nodes that take traffic.
func (b *builder) nodeTargets(nodes []*corev1.Node, via nodeAddressing, usable nodeFilter) nodeLayout {
	isPublic := func(n *corev1.Node) bool {
		return takesTraffic(n, usable) && len(via.inFamily(addresses(n, corev1.NodeExternalIP))) > 0
	}
	if via.side == "" && !slices.ContainsFunc(nodes, isPublic) {
		via.side = private
	}
	var items []string
	zones, located := targetsByZone{}, targetZones{}
	for _, n := range nodes {
		var own []string
		switch {
		case !takesTraffic(n, usable):
		case via.side == private:
			own = via.inFamily(addresses(n, corev1.NodeInternalIP))
		default:
			own = via.inFamily(publicAddresses(n, b.options.ExposeInternalIPv6))
		}
		items = append(items, own...)
		zones.add(zoneOf(n), own...)
		located.add(zoneOf(n), own...)
	}
	whole := parseTargets(items)
	whole.noTargetReason = "no ready Node that takes the Service's traffic has one; see also the access annotation"
	return nodeLayout{whole, located.mark(whole), zones.names(whole)}
}
