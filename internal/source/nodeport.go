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
	if svc.Spec.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal {
		l.targets = d.nodeTargets(d.localNodes(svc), side)
	} else {
		l.targets = d.allNodeTargets(side)
	}
	l.lack = "no ready Node that takes the Service's traffic has one; see also the access annotation"
	return l
}

func (d *draft) allNodeTargets(side access) targets {
	d.reads(allNodes)
	t, known := d.inventory.nodeTargets[side]
	if !known {
		var nodes []*corev1.Node
		for _, it := range d.inventory.shelves[KindNode].items {
			if n := it.Object.(*corev1.Node); takesTraffic(n) {
				nodes = append(nodes, n)
			}
		}
		t = d.nodeTargets(nodes, side)
		d.inventory.nodeTargets[side] = t
	}
	return t
}

// localNodes returns the Nodes of a Service's best endpoints: the ready ones, else
// those that still serve while they end, else any.
func (d *draft) localNodes(svc *corev1.Service) []*corev1.Node {
	var tiers [3][]*corev1.Node
	for _, slice := range d.slicesOf(svc.Name) {
		for _, e := range slice.Endpoints {
			if n := read[*corev1.Node](d, KindNode, "", ptr.Deref(e.NodeName, "")); n != nil && takesTraffic(n) {
				tiers[tier(e)] = append(tiers[tier(e)], n)
			}
		}
	}
	return firstOf(tiers[:]...)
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

func takesTraffic(n *corev1.Node) bool { return nodeReady(n) && !n.Spec.Unschedulable }

func (d *draft) nodeTargets(nodes []*corev1.Node, side access) targets {
	hasExternal := func(n *corev1.Node) bool { return len(addresses(n, corev1.NodeExternalIP)) > 0 }
	if side == "" && !slices.ContainsFunc(nodes, hasExternal) {
		side = private
	}
	var items []string
	for _, n := range nodes {
		if side == private {
			items = append(items, addresses(n, corev1.NodeInternalIP)...)
		} else {
			items = append(items, publicAddresses(n, d.options.ExposeInternalIPv6)...)
		}
	}
	return parseTargets(items)
}
