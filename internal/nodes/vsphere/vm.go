package vsphere

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/vmware/govmomi/property"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
	corev1 "k8s.io/api/core/v1"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
)

var vmProperties = []string{
	"name", "config.uuid", "config.guestId", "config.hardware.numCPU", "config.hardware.memoryMB",
	"runtime.powerState", "runtime.connectionState", "runtime.host", "guest.hostName", "guest.ipAddress", "guest.net",
}

// describe returns an instance for each VM.
func (c *Cloud) describe(ctx context.Context, refs []types.ManagedObjectReference) (map[types.ManagedObjectReference]cloud.Instance, error) {
	instances := map[types.ManagedObjectReference]cloud.Instance{}
	if len(refs) == 0 {
		return instances, nil
	}
	for _, ref := range refs {
		instances[ref] = cloud.Instance{Why: errors.New("vCenter lists the VM, but does not describe it")}
	}
	var vms []mo.VirtualMachine
	if err := property.DefaultCollector(c.soap).Retrieve(ctx, slices.Collect(maps.Keys(instances)), vmProperties, &vms); err != nil {
		return nil, fmt.Errorf("read VMs: %w", err)
	}
	var hosts []types.ManagedObjectReference
	for _, vm := range vms {
		if vm.Runtime.Host != nil {
			hosts = append(hosts, *vm.Runtime.Host)
		}
	}
	places, err := c.place(ctx, hosts)
	if err != nil {
		return nil, fmt.Errorf("read zone and region tags: %w", err)
	}
	for _, vm := range vms {
		// For a disconnected VM, vCenter has only the last power state that it saw.
		if state := vm.Runtime.ConnectionState; state != types.VirtualMachineConnectionStateConnected || vm.Config == nil || vm.Runtime.Host == nil {
			instances[vm.Self] = cloud.Instance{Why: fmt.Errorf("vCenter cannot read the VM %q, whose connection state is %s", vm.Name, state)}
			continue
		}
		instances[vm.Self] = c.instance(vm, places[*vm.Runtime.Host])
	}
	return instances, nil
}

func (c *Cloud) instance(vm mo.VirtualMachine, at place) cloud.Instance {
	if at.fault != nil {
		return cloud.Instance{Why: at.fault}
	}
	os := strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(vm.Config.GuestId, "Guest"), "64"), "_")
	i := cloud.Instance{
		State:      cloud.Running,
		ProviderID: scheme + strings.ToLower(vm.Config.Uuid),
		Zone:       at.zone,
		Region:     at.region,
		Type:       fmt.Sprintf("vsphere-vm.cpu-%d.mem-%dgb.os-%s", vm.Config.Hardware.NumCPU, vm.Config.Hardware.MemoryMB/1024, os),
	}
	if vm.Runtime.PowerState != types.VirtualMachinePowerStatePoweredOn {
		i.State = cloud.Stopped
	}
	if vm.Guest == nil {
		return i
	}
	var ips []string
	for _, nic := range vm.Guest.Net {
		// The guest also reports the interfaces of Pods and tunnels, which have no device.
		if nic.DeviceConfigId >= 0 {
			ips = append(ips, nic.IpAddress...)
		}
	}
	if len(vm.Guest.Net) == 0 || slices.Contains(ips, vm.Guest.IpAddress) {
		ips = slices.Insert(ips, 0, vm.Guest.IpAddress)
	}
	i.Add(corev1.NodeHostName, vm.Guest.HostName)
	for _, text := range ips {
		ip, _ := netip.ParseAddr(text) // Add drops what is no address.
		has := func(p netip.Prefix) bool { return p.Contains(ip) }
		external := slices.ContainsFunc(c.config.ExternalCIDRs, has)
		if slices.ContainsFunc(c.config.InternalCIDRs, has) || len(c.config.InternalCIDRs) == 0 && !external {
			i.Add(corev1.NodeInternalIP, text)
		}
		if external {
			i.Add(corev1.NodeExternalIP, text)
		}
	}
	return i
}
