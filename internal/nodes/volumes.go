package nodes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/internal/kube/worker"
	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
)

// disksPerSecond leaves most of an account's rate limit to others.
const disksPerSecond = 5

// volumes fills in the placement of PersistentVolumes for one term.
type volumes struct {
	*replica
	report *reporter
	worker *worker.Worker[string]
	pace   *rate.Limiter
	// disks has what was found, by UID: a disk does not move. The zero Disk is a foreign one.
	disks sync.Map
}

func newVolumes(r *replica, report *reporter) *volumes {
	v := &volumes{replica: r, report: report, pace: rate.NewLimiter(disksPerSecond, 10*disksPerSecond)}
	v.worker = worker.New("volumes", 1, r.log, v.reconcile)
	return v
}

func (v *volumes) changed(before, after *corev1.PersistentVolume) {
	if before != nil && (after == nil || after.UID != before.UID) {
		v.disks.Delete(before.UID)
		v.report.warn(before, notice{})
	}
	v.worker.Add(cmp.Or(after, before).Name)
}

func (v *volumes) reconcile(ctx context.Context, name string) error {
	volume := &corev1.PersistentVolume{}
	if err := v.cache.Get(ctx, client.ObjectKey{Name: name}, volume); err != nil {
		return client.IgnoreNotFound(err)
	}
	placed := volume.Spec.NodeAffinity != nil && zoneLabel.of(&volume.ObjectMeta) != "" && regionLabel.of(&volume.ObjectMeta) != ""
	if placed || volume.DeletionTimestamp != nil {
		return nil
	}
	disk, err := v.find(ctx, volume)
	if err != nil {
		if ctx.Err() == nil {
			v.report.warn(volume, notice{reasonLookupFailed, "Cannot look the disk up: " + err.Error()})
			v.worker.AddAfter(name, v.Config.Refresh)
		}
		return nil
	}
	wanted := planVolume(volume, disk)
	if equality.Semantic.DeepEqual(volume, wanted) {
		return nil
	}
	if err := v.client.Patch(ctx, wanted, unlessChanged(volume)); err != nil {
		return client.IgnoreNotFound(err)
	}
	v.report.info(wanted, notice{reasonLabelled, fmt.Sprintf("Placed in the region %q, with the zones %q", disk.Region, disk.Zones)})
	return nil
}

// find asks each cloud until one has the disk.
func (v *volumes) find(ctx context.Context, volume *corev1.PersistentVolume) (cloud.Disk, error) {
	if known, ok := v.disks.Load(volume.UID); ok {
		return known.(cloud.Disk), nil
	}
	if err := v.pace.Wait(ctx); err != nil {
		return cloud.Disk{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	var failure error
	for _, c := range v.Clouds {
		disks, ok := c.(cloud.Disks)
		if !ok {
			continue
		}
		switch disk, err := disks.Disk(ctx, volume.Spec.PersistentVolumeSource); {
		case err == nil:
			v.disks.Store(volume.UID, disk)
			return disk, nil
		case !errors.Is(err, cloud.ErrForeignDisk):
			failure = err
		}
	}
	if failure == nil {
		v.disks.Store(volume.UID, cloud.Disk{})
	}
	return cloud.Disk{}, failure
}

// planVolume adds what a volume lacks, and replaces nothing.
func planVolume(volume *corev1.PersistentVolume, disk cloud.Disk) *corev1.PersistentVolume {
	volume = volume.DeepCopy()
	if disk.Region == "" {
		return volume
	}
	zones := slices.Sorted(slices.Values(disk.Zones))
	zoneLabel.fill(&volume.ObjectMeta, strings.Join(zones, "__"))
	regionLabel.fill(&volume.ObjectMeta, disk.Region)
	if volume.Spec.NodeAffinity == nil {
		near := corev1.NodeSelectorRequirement{Key: zoneLabel.stable, Operator: corev1.NodeSelectorOpIn, Values: zones}
		if len(zones) == 0 {
			near.Key, near.Values = regionLabel.stable, []string{disk.Region}
		}
		all := []corev1.NodeSelectorRequirement{near}
		if len(disk.ExcludedZones) > 0 {
			all = append(all, corev1.NodeSelectorRequirement{Key: zoneLabel.stable, Operator: corev1.NodeSelectorOpNotIn, Values: disk.ExcludedZones})
		}
		volume.Spec.NodeAffinity = &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{
			NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: all}},
		}}
	}
	return volume
}
