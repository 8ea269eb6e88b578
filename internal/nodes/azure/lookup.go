package azure

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v8"
	"k8s.io/utils/ptr"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
)

// lookup is one call of Instances. Its queries share their listings.
type lookup struct {
	*Cloud
	sets     shared[[]*armcompute.VirtualMachineScaleSet]
	members  shared[[]*armcompute.VirtualMachineScaleSetVM]
	vms      shared[[]*armcompute.VirtualMachine]
	listings shared[map[string]networkResource]
}

// shared fetches the value of each key once. Keys ignore case, as Azure's IDs do.
type shared[T any] struct{ calls sync.Map }

func (s *shared[T]) get(key string, fetch func() (T, error)) (T, error) {
	call, _ := s.calls.LoadOrStore(strings.ToLower(key), sync.OnceValues(fetch))
	return call.(func() (T, error))()
}

func collect[Page, T any](ctx context.Context, pager *runtime.Pager[Page], items func(Page) []T) ([]T, error) {
	var all []T
	for pager.More() {
		page, err := pager.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		all = append(all, items(page)...)
	}
	return all, nil
}

func (l *lookup) instance(ctx context.Context, q cloud.Query) (cloud.Instance, error) {
	var m *machine
	var err error
	switch id := l.resource(strings.TrimPrefix(q.ProviderID, scheme), vmType, setVMType); {
	case id == nil:
		host, _, _ := strings.Cut(q.Name, ".")
		if m, err = l.named(ctx, cmp.Or(q.ResourceGroup, l.config.ResourceGroup), host); notFound(err) {
			return cloud.Only(nil), nil
		}
	case strings.EqualFold(id.ResourceType.String(), vmType):
		m, err = l.vm(ctx, id.ResourceGroupName, id.Name)
	default:
		m, err = l.member(ctx, id.ResourceGroupName, id.Parent.Name, id.Name)
	}
	switch {
	case notFound(err):
		return cloud.Instance{State: cloud.Gone}, nil
	case err != nil:
		return cloud.Instance{}, err
	}
	instance := m.instance()
	err = l.addAddresses(ctx, &instance, m.primaryNIC(), q.Name)
	return instance, err
}

func (l *lookup) providerID(group, rest string) string {
	return fmt.Sprintf("%s/subscriptions/%s/resourceGroups/%s/providers/Microsoft.Compute/%s", scheme, l.config.SubscriptionID, strings.ToLower(group), rest)
}

func (l *lookup) vm(ctx context.Context, group, name string) (*machine, error) {
	vm, err := l.compute.NewVirtualMachinesClient().Get(ctx, group, name,
		&armcompute.VirtualMachinesClientGetOptions{Expand: new(armcompute.InstanceViewTypesInstanceView)})
	if err != nil {
		return nil, err
	}
	return fromVM(l.providerID(group, "virtualMachines/"+ptr.Deref(vm.Name, name)), vm.VirtualMachine), nil
}

func (l *lookup) membersOf(ctx context.Context, group, set string) ([]*armcompute.VirtualMachineScaleSetVM, error) {
	return l.members.get(group+"/"+set, func() ([]*armcompute.VirtualMachineScaleSetVM, error) {
		pager := l.compute.NewVirtualMachineScaleSetVMsClient().NewListPager(group, set,
			&armcompute.VirtualMachineScaleSetVMsClientListOptions{Expand: new("instanceView")})
		return collect(ctx, pager, func(p armcompute.VirtualMachineScaleSetVMsClientListResponse) []*armcompute.VirtualMachineScaleSetVM {
			return p.Value
		})
	})
}

func (l *lookup) member(ctx context.Context, group, set, number string) (*machine, error) {
	id := l.providerID(group, "virtualMachineScaleSets/"+set+"/virtualMachines/"+number)
	members, err := l.membersOf(ctx, group, set)
	if err != nil && !notFound(err) {
		return nil, err
	}
	for _, vm := range members {
		if orZero(vm.InstanceID) == number {
			return fromMember(id, *vm), nil
		}
	}
	// A listing may lag, so only a Get can show that an instance is gone.
	vm, err := l.compute.NewVirtualMachineScaleSetVMsClient().Get(ctx, group, set, number,
		&armcompute.VirtualMachineScaleSetVMsClientGetOptions{Expand: new(armcompute.InstanceViewTypesInstanceView)})
	if err != nil {
		return nil, err
	}
	return fromMember(id, vm.VirtualMachineScaleSetVM), nil
}

// named tries the group's scale sets, whose members go by computer name, and then a
// VM of that name.
func (l *lookup) named(ctx context.Context, group, name string) (*machine, error) {
	sets, err := l.sets.get(group, func() ([]*armcompute.VirtualMachineScaleSet, error) {
		return collect(ctx, l.compute.NewVirtualMachineScaleSetsClient().NewListPager(group, nil),
			func(p armcompute.VirtualMachineScaleSetsClientListResponse) []*armcompute.VirtualMachineScaleSet {
				return p.Value
			})
	})
	if err != nil {
		return nil, err
	}
	anyFlexible := false
	for _, set := range sets {
		p := orZero(set.Properties)
		flexible := orZero(p.OrchestrationMode) == armcompute.OrchestrationModeFlexible
		anyFlexible = anyFlexible || flexible
		prefix := orZero(orZero(orZero(p.VirtualMachineProfile).OSProfile).ComputerNamePrefix)
		if flexible || !strings.HasPrefix(name, strings.ToLower(prefix)) {
			continue
		}
		members, err := l.membersOf(ctx, group, orZero(set.Name))
		if err != nil {
			return nil, err
		}
		for _, vm := range members {
			if strings.EqualFold(orZero(orZero(orZero(vm.Properties).OSProfile).ComputerName), name) {
				return l.member(ctx, group, orZero(set.Name), orZero(vm.InstanceID))
			}
		}
	}
	if anyFlexible {
		if name, err = l.flexibleVMName(ctx, group, name); err != nil {
			return nil, err
		}
	}
	return l.vm(ctx, group, name)
}

// flexibleVMName returns the name of the flexible scale set's member that has a computer name,
// or else that name itself. Such members are plain VMs, with names like pool_df53ee36.
func (l *lookup) flexibleVMName(ctx context.Context, group, computerName string) (string, error) {
	vms, err := l.vms.get(group, func() ([]*armcompute.VirtualMachine, error) {
		return collect(ctx, l.compute.NewVirtualMachinesClient().NewListPager(group, nil),
			func(p armcompute.VirtualMachinesClientListResponse) []*armcompute.VirtualMachine { return p.Value })
	})
	var names []string
	for _, vm := range vms {
		p := orZero(vm.Properties)
		isMember := p.VirtualMachineScaleSet != nil && strings.EqualFold(orZero(orZero(p.OSProfile).ComputerName), computerName)
		if isMember || strings.EqualFold(orZero(vm.Name), computerName) {
			names = append(names, orZero(vm.Name))
		}
	}
	switch len(names) {
	case 0:
		return computerName, err
	case 1:
		return names[0], nil
	}
	return "", fmt.Errorf("the VMs %s all match the Node; give the kubelet --provider-id", strings.Join(names, " and "))
}
