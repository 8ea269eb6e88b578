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

// place is a host's zone and region, or why its tags do not give them.
type place struct {
	zone, region string
	fault        error
}

// tagNames are those of one category, by ID.
type tagNames map[string]string

// place gives each host the nearest zone tag and the nearest region tag on its way
// up to the root folder. Either may be missing.
func (c *Cloud) place(ctx context.Context, hosts []types.ManagedObjectReference) (map[types.ManagedObjectReference]place, error) {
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
	if err != nil || len(zones)+len(regions) == 0 || len(hosts) == 0 {
		return nil, err
	}

	paths := map[types.ManagedObjectReference][]mo.ManagedEntity{}
	attached := map[types.ManagedObjectReference][]string{}
	var objects []mo.Reference
	for _, host := range hosts {
		if paths[host] != nil {
			continue
		}
		if paths[host], err = mo.Ancestors(ctx, c.soap, c.soap.ServiceContent.PropertyCollector, host); err != nil {
			return nil, err
		}
		for _, object := range paths[host] {
			if _, seen := attached[object.Self]; !seen {
				attached[object.Self], objects = nil, append(objects, object.Self)
			}
		}
	}
	tagged, err := manager.ListAttachedTagsOnObjects(ctx, objects)
	if err != nil {
		return nil, err
	}
	for _, object := range tagged {
		attached[object.ObjectID.Reference()] = object.TagIDs
	}

	places := map[types.ManagedObjectReference]place{}
	for host, path := range paths {
		zone, zoneFault := zones.nearest(path, attached)
		region, regionFault := regions.nearest(path, attached)
		places[host] = place{zone, region, cmp.Or(zoneFault, regionFault)}
	}
	return places, nil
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

// nearest takes a path from the root to a host.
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
