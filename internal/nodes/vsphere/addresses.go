package vsphere

import (
	"net/netip"
	"slices"

	"github.com/vmware/govmomi/vim25/types"
	corev1 "k8s.io/api/core/v1"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
)

func (c *Cloud) addAddresses(i *cloud.Instance, guest *types.GuestInfo) {
	var reported []string
	for _, nic := range guest.Net {
		// The guest also reports the interfaces of Pods and tunnels, which have no device.
		if nic.DeviceConfigId >= 0 {
			reported = append(reported, nic.IpAddress...)
		}
	}
	if len(guest.Net) == 0 || !c.config.FirstAddressOnly && slices.Contains(reported, guest.IpAddress) {
		reported = slices.Insert(reported, 0, guest.IpAddress)
	}
	var ips []netip.Addr
	for _, text := range reported {
		if ip, err := netip.ParseAddr(text); err == nil && ip.IsGlobalUnicast() && !within(c.config.ExcludeCIDRs, ip) {
			ips = append(ips, ip)
		}
	}
	i.Add(corev1.NodeHostName, guest.HostName)
	if c.config.FirstAddressOnly {
		c.addFirst(i, slices.DeleteFunc(slices.Clone(ips), netip.Addr.Is6))
		c.addFirst(i, slices.DeleteFunc(ips, netip.Addr.Is4))
		return
	}
	for _, ip := range ips {
		external := within(c.config.ExternalCIDRs, ip)
		if within(c.config.InternalCIDRs, ip) || len(c.config.InternalCIDRs) == 0 && !external {
			i.Add(corev1.NodeInternalIP, ip.String())
		}
		if external {
			i.Add(corev1.NodeExternalIP, ip.String())
		}
	}
}

// addFirst adds one internal and one external address out of those of one family. If the CIDRs
// choose neither, the first address is both.
func (c *Cloud) addFirst(i *cloud.Instance, ips []netip.Addr) {
	internal, external := firstIn(c.config.InternalCIDRs, ips), firstIn(c.config.ExternalCIDRs, ips)
	if !internal.IsValid() && !external.IsValid() && len(ips) > 0 {
		internal, external = ips[0], ips[0]
	}
	// Add drops an address that is not valid.
	i.Add(corev1.NodeInternalIP, internal.String())
	i.Add(corev1.NodeExternalIP, external.String())
	for _, ip := range ips {
		if ip != internal && ip != external {
			i.SecondaryIPs = append(i.SecondaryIPs, ip.String())
		}
	}
}

// firstIn prefers earlier CIDRs, and then earlier addresses.
func firstIn(cidrs []netip.Prefix, ips []netip.Addr) netip.Addr {
	for _, cidr := range cidrs {
		if i := slices.IndexFunc(ips, cidr.Contains); i >= 0 {
			return ips[i]
		}
	}
	return netip.Addr{}
}

func within(cidrs []netip.Prefix, ip netip.Addr) bool {
	return slices.ContainsFunc(cidrs, func(p netip.Prefix) bool { return p.Contains(ip) })
}
