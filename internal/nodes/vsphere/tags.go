package vsphere

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vapi/tags"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
)

// topology is a VM's zone and region, or why its tags do not give them.
type topology struct {
	zone, region string
	fault        error
}

// tagNames are those of one category, by ID.
type tagNames map[string]string

// readTopologies gives each VM the nearest zone tag and the nearest region tag on the way up to the
// root folder: from its host, else from its resource pool, else from the VM through its
// folders. Either may be missing.
func (c *Cloud) readTopologies(ctx context.Context, vms []mo.VirtualMachine) (map[types.ManagedObjectReference]topology, error) {
	manager := tags.NewManager(c.rest)
	categories, err := categoriesOf(ctx, manager)
	if err != nil {
		return nil, err
	}
	zones, err := namesIn(ctx, manager, categories, c.config.ZoneCategory, "k8s-zone")
	if err != nil {
		return nil, err
	}
	regions, err := namesIn(ctx, manager, categories, c.config.RegionCategory, "k8s-region")
	if err != nil {
		return nil, err
	}

	topologies := map[types.ManagedObjectReference]topology{}
	tree := &taggedTree{Cloud: c, paths: map[types.ManagedObjectReference][]mo.ManagedEntity{}, attached: map[types.ManagedObjectReference][]string{}}
	for _, pathOf := range []func(context.Context, mo.VirtualMachine) ([]mo.ManagedEntity, error){tree.hostPath, tree.poolPath, tree.folderPath} {
		paths := map[types.ManagedObjectReference][]mo.ManagedEntity{}
		for _, vm := range vms {
			at := topologies[vm.Self]
			if incomplete := at.zone == "" && len(zones) > 0 || at.region == "" && len(regions) > 0; incomplete && at.fault == nil {
				if paths[vm.Self], err = pathOf(ctx, vm); err != nil {
					return nil, err
				}
			}
		}
		if err := tree.readTags(ctx, manager, paths); err != nil {
			return nil, err
		}
		for vm, path := range paths {
			at := topologies[vm]
			if at.zone == "" {
				at.zone, at.fault = zones.nearest(path, tree.attached)
			}
			if at.region == "" && at.fault == nil {
				at.region, at.fault = regions.nearest(path, tree.attached)
			}
			topologies[vm] = at
		}
	}
	return topologies, nil
}

// taggedTree is the part of the inventory that one look-up has read, so that no object's
// ancestors or tags are asked for twice.
type taggedTree struct {
	*Cloud
	// paths lead from the root folder to an object, and attached has each object's tag IDs.
	paths    map[types.ManagedObjectReference][]mo.ManagedEntity
	attached map[types.ManagedObjectReference][]string
}

func (t *taggedTree) hostPath(ctx context.Context, vm mo.VirtualMachine) ([]mo.ManagedEntity, error) {
	return t.pathTo(ctx, vm.Runtime.Host)
}

func (t *taggedTree) poolPath(ctx context.Context, vm mo.VirtualMachine) ([]mo.ManagedEntity, error) {
	return t.pathTo(ctx, vm.ResourcePool)
}

// folderPath ends with the VM itself.
func (t *taggedTree) folderPath(ctx context.Context, vm mo.VirtualMachine) ([]mo.ManagedEntity, error) {
	path, err := t.pathTo(ctx, vm.Parent)
	return append(slices.Clone(path), vm.ManagedEntity), err
}

func (t *taggedTree) pathTo(ctx context.Context, object *types.ManagedObjectReference) (_ []mo.ManagedEntity, err error) {
	if object == nil {
		return nil, nil
	}
	if t.paths[*object] == nil {
		t.paths[*object], err = mo.Ancestors(ctx, t.soap, t.soap.ServiceContent.PropertyCollector, *object)
	}
	return t.paths[*object], err
}

// readTags reads those of all new objects on the paths in one call.
func (t *taggedTree) readTags(ctx context.Context, manager *tags.Manager, paths map[types.ManagedObjectReference][]mo.ManagedEntity) error {
	var objects []mo.Reference
	for _, path := range paths {
		for _, object := range path {
			if _, seen := t.attached[object.Self]; !seen {
				t.attached[object.Self], objects = nil, append(objects, object.Self)
			}
		}
	}
	if len(objects) == 0 {
		return nil
	}
	tagged, err := manager.ListAttachedTagsOnObjects(ctx, objects)
	for _, object := range tagged {
		t.attached[object.ObjectID.Reference()] = object.TagIDs
	}
	return err
}

// categoriesOf does not use GetCategories, which silently skips a category that it cannot
// read.
func categoriesOf(ctx context.Context, manager *tags.Manager) ([]*tags.Category, error) {
	ids, err := manager.ListCategories(ctx)
	categories := make([]*tags.Category, len(ids))
	for i := 0; i < len(ids) && err == nil; i++ {
		categories[i], err = manager.GetCategory(ctx, ids[i])
	}
	return categories, err
}

// namesIn reads the tags of one category only, so that an unreadable tag of another cannot
// fail the look-up.
func namesIn(ctx context.Context, manager *tags.Manager, categories []*tags.Category, configured, usual string) (tagNames, error) {
	i := slices.IndexFunc(categories, func(c *tags.Category) bool { return c.Name == cmp.Or(configured, usual) })
	switch {
	case i < 0 && configured != "":
		return nil, fmt.Errorf("vCenter shows no tag category %q; create it, or correct the configuration", configured)
	case i < 0:
		return nil, nil
	}
	listed, err := manager.GetTagsForCategory(ctx, categories[i].ID)
	names := tagNames{}
	for _, tag := range listed {
		names[tag.ID] = tag.Name
	}
	return names, err
}

// nearest takes a path that begins at the root.
func (names tagNames) nearest(path []mo.ManagedEntity, attached map[types.ManagedObjectReference][]string) (string, error) {
	for _, object := range slices.Backward(path) {
		var found []string
		for _, id := range attached[object.Self] {
			if name, ours := names[id]; ours {
				found = append(found, name)
			}
		}
		switch slices.Sort(found); len(found) {
		case 0:
		case 1:
			return found[0], nil
		default:
			return "", fmt.Errorf("%s %q has the tags %s of one category; keep one", object.Self.Type, object.Name, strings.Join(found, " and "))
		}
	}
	return "", nil
}
