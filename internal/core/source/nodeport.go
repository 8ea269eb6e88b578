package source

import (
	"slices"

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
	side := access(b.choice(v1alpha1.AnnotationAccess, string(public), string(private)))
	var nodes nodeLayout
	if svc.Spec.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal {
		if nodes = b.nodeTargets(b.localNodes(svc, balanced), side, balanced); len(nodes.sets()) == 0 {
			nodes = b.nodeTargets(b.localNodes(svc, running), side, running)
		}
	} else {
		nodes = b.allNodeTargets(side)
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

func (b *builder) allNodeTargets(side access) nodeLayout {
	b.reads(allNodes)
	t, known := b.inventory.nodeTargets[side]
	if !known {
		var nodes []*corev1.Node
		for _, it := range b.inventory.stores[KindNode].items {
			nodes = append(nodes, it.object.(*corev1.Node))
		}
		if t = b.nodeTargets(nodes, side, balanced); len(t.sets()) == 0 {
			t = b.nodeTargets(nodes, side, running)
		}
		b.inventory.nodeTargets[side] = t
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
func (b *builder) nodeTargets(nodes []*corev1.Node, side access, usable nodeFilter) nodeLayout {
	isPublic := func(n *corev1.Node) bool {
		return takesTraffic(n, usable) && len(addresses(n, corev1.NodeExternalIP)) > 0
	}
	if side == "" && !slices.ContainsFunc(nodes, isPublic) {
		side = private
	}
	var items []string
	zones, located := targetsByZone{}, targetZones{}
	for _, n := range nodes {
		var own []string
		switch {
		case !takesTraffic(n, usable):
		case side == private:
			own = addresses(n, corev1.NodeInternalIP)
		default:
			own = publicAddresses(n, b.options.ExposeInternalIPv6)
		}
		items = append(items, own...)
		zones.add(zoneOf(n), own...)
		located.add(zoneOf(n), own...)
	}
	whole := parseTargets(items)
	whole.noTargetReason = "no ready Node that takes the Service's traffic has one; see also the access annotation"
	return nodeLayout{whole, located.mark(whole), zones.names(whole)}
}
