package nodes

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
	"github.com/zonesmith/zonesmith/internal/nodes/config"
)

// addressesOf returns the cloud's addresses for a Node, as far as the IP families
// and the kubelet's --node-ip allow, and always with a Hostname.
func addressesOf(node *corev1.Node, instance cloud.Instance, in config.Cloud) ([]corev1.NodeAddress, error) {
	addresses := slices.Clone(instance.Addresses)
	initialized := !hasTaint(node, taintUninitialized)
	if initialized {
		keepPrimaryFirst(addresses, node.Status.Addresses)
	}
	if len(in.IPFamilies) > 0 {
		all := addresses
		addresses = nil
		for _, family := range append(slices.Clone(in.IPFamilies), corev1.IPFamilyUnknown) {
			addresses = append(addresses, slices.DeleteFunc(slices.Clone(all), func(a corev1.NodeAddress) bool { return familyOf(a) != family })...)
		}
	}
	if initialized && in.KeepAddresses && stillRight(node.Status.Addresses, addresses, instance) {
		return node.Status.Addresses, nil
	}
	if !slices.ContainsFunc(addresses, func(a corev1.NodeAddress) bool { return familyOf(a) != corev1.IPFamilyUnknown }) {
		return nil, errors.New("the cloud reports no IP address for the instance, or none in ipFamilies")
	}
	addresses, err := preferNodeIPs(addresses, node.Annotations[annotationNodeIP])
	if err != nil {
		return nil, err
	}

	isHostname := func(a corev1.NodeAddress) bool { return a.Type == corev1.NodeHostName }
	if !slices.ContainsFunc(addresses, isHostname) {
		hostname := corev1.NodeAddress{Type: corev1.NodeHostName, Address: node.Name}
		if i := slices.IndexFunc(node.Status.Addresses, isHostname); i >= 0 {
			hostname = node.Status.Addresses[i]
		}
		addresses = append(addresses, hostname)
	}
	return addresses, nil
}

// keepPrimaryFirst moves a Node's first InternalIP ahead of the instance's other ones. The API
// server and host-network Pods use that address, so the cloud's order must not displace it.
func keepPrimaryFirst(addresses, current []corev1.NodeAddress) {
	isInternal := func(a corev1.NodeAddress) bool { return a.Type == corev1.NodeInternalIP }
	primary := slices.IndexFunc(current, isInternal)
	if primary < 0 {
		return
	}
	if first, at := slices.IndexFunc(addresses, isInternal), slices.Index(addresses, current[primary]); at > first {
		copy(addresses[first+1:at+1], addresses[first:at])
		addresses[first] = current[primary]
	}
}

// stillRight reports whether the instance has each of a Node's current IP addresses, and the
// Node has an InternalIP and an ExternalIP wherever it would be given one.
func stillRight(current, wanted []corev1.NodeAddress, instance cloud.Instance) bool {
	for _, a := range current {
		listed := slices.ContainsFunc(instance.Addresses, func(b corev1.NodeAddress) bool { return b.Address == a.Address })
		if familyOf(a) != corev1.IPFamilyUnknown && !listed && !slices.Contains(instance.SecondaryIPs, a.Address) {
			return false
		}
	}
	for _, a := range wanted {
		if familyOf(a) != corev1.IPFamilyUnknown && !slices.ContainsFunc(current, func(b corev1.NodeAddress) bool { return b.Type == a.Type }) {
			return false
		}
	}
	return true
}

// familyOf is unknown for a name.
func familyOf(a corev1.NodeAddress) corev1.IPFamily {
	switch {
	case a.Type != corev1.NodeInternalIP && a.Type != corev1.NodeExternalIP:
		return corev1.IPFamilyUnknown
	case strings.Contains(a.Address, ":"):
		return corev1.IPv6Protocol
	}
	return corev1.IPv4Protocol
}

// preferNodeIPs puts the given IPs first, and drops the others of their types.
func preferNodeIPs(addresses []corev1.NodeAddress, nodeIPs string) ([]corev1.NodeAddress, error) {
	var chosen []corev1.NodeAddress
	for _, text := range strings.Fields(strings.ReplaceAll(nodeIPs, ",", " ")) {
		ip, err := netip.ParseAddr(text)
		if ip.IsUnspecified() {
			continue
		}
		listed := false
		for _, a := range addresses {
			if err == nil && a.Address == ip.Unmap().String() && familyOf(a) != corev1.IPFamilyUnknown {
				listed = true
				if !slices.Contains(chosen, a) {
					chosen = append(chosen, a)
				}
			}
		}
		if !listed {
			return nil, fmt.Errorf("the cloud does not list the address %q; correct the kubelet's --node-ip", text)
		}
	}
	others := slices.DeleteFunc(addresses, func(a corev1.NodeAddress) bool {
		return slices.ContainsFunc(chosen, func(c corev1.NodeAddress) bool { return c.Type == a.Type })
	})
	return append(chosen, others...), nil
}
