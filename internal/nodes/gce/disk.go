package gce

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"

	"google.golang.org/api/compute/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
)

// unspecified stands in a handle for a project or zone that is to be searched for.
const unspecified = "UNSPECIFIED"

var handlePattern = regexp.MustCompile(`^projects/([^/]+)/(zones|regions)/([^/]+)/disks/([^/]+)$`)

// Disk places a persistent disk, zonal or regional.
func (c *Cloud) Disk(ctx context.Context, source corev1.PersistentVolumeSource) (cloud.Disk, error) {
	if source.GCEPersistentDisk != nil {
		return c.diskNamed(ctx, source.GCEPersistentDisk.PDName)
	}
	if source.CSI == nil || source.CSI.Driver != "pd.csi.storage.gke.io" {
		return cloud.Disk{}, cloud.ErrForeignDisk
	}
	match := handlePattern.FindStringSubmatch(source.CSI.VolumeHandle)
	if match == nil || match[1] != c.project && match[1] != unspecified {
		return cloud.Disk{}, cloud.ErrForeignDisk
	}
	switch scope, place, name := match[2], match[3], match[4]; {
	case place == unspecified:
		return c.diskNamed(ctx, name)
	case place == "multi-zone":
		// This handle stands for a copy in each of several zones, which may change.
		return cloud.Disk{}, cloud.ErrForeignDisk
	case scope == "zones":
		return cloud.Disk{Region: regionOf(place), Zones: []string{place}}, nil
	default:
		disk, err := c.service.RegionDisks.Get(c.project, place, name).Context(ctx).Do()
		if err != nil {
			return cloud.Disk{}, fmt.Errorf("get disk %s: %w", name, err)
		}
		return placeOf(disk), nil
	}
}

func (c *Cloud) diskNamed(ctx context.Context, name string) (cloud.Disk, error) {
	var disks []*compute.Disk
	err := c.service.Disks.AggregatedList(c.project).Filter(fmt.Sprintf("name = %q", name)).Pages(ctx, func(page *compute.DiskAggregatedList) error {
		if len(page.Unreachables) > 0 {
			return fmt.Errorf("%s did not answer", page.Unreachables[0])
		}
		for _, scope := range page.Items {
			disks = append(disks, scope.Disks...)
		}
		return nil
	})
	switch disks = slices.DeleteFunc(disks, func(d *compute.Disk) bool { return d.Name != name }); {
	case err != nil:
		return cloud.Disk{}, fmt.Errorf("list disks: %w", err)
	case len(disks) == 0:
		return cloud.Disk{}, cloud.ErrForeignDisk
	case len(disks) > 1:
		return cloud.Disk{}, fmt.Errorf("%d disks are named %q; use a CSI volume handle, which has the zone", len(disks), name)
	}
	return placeOf(disks[0]), nil
}

func placeOf(disk *compute.Disk) cloud.Disk {
	urls := disk.ReplicaZones
	if len(urls) == 0 {
		urls = []string{disk.Zone}
	}
	place := cloud.Disk{Region: regionOf(path.Base(urls[0]))}
	for _, url := range urls {
		place.Zones = append(place.Zones, path.Base(url))
	}
	return place
}
