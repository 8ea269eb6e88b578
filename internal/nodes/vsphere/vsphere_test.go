package vsphere

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/session"
	"github.com/vmware/govmomi/simulator"
	_ "github.com/vmware/govmomi/vapi/simulator"
	"github.com/vmware/govmomi/vapi/tags"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
	"github.com/zonesmith/zonesmith/internal/nodes/cloudtest"
	"github.com/zonesmith/zonesmith/internal/nodes/config"
	"github.com/zonesmith/zonesmith/internal/testkit/loopback"
)

// vcenter is govmomi's simulator, with one cluster of one host.
type vcenter struct {
	t      *testing.T
	model  *simulator.Model
	config config.VSphere
	admin  *Cloud
	// path leads from the root folder to the host, through a datacenter, its host
	// folder and the cluster.
	path []mo.ManagedEntity
	vms  [10]*object.VirtualMachine
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func newVCenter(t *testing.T) *vcenter {
	model := simulator.VPX()
	model.Host, model.ClusterHost, model.Machine = 0, 1, 0
	check(model.Create())
	t.Cleanup(model.Remove)
	model.Service.RegisterEndpoints = true
	model.Service.Listen = &url.URL{Host: "127.0.0.1:0", User: url.UserPassword("nodes", "secret")}
	server := model.Service.NewServer()
	t.Cleanup(server.Close)

	v := &vcenter{t: t, model: model, config: config.VSphere{
		Endpoint: "http://" + server.URL.Host, Username: "nodes", PasswordFile: cloudtest.File(t, "secret\n"),
		ExternalCIDRs: []netip.Prefix{netip.MustParsePrefix("203.0.113.0/24")},
	}}
	v.admin = v.open(loopback.Transport())
	check(v.admin.login(t.Context()))
	v.path = must(mo.Ancestors(t.Context(), v.admin.soap, v.admin.soap.ServiceContent.PropertyCollector, model.Map().Any("HostSystem").Reference()))
	v.tag(4, "backup", "nightly")
	return v
}

func (v *vcenter) open(transport http.RoundTripper) *Cloud { return must(New(v.config, transport)) }

func (v *vcenter) tag(level int, category, name string) {
	v.tagObject(v.path[level].Self, category, name)
}

func (v *vcenter) tagObject(object types.ManagedObjectReference, category, name string) {
	ctx, manager := v.t.Context(), tags.NewManager(v.admin.rest)
	if _, err := manager.GetCategory(ctx, category); err != nil {
		must(manager.CreateCategory(ctx, &tags.Category{Name: category, Cardinality: "MULTIPLE"}))
	}
	id := must(manager.CreateTag(ctx, &tags.Tag{Name: name, CategoryID: must(manager.GetCategory(ctx, category)).ID}))
	check(manager.AttachTag(ctx, id, object))
}

// edit changes a VM as only a guest or an outage can.
func (v *vcenter) edit(n int, edit func(*simulator.VirtualMachine)) {
	vm := v.model.Map().Get(v.vms[n].Reference()).(*simulator.VirtualMachine)
	v.model.Map().WithLock(v.model.Service.Context, vm, func() { edit(vm) })
}

func uuid(n int) string { return fmt.Sprint("42010203-0405-0607-0809-00000000000", n) }
func name(n int) string { return fmt.Sprint("node-", n) }

func (v *vcenter) launch(n int) cloud.Instance {
	ctx, client := context.WithoutCancel(v.t.Context()), v.admin.soap
	folders := must(object.NewDatacenter(client, v.path[1].Self).Folders(ctx))
	pool := must(object.NewClusterComputeResource(client, v.path[3].Self).ResourcePool(ctx))
	made := must(must(folders.VmFolder.CreateVM(ctx, types.VirtualMachineConfigSpec{
		Name: fmt.Sprint("Worker ", n), Uuid: uuid(n), GuestId: "ubuntu64Guest", NumCPUs: 2, MemoryMB: 4096,
		Files: &types.VirtualMachineFileInfo{VmPathName: "[LocalDS_0]"},
	}, pool, nil)).WaitForResult(ctx))
	v.vms[n] = object.NewVirtualMachine(client, made.Result.(types.ManagedObjectReference))
	check(must(v.vms[n].PowerOn(ctx)).Wait(ctx))
	ip := fmt.Sprint("10.0.0.1", n)
	v.edit(n, func(vm *simulator.VirtualMachine) {
		vm.Guest.HostName, vm.Guest.IpAddress = name(n), ip
		vm.Guest.Net = []types.GuestNicInfo{
			{DeviceConfigId: -1, IpAddress: []string{"192.168.0.1"}},
			{DeviceConfigId: 4000, IpAddress: []string{"fe80::1", "203.0.113.1", ip}},
		}
	})
	return cloud.Instance{
		State: cloud.Running, ProviderID: "vsphere://" + uuid(n), Zone: "rack-1", Region: "east", Type: "vsphere-vm.cpu-2.mem-4gb.os-ubuntu",
		Addresses: cloudtest.Addresses("Hostname", name(n), "InternalIP", ip, "ExternalIP", "203.0.113.1"),
	}
}

func (v *vcenter) stop(n int) { check(must(v.vms[n].PowerOff(v.t.Context())).Wait(v.t.Context())) }

func (v *vcenter) destroy(n int) {
	v.stop(n)
	check(must(v.vms[n].Destroy(v.t.Context())).Wait(v.t.Context()))
}

func TestExam(t *testing.T) {
	v := newVCenter(t)
	v.tag(3, "k8s-zone", "rack-1")
	v.tag(1, "k8s-region", "east")
	cloudtest.Run(t, cloudtest.World{
		Transport: loopback.Transport(),
		Open:      func(rt http.RoundTripper) cloud.Cloud { return v.open(rt) },
		Name:      name, Launch: v.launch, Stop: v.stop, Destroy: v.destroy,
		Throttled: cloudtest.Reply{Status: http.StatusServiceUnavailable},
		Absent:    "vsphere://" + uuid(9),
	})
}

func TestTheNearestTagWins(t *testing.T) {
	v := newVCenter(t)
	c, q := v.open(loopback.Transport()), cloud.Query{ProviderID: v.launch(0).ProviderID}
	expect := func(zone, region string) {
		t.Helper()
		if got := cloudtest.LookUp(t, c, q)[0]; got.State != cloud.Running || got.Zone != zone || got.Region != region {
			t.Errorf("got %+v, want the zone %q and the region %q", got, zone, region)
		}
	}
	expect("", "")
	for level, object := range v.path {
		zone := fmt.Sprint(object.Self.Type, level)
		v.tag(level, "k8s-zone", zone)
		expect(zone, "")
	}
	v.tag(0, "k8s-region", "far")
	expect("HostSystem4", "far")

	v.tag(4, "k8s-zone", "rival")
	if got := cloudtest.LookUp(t, c, q)[0]; got.State != cloud.Unknown || !strings.Contains(got.Why.Error(), "HostSystem4 and rival") {
		t.Errorf("with two zones on one host, got %+v", got)
	}
	v.config.ZoneCategory = "k8s-zoen"
	if _, err := v.open(loopback.Transport()).Instances(t.Context(), []cloud.Query{q}); err == nil || !strings.Contains(err.Error(), `"k8s-zoen"`) {
		t.Errorf("with a misspelt category, got %v", err)
	}
}

func TestOtherSignsOfAVM(t *testing.T) {
	v := newVCenter(t)
	c, want := v.open(loopback.Transport()), v.launch(0)
	want.Zone, want.Region = "", ""
	v.launch(1)
	const asTheGuestReadsIt = "03020142-0504-0706-0809-000000000000"
	cloudtest.Expect(t, c, []cloud.Query{
		{ProviderID: "vsphere://" + asTheGuestReadsIt}, {Name: name(1), SystemUUID: asTheGuestReadsIt}, {Name: "10.0.0.10"},
	}, want, want, want)

	check(session.NewManager(c.soap).Logout(t.Context()))
	check(c.rest.Logout(t.Context()))
	cloudtest.Expect(t, c, []cloud.Query{{Name: name(0)}}, want)
}

func TestAnInaccessibleVMIsNotGoneAndHidesNoOther(t *testing.T) {
	v := newVCenter(t)
	c := v.open(loopback.Transport())
	queries := []cloud.Query{{ProviderID: v.launch(0).ProviderID}, {ProviderID: v.launch(1).ProviderID}}
	cloudtest.LookUp(t, c, queries...)
	v.edit(0, func(vm *simulator.VirtualMachine) {
		vm.Config.Uuid, vm.Runtime.ConnectionState = "", types.VirtualMachineConnectionStateInaccessible
	})
	v.destroy(1)
	if got := cloudtest.LookUp(t, c, queries...); got[0].State != cloud.Unknown || got[1].State != cloud.Gone {
		t.Errorf("got %+v, want unknown and gone", got)
	}
	if got := cloudtest.LookUp(t, v.open(loopback.Transport()), queries...); got[0].State != cloud.Unknown || got[1].State != cloud.Unknown {
		t.Errorf("after a restart, got %+v, want both unknown", got)
	}
}

func TestTagsOnThePoolAndTheFoldersServeWhereTheHostHasNone(t *testing.T) {
	v := newVCenter(t)
	c, q := v.open(loopback.Transport()), cloud.Query{ProviderID: v.launch(0).ProviderID}
	vm := v.model.Map().Get(v.vms[0].Reference()).(*simulator.VirtualMachine)
	for _, object := range []types.ManagedObjectReference{*vm.Parent, vm.Self, *vm.ResourcePool, v.path[4].Self} {
		v.tagObject(object, "k8s-zone", object.Type)
		if got := cloudtest.LookUp(t, c, q)[0]; got.Zone != object.Type {
			t.Errorf("got %+v, want the zone of the %s", got, object.Type)
		}
	}
}

func TestAReplicaIsToldApartWithoutAListing(t *testing.T) {
	v := newVCenter(t)
	c := v.open(cloudtest.Transport(func(r *http.Request) (*http.Response, error) {
		if r.Body != nil {
			body := must(io.ReadAll(r.Body))
			if bytes.Contains(body, []byte("CreateContainerView")) {
				t.Error("all VMs were listed")
			}
			r.Body = io.NopCloser(bytes.NewReader(body))
		}
		return loopback.Transport().RoundTrip(r)
	}))
	want := v.launch(0)
	want.Zone, want.Region = "", ""
	v.launch(1)
	v.edit(1, func(vm *simulator.VirtualMachine) { vm.Config.Uuid = uuid(0) })
	q := cloud.Query{ProviderID: want.ProviderID}
	if got := cloudtest.LookUp(t, c, q)[0]; got.State != cloud.Unknown || !strings.Contains(got.Why.Error(), "2 VMs have the BIOS UUID") {
		t.Errorf("with both running, got %+v", got)
	}
	v.stop(1)
	cloudtest.Expect(t, c, []cloud.Query{q}, want)
}

func TestAddressSettings(t *testing.T) {
	const virtualIP = "10.0.0.100"
	guest := &types.GuestInfo{IpAddress: virtualIP, Net: []types.GuestNicInfo{
		{DeviceConfigId: 4000, IpAddress: []string{"fe80::1", "10.0.0.5", virtualIP}}, {DeviceConfigId: 4001, IpAddress: []string{"192.0.2.5"}},
	}}
	cidr := func(text string) []netip.Prefix { return []netip.Prefix{netip.MustParsePrefix(text)} }
	for _, c := range []struct {
		config          config.VSphere
		want, secondary string
	}{
		{config.VSphere{ExcludeCIDRs: cidr(virtualIP + "/32")}, "InternalIP 10.0.0.5 InternalIP 192.0.2.5", ""},
		{config.VSphere{FirstAddressOnly: true}, "InternalIP 10.0.0.5 ExternalIP 10.0.0.5", virtualIP + " 192.0.2.5"},
		{config.VSphere{FirstAddressOnly: true, InternalCIDRs: cidr("192.0.2.0/24")}, "InternalIP 192.0.2.5", "10.0.0.5 " + virtualIP},
	} {
		var got cloud.Instance
		(&Cloud{config: c.config}).addAddresses(&got, guest)
		if !slices.Equal(got.Addresses, cloudtest.Addresses(strings.Fields(c.want)...)) || strings.Join(got.SecondaryIPs, " ") != c.secondary {
			t.Errorf("got %+v, want %s, and %q as secondary", got, c.want, c.secondary)
		}
	}
}

func TestOSNames(t *testing.T) {
	for guestID, want := range map[string]string{
		"vmwarePhoton64Guest": "vmwarePhoton photon", "otherLinux64Guest": "otherLinux linux", "rhel9_64Guest": "rhel9 rhel9",
		"centos64Guest": "centos centos64", "debian12_64Guest": "debian12 unknown",
	} {
		if got := new(Cloud).osName(guestID) + " " + (&Cloud{config: config.VSphere{ShortOSNames: true}}).osName(guestID); got != want {
			t.Errorf("%s: got %s, want %s", guestID, got, want)
		}
	}
}
