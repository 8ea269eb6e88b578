package azure

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v8"
	"k8s.io/utils/ptr"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
)

// machine is what a VM and a scale set's member have in common.
type machine struct {
	providerID, region, size string
	zones                    []*string
	faultDomain              *int32
	statuses                 []*armcompute.InstanceViewStatus
	nics                     []*armcompute.NetworkInterfaceReference
}

// orZero reads the SDK's fields, all of which are optional.
func orZero[T any](p *T) (zero T) { return ptr.Deref(p, zero) }

func fromVM(providerID string, vm armcompute.VirtualMachine) *machine {
	p := orZero(vm.Properties)
	return &machine{
		providerID: providerID, region: regionOf(vm.Location), zones: vm.Zones,
		size:        string(orZero(orZero(p.HardwareProfile).VMSize)),
		faultDomain: orZero(p.InstanceView).PlatformFaultDomain,
		statuses:    orZero(p.InstanceView).Statuses,
		nics:        orZero(p.NetworkProfile).NetworkInterfaces,
	}
}

func fromMember(providerID string, vm armcompute.VirtualMachineScaleSetVM) *machine {
	p := orZero(vm.Properties)
	return &machine{
		providerID: providerID, region: regionOf(vm.Location), zones: vm.Zones,
		size:        cmp.Or(string(orZero(orZero(p.HardwareProfile).VMSize)), orZero(orZero(vm.SKU).Name)),
		faultDomain: orZero(p.InstanceView).PlatformFaultDomain,
		statuses:    orZero(p.InstanceView).Statuses,
		nics:        orZero(p.NetworkProfile).NetworkInterfaces,
	}
}

func (m *machine) instance() cloud.Instance {
	i := cloud.Instance{State: cloud.Running, ProviderID: m.providerID, Region: m.region, Type: m.size}
	switch {
	case len(m.zones) > 0:
		i.Zone = m.region + "-" + orZero(m.zones[0])
	case m.faultDomain != nil:
		i.Zone = strconv.Itoa(int(*m.faultDomain))
	}
	has := func(codes ...string) bool {
		return slices.ContainsFunc(m.statuses, func(s *armcompute.InstanceViewStatus) bool { return slices.Contains(codes, orZero(s.Code)) })
	}
	// A VM is also stopped for a moment while it is made, resized or reimaged.
	if has("PowerState/stopped", "PowerState/deallocated", "PowerState/deallocating") && has("ProvisioningState/succeeded") {
		i.State = cloud.Stopped
	}
	return i
}

// primaryNIC returns an ID, or nothing for a VM that has no interface yet.
func (m *machine) primaryNIC() string {
	for _, nic := range m.nics {
		if len(m.nics) == 1 || orZero(orZero(nic.Properties).Primary) {
			return orZero(nic.ID)
		}
	}
	return ""
}
