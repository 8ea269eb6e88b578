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

// nodePortLayout leads to the Nodes that take a Service's traffic.
func (d *draft) nodePortLayout(svc *corev1.Service) layout {
	servers := map[string][]server{}
	for _, p := range svc.Spec.Ports {
		if p.NodePort != 0 {
			// ExternalDNS names these after the Service, and not the port.
			labels := srvLabels(svc.Name, p.Protocol)
			servers[labels] = append(servers[labels], server{port: p.NodePort})
		}
	}
	l := layout{ports: sortedPorts(servers)}
	side := access(d.choice(v1alpha1.AnnotationAccess, string(public), string(private)))
	var nodes nodeLayout
	if svc.Spec.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal {
		nodes = d.nodeTargets(d.localNodes(svc), side)
	} else {
		nodes = d.allNodeTargets(side)
	}
	if l.targets = nodes.targets; d.mayBeNear() {
		l.targets = nodes.placed
	}
	if d.byZone() {
		l.endpoints = nodes.zones
	}
	return l
}

// nodeLayout is the addresses of some Nodes, together and by availability zone.
type nodeLayout struct {
	targets
	// placed is the same targets with their availability zones.
	placed targets
	zones  []endpoint
}

func (d *draft) allNodeTargets(side access) nodeLayout {
	d.reads(allNodes)
	t, known := d.inventory.nodeTargets[side]
	if !known {
		var nodes []*corev1.Node
		for _, it := range d.inventory.shelves[KindNode].items {
			nodes = append(nodes, it.object.(*corev1.Node))
		}
		t = d.nodeTargets(nodes, side)
		d.inventory.nodeTargets[side] = t
	}
	return t
}

// localNodes returns the Nodes of a Service's best endpoints: the ready ones, else
// those that still serve while they end, else any. Nodes that take no traffic come last.
func (d *draft) localNodes(svc *corev1.Service) []*corev1.Node {
	var tiers [3][]*corev1.Node
	var unfit []*corev1.Node
	for _, slice := range d.slicesOf(svc.Name) {
		for _, e := range slice.Endpoints {
			if n := d.nodeOf(e); n != nil && takesTraffic(n) {
				tiers[tier(e)] = append(tiers[tier(e)], n)
			} else if n != nil {
				unfit = append(unfit, n)
			}
		}
	}
	return append(firstOf(tiers[:]...), unfit...)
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

func takesTraffic(n *corev1.Node) bool { return nodeReady(n) && !n.Spec.Unschedulable && !withdrawn(n) }

// nodeTargets leads to those of the Nodes that take traffic.
func (d *draft) nodeTargets(nodes []*corev1.Node, side access) nodeLayout {
	isPublic := func(n *corev1.Node) bool { return takesTraffic(n) && len(addresses(n, corev1.NodeExternalIP)) > 0 }
	if side == "" && !slices.ContainsFunc(nodes, isPublic) {
		side = private
	}
	var items []string
	zones, where := zoned{}, places{}
	for _, n := range nodes {
		var own []string
		switch {
		case !takesTraffic(n):
		case side == private:
			own = addresses(n, corev1.NodeInternalIP)
		default:
			own = publicAddresses(n, d.options.ExposeInternalIPv6)
		}
		items = append(items, own...)
		zones.add(zoneOf(n), own...)
		where.add(zoneOf(n), own...)
	}
	whole := parseTargets(items)
	whole.lack = "no ready Node that takes the Service's traffic has one; see also the access annotation, and the label " + corev1.LabelNodeExcludeBalancers
	return nodeLayout{whole, where.mark(whole), zones.names(whole)}
}
