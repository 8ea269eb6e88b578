package azure

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	azfake "github.com/Azure/azure-sdk-for-go/sdk/azcore/fake"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	compute "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v8"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v8/fake"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
	"github.com/zonesmith/zonesmith/internal/nodes/cloudtest"
	"github.com/zonesmith/zonesmith/internal/nodes/config"
)

const (
	groups = "/subscriptions/sub/resourceGroups/"
	pool   = groups + "main/providers/Microsoft.Compute/virtualMachineScaleSets/pool"
)

type object = map[string]any

// subscription answers for compute through the SDK's fake servers, and for the
// network itself. It is a transport, so nothing is dialled. The group "main" has
// the uniform scale set "pool" and the flexible one "flex".
type subscription struct {
	mu sync.Mutex
	// vms are by group and name, members by number, and network by the path of their listing.
	vms     map[string]compute.VirtualMachine
	members map[string]*compute.VirtualMachineScaleSetVM
	network map[string][]object
	// fakes are by path: each remembers how far its listing has been read.
	fakes map[string]*fake.ServerFactoryTransport
	calls int
}

func newSubscription() *subscription {
	return &subscription{
		vms: map[string]compute.VirtualMachine{}, members: map[string]*compute.VirtualMachineScaleSetVM{},
		network: map[string][]object{}, fakes: map[string]*fake.ServerFactoryTransport{},
	}
}

func (s *subscription) open(t *testing.T, transport http.RoundTripper) *Cloud {
	c, err := New(config.Azure{SubscriptionID: "sub", ResourceGroup: "Main", Endpoint: "https://127.0.0.1"}, &azfake.TokenCredential{},
		azcore.ClientOptions{Transport: doer{transport}, Retry: policy.RetryOptions{MaxRetries: -1}})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

type doer struct{ http.RoundTripper }

func (d doer) Do(r *http.Request) (*http.Response, error) { return d.RoundTrip(r) }

func (s *subscription) RoundTrip(r *http.Request) (*http.Response, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls++
	// A fake that is cancelled would go on reading after the lock is released.
	r = r.WithContext(context.WithoutCancel(r.Context()))
	if kind := path.Base(r.URL.Path); kind != "networkInterfaces" && kind != "publicIPAddresses" {
		listing, _, later := strings.Cut(r.URL.Path, "/fake_page_")
		if !later {
			s.fakes[listing] = fake.NewServerFactoryTransport(s.servers())
		}
		return s.fakes[listing].Do(r)
	}
	query := r.URL.Query()
	if strings.Contains(r.URL.Path, "ScaleSets") != (query.Get("api-version") == "2018-10-01") {
		return cloudtest.Reply{Status: http.StatusBadRequest, Body: `{"error":{"code":"NoRegisteredProviderFound"}}`}.RoundTrip(r)
	}
	offset, _ := strconv.Atoi(query.Get("$skiptoken"))
	page, next := cloudtest.Page(s.network[strings.ToLower(r.URL.Path)], offset)
	body := object{"value": page}
	if query.Set("$skiptoken", strconv.Itoa(next)); next > 0 {
		body["nextLink"] = "https://127.0.0.1" + r.URL.Path + "?" + query.Encode()
	}
	text, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	return cloudtest.Reply{Status: http.StatusOK, Body: string(text)}.RoundTrip(r)
}

func respond[T any](found bool, value T) (r azfake.Responder[T], e azfake.ErrorResponder) {
	if found {
		r.SetResponse(http.StatusOK, value, nil)
	} else {
		e.SetResponseError(http.StatusNotFound, "ResourceNotFound")
	}
	return r, e
}

func (s *subscription) servers() *fake.ServerFactory {
	var f fake.ServerFactory
	f.VirtualMachinesServer.Get = func(_ context.Context, group, name string, o *compute.VirtualMachinesClientGetOptions) (azfake.Responder[compute.VirtualMachinesClientGetResponse], azfake.ErrorResponder) {
		vm, found := s.vms[strings.ToLower(group+"/"+name)]
		if found && orZero(orZero(o).Expand) != compute.InstanceViewTypesInstanceView {
			vm.Properties = nil
		}
		return respond(found, compute.VirtualMachinesClientGetResponse{VirtualMachine: vm})
	}
	f.VirtualMachineScaleSetsServer.NewListPager = func(group string, _ *compute.VirtualMachineScaleSetsClientListOptions) (r azfake.PagerResponder[compute.VirtualMachineScaleSetsClientListResponse]) {
		var page compute.VirtualMachineScaleSetsClientListResponse
		if strings.EqualFold(group, "main") {
			page.Value = []*compute.VirtualMachineScaleSet{{Name: new("pool"), Properties: &compute.VirtualMachineScaleSetProperties{
				VirtualMachineProfile: &compute.VirtualMachineScaleSetVMProfile{OSProfile: &compute.VirtualMachineScaleSetOSProfile{ComputerNamePrefix: new("Pool")}},
			}}, {Name: new("flex"), Properties: &compute.VirtualMachineScaleSetProperties{OrchestrationMode: new(compute.OrchestrationModeFlexible)}}}
		}
		r.AddPage(http.StatusOK, page, nil)
		return r
	}
	f.VirtualMachinesServer.NewListPager = func(group string, _ *compute.VirtualMachinesClientListOptions) (r azfake.PagerResponder[compute.VirtualMachinesClientListResponse]) {
		var page compute.VirtualMachinesClientListResponse
		for key, vm := range s.vms {
			if !strings.HasPrefix(key, strings.ToLower(group)+"/") {
				continue
			}
			if len(page.Value) == cloudtest.PageSize {
				r.AddPage(http.StatusOK, page, nil)
				page.Value = nil
			}
			// A plain listing has no power states.
			vm.Properties = new(*vm.Properties)
			vm.Properties.InstanceView = nil
			page.Value = append(page.Value, &vm)
		}
		r.AddPage(http.StatusOK, page, nil)
		return r
	}
	f.VirtualMachineScaleSetVMsServer.NewListPager = func(_, set string, o *compute.VirtualMachineScaleSetVMsClientListOptions) (r azfake.PagerResponder[compute.VirtualMachineScaleSetVMsClientListResponse]) {
		if set != "pool" || orZero(orZero(o).Expand) != "instanceView" {
			r.AddResponseError(http.StatusNotFound, "ParentResourceNotFound")
			return r
		}
		for members := range slices.Chunk(slices.Collect(maps.Values(s.members)), cloudtest.PageSize) {
			var page compute.VirtualMachineScaleSetVMsClientListResponse
			page.Value = members
			r.AddPage(http.StatusOK, page, nil)
		}
		return r
	}
	f.VirtualMachineScaleSetVMsServer.Get = func(_ context.Context, _, set, number string, _ *compute.VirtualMachineScaleSetVMsClientGetOptions) (azfake.Responder[compute.VirtualMachineScaleSetVMsClientGetResponse], azfake.ErrorResponder) {
		return respond(set == "pool" && s.members[number] != nil, compute.VirtualMachineScaleSetVMsClientGetResponse{VirtualMachineScaleSetVM: orZero(s.members[number])})
	}
	f.DisksServer.Get = func(_ context.Context, _, name string, _ *compute.DisksClientGetOptions) (azfake.Responder[compute.DisksClientGetResponse], azfake.ErrorResponder) {
		zones, found := map[string][]*string{"zonal": {new("3")}, "redundant": nil, "local": nil}[name]
		sku := &compute.DiskSKU{Name: new(compute.DiskStorageAccountTypesPremiumLRS)}
		if name == "redundant" {
			sku.Name = new(compute.DiskStorageAccountTypesPremiumZRS)
		}
		return respond(found, compute.DisksClientGetResponse{Disk: compute.Disk{Location: new("westeurope"), Zones: zones, SKU: sku}})
	}
	return &f
}

// connect lists an interface and its public address under a parent.
func (s *subscription) connect(parent, nicID, publicID, name string, n int) (*compute.NetworkProfile, cloud.Instance) {
	ip, listing := fmt.Sprint("10.0.0.1", n), strings.ToLower(parent)
	s.network[listing+"/publicipaddresses"] = append(s.network[listing+"/publicipaddresses"], object{"id": publicID, "properties": object{"ipAddress": "203.0.113.1"}})
	s.network[listing+"/networkinterfaces"] = append(s.network[listing+"/networkinterfaces"], object{"id": strings.ToUpper(nicID), "properties": object{
		"ipConfigurations": []object{
			{"properties": object{"privateIPAddress": "10.1.0.1"}},
			{"properties": object{"primary": true, "privateIPAddress": ip, "publicIPAddress": object{"id": publicID}}},
		},
	}})
	profile := &compute.NetworkProfile{NetworkInterfaces: []*compute.NetworkInterfaceReference{
		{ID: new(nicID + "-second")}, {ID: &nicID, Properties: &compute.NetworkInterfaceReferenceProperties{Primary: new(true)}},
	}}
	return profile, cloud.Instance{
		State: cloud.Running, Zone: "westeurope-2", Region: "westeurope", Type: "Standard_D2s_v5",
		Addresses: cloudtest.Addresses("InternalIP", ip, "Hostname", name, "ExternalIP", "203.0.113.1"),
	}
}

func power(state string) []*compute.InstanceViewStatus {
	return []*compute.InstanceViewStatus{{Code: new("ProvisioningState/succeeded")}, {Code: new("PowerState/" + state)}}
}

// launchVM keeps the VM's network in a group of its own.
func (s *subscription) launchVM(group string, n int) cloud.Instance {
	const network = groups + "net/providers/Microsoft.Network"
	name := fmt.Sprint("vm-", n)
	profile, want := s.connect(network, network+"/networkInterfaces/"+name, network+"/publicIPAddresses/"+name, name, n)
	s.vms[group+"/"+name] = compute.VirtualMachine{Name: &name, Location: new("WestEurope"), Zones: []*string{new("2")}, Properties: &compute.VirtualMachineProperties{
		HardwareProfile: &compute.HardwareProfile{VMSize: new(compute.VirtualMachineSizeTypes(want.Type))},
		InstanceView:    &compute.VirtualMachineInstanceView{Statuses: power("running"), PlatformFaultDomain: new(int32(1))}, NetworkProfile: profile,
	}}
	want.ProviderID = "azure://" + groups + group + "/providers/Microsoft.Compute/virtualMachines/" + name
	return want
}

// launchFlexible makes the VM flex_N, whose computer name is vm-N.
func (s *subscription) launchFlexible(n int) cloud.Instance {
	want, computerName, name := s.launchVM("main", n), fmt.Sprint("vm-", n), fmt.Sprint("flex_", n)
	vm := s.vms["main/"+computerName]
	delete(s.vms, "main/"+computerName)
	vm.Name, vm.Properties.OSProfile = &name, &compute.OSProfile{ComputerName: new(strings.ToUpper(computerName))}
	vm.Properties.VirtualMachineScaleSet = &compute.SubResource{ID: new(path.Dir(pool) + "/flex")}
	s.vms["main/"+name] = vm
	want.ProviderID = strings.TrimSuffix(want.ProviderID, computerName) + name
	return want
}

func (s *subscription) launchMember(n int) cloud.Instance {
	number := strconv.Itoa(n)
	id := pool + "/virtualMachines/" + number
	profile, want := s.connect(pool, id+"/networkInterfaces/nic", id+"/networkInterfaces/nic/ipConfigurations/a/publicIPAddresses/p", "pool00000"+number, n)
	s.members[number] = &compute.VirtualMachineScaleSetVM{
		InstanceID: &number, Location: new("westeurope"), Zones: []*string{new("2")}, SKU: &compute.SKU{Name: new(want.Type)},
		Properties: &compute.VirtualMachineScaleSetVMProperties{
			OSProfile:    &compute.OSProfile{ComputerName: new("Pool00000" + number)},
			InstanceView: &compute.VirtualMachineScaleSetVMInstanceView{Statuses: power("running")}, NetworkProfile: profile,
		},
	}
	want.ProviderID = "azure://" + id
	return want
}
