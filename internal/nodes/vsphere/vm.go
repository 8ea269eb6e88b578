package vsphere

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/vmware/govmomi/property"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
)

var vmProperties = []string{
	"name", "parent", "resourcePool", "config.uuid", "config.guestId", "config.hardware.numCPU", "config.hardware.memoryMB",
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
	topologies, err := c.readTopologies(ctx, vms)
	if err != nil {
		return nil, fmt.Errorf("read zone and region tags: %w", err)
	}
	for _, vm := range vms {
		// For a disconnected VM, vCenter has only the last power state that it saw.
		if state := vm.Runtime.ConnectionState; state != types.VirtualMachineConnectionStateConnected || vm.Config == nil || vm.Runtime.Host == nil {
			instances[vm.Self] = cloud.Instance{Why: fmt.Errorf("vCenter cannot read the VM %q, whose connection state is %s", vm.Name, state)}
			continue
		}
		instances[vm.Self] = c.instance(vm, topologies[vm.Self])
	}
	return instances, nil
}

func (c *Cloud) instance(vm mo.VirtualMachine, at topology) cloud.Instance {
	if at.fault != nil {
		return cloud.Instance{Why: at.fault}
	}
	i := cloud.Instance{
		State:      cloud.Running,
		ProviderID: scheme + strings.ToLower(vm.Config.Uuid),
		Zone:       at.zone,
		Region:     at.region,
		Type:       fmt.Sprintf("vsphere-vm.cpu-%d.mem-%dgb.os-%s", vm.Config.Hardware.NumCPU, vm.Config.Hardware.MemoryMB/1024, c.osName(vm.Config.GuestId)),
	}
	if vm.Runtime.PowerState != types.VirtualMachinePowerStatePoweredOn {
		i.State = cloud.Stopped
	}
	if vm.Guest != nil {
		c.addAddresses(&i, vm.Guest)
	}
	return i
}

// knownOS matches the systems that keep their name in the instance types of vSphere's cloud
// controller manager, as far as they can run a kubelet.
var knownOS = regexp.MustCompile(`^(asianux[3457]|centos[67]?|coreos|debian([4-9]|10)|fedora|opensuse|oracleLinux[67]?|other|rhel([2-9]|10)|sles(1[0-2])?|suse|ubuntu)$`)

// osName returns the part of an instance type that names a guest's system.
func (c *Cloud) osName(guestID string) string {
	sized := strings.TrimSuffix(guestID, "Guest")
	name := strings.TrimSuffix(strings.TrimSuffix(sized, "64"), "_")
	switch {
	case !c.config.ShortOSNames:
		return name
	case sized == "centos64", sized == "sles64":
		return sized
	case knownOS.MatchString(name):
		return name
	}
	switch name {
	case "vmwarePhoton":
		return "photon"
	case "genericLinux", "otherLinux", "other24xLinux", "other26xLinux", "other3xLinux":
		return "linux"
	case "otherGuest":
		return "other"
	case "redhat":
		return "rhel"
	case "windows9":
		return "win10"
	case "windows9Server":
		return "win10server"
	}
	return "unknown"
}
