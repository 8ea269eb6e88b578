package vsphere

import (
	"context"
	"errors"
	"strings"

	"github.com/vmware/govmomi/view"
	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
)

// index finds VMs by what a Node knows of them. Its keys are in lower case.
type index struct {
	byUUID, byGuest, byName map[string][]types.ManagedObjectReference
	// unreadable VMs show no UUID, as while their datastore is away.
	unreadable map[types.ManagedObjectReference]bool
}

// indexFor asks for a few VMs by UUID. It reads the identity of every VM for other batches, and
// if a UUID is not found: only the whole list shows whether that VM is gone or inaccessible.
func (c *Cloud) indexFor(ctx context.Context, queries []cloud.Query) (*index, error) {
	if !cloud.FewQueries(queries) {
		return c.index(ctx)
	}
	x := &index{byUUID: map[string][]types.ManagedObjectReference{}}
	for _, q := range queries {
		for _, uuid := range []string{uuidOf(q.ProviderID), swapped(uuidOf(q.ProviderID))} {
			found, err := methods.FindAllByUuid(ctx, c.soap, &types.FindAllByUuid{This: *c.soap.ServiceContent.SearchIndex, Uuid: uuid, VmSearch: true})
			if err != nil {
				return nil, err
			}
			if x.byUUID[uuid] = found.Returnval; len(found.Returnval) > 0 {
				break
			}
		}
		if len(x.find(q)) == 0 {
			return c.index(ctx)
		}
	}
	return x, nil
}

func (c *Cloud) index(ctx context.Context) (*index, error) {
	kinds := []string{"VirtualMachine"}
	container, err := view.NewManager(c.soap).CreateContainerView(ctx, c.soap.ServiceContent.RootFolder, kinds, true)
	if err != nil {
		return nil, err
	}
	// A view that is left behind ends with the session.
	defer func() { _ = container.Destroy(ctx) }()
	var vms []mo.VirtualMachine
	if err := container.Retrieve(ctx, kinds, []string{"name", "config.uuid", "guest.hostName", "guest.ipAddress"}, &vms); err != nil {
		return nil, err
	}

	type refs = map[string][]types.ManagedObjectReference
	x := &index{byUUID: refs{}, byGuest: refs{}, byName: refs{}, unreadable: map[types.ManagedObjectReference]bool{}}
	for _, vm := range vms {
		add := func(to refs, key string) {
			if key = strings.ToLower(key); key != "" {
				to[key] = append(to[key], vm.Self)
			}
		}
		if vm.Config == nil || vm.Config.Uuid == "" {
			x.unreadable[vm.Self] = true
			continue
		}
		add(x.byUUID, vm.Config.Uuid)
		add(x.byName, vm.Name)
		if vm.Guest != nil {
			add(x.byGuest, vm.Guest.HostName)
			add(x.byGuest, vm.Guest.IpAddress)
		}
	}
	return x, nil
}

// find returns the VMs that match by UUID, or else by the guest's host name or address, or
// else by the VM's name.
func (x *index) find(q cloud.Query) []types.ManagedObjectReference {
	uuid := strings.ToLower(q.SystemUUID)
	weaker := [][]types.ManagedObjectReference{x.byGuest[q.Name], x.byName[q.Name]}
	if q.ProviderID != "" {
		uuid, weaker = uuidOf(q.ProviderID), nil
	}
	for _, vms := range append([][]types.ManagedObjectReference{x.byUUID[uuid], x.byUUID[swapped(uuid)]}, weaker...) {
		if len(vms) > 0 {
			return vms
		}
	}
	return nil
}

// missing returns the state for a UUID that no VM has. last is the VM that had it before, if
// any.
func (x *index) missing(last types.ManagedObjectReference) cloud.Instance {
	if x.unreadable[last] || last.Value == "" && len(x.unreadable) > 0 {
		return cloud.Instance{Why: errors.New("no VM has the Node's UUID, but it may be one that is inaccessible")}
	}
	return cloud.Instance{State: cloud.Gone}
}

func uuidOf(providerID string) string { return strings.ToLower(strings.TrimPrefix(providerID, scheme)) }

// swapped is a UUID as some guests read it: the first three groups in the other byte order.
func swapped(u string) string {
	if len(u) != 36 {
		return u
	}
	return u[6:8] + u[4:6] + u[2:4] + u[0:2] + "-" + u[11:13] + u[9:11] + "-" + u[16:18] + u[14:16] + u[18:]
}
