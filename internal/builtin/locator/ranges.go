package locator

import (
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/nameserver/near"
)

// Nodes has the ranges of each Node that has any, by its name.
type Nodes map[string][]near.Range

// Set takes in a Node, and reports whether its ranges have changed.
func (nodes Nodes) Set(n *corev1.Node) (changed bool) {
	ranges := rangesOf(n)
	changed = !slices.Equal(ranges, nodes[n.Name])
	if len(ranges) == 0 {
		delete(nodes, n.Name)
	} else if changed {
		nodes[n.Name] = ranges
	}
	return changed
}

// rangesOf returns a Node's addresses and pod ranges, if it is in an availability zone.
// Whether it is ready does not matter: its Pods may still ask.
func rangesOf(n *corev1.Node) (ranges []near.Range) {
	availabilityZone := source.AvailabilityZone(n.Labels)
	if availabilityZone == "" {
		return nil
	}
	for _, a := range n.Status.Addresses {
		if addr, err := netip.ParseAddr(a.Address); err == nil && (a.Type == corev1.NodeInternalIP || a.Type == corev1.NodeExternalIP) {
			addr = addr.Unmap()
			ranges = append(ranges, near.Range{Prefix: netip.PrefixFrom(addr, addr.BitLen()), AvailabilityZone: availabilityZone})
		}
	}
	for _, text := range n.Spec.PodCIDRs {
		if prefix, err := netip.ParsePrefix(text); err == nil {
			ranges = append(ranges, near.Range{Prefix: prefix.Masked(), AvailabilityZone: availabilityZone})
		}
	}
	return ranges
}

// Ranges returns the Nodes' ranges in no order. One that Nodes in different availability
// zones have, such as a NAT gateway's address, tells nothing and is left out.
func (nodes Nodes) Ranges() []near.Range {
	const disputed = ""
	zones := make(map[netip.Prefix]string, 2*len(nodes))
	for _, ranges := range nodes {
		for _, r := range ranges {
			if other, seen := zones[r.Prefix]; seen && other != r.AvailabilityZone {
				r.AvailabilityZone = disputed
			}
			zones[r.Prefix] = r.AvailabilityZone
		}
	}
	ranges := make([]near.Range, 0, len(zones))
	for prefix, availabilityZone := range zones {
		if availabilityZone != disputed {
			ranges = append(ranges, near.Range{Prefix: prefix, AvailabilityZone: availabilityZone})
		}
	}
	return ranges
}
