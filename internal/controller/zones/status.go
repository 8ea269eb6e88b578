package zones

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/builtin"
	"github.com/zonesmith/zonesmith/internal/controller/status"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
	"github.com/zonesmith/zonesmith/internal/publisher"
)

const (
	// countInterval bounds how often a zone's status is written for its count of names.
	countInterval = time.Second
	// statusBurst is how many writes of a zone's status may come at once. After those there is one each countInterval.
	statusBurst = 10
	// The API server's time for a write grows with the status's lists. So a zone whose names keep changing
	// pays listItemCost for each item, and past listBurst only its conditions are written at once.
	listItemCost, listBurst = 10 * time.Millisecond, 3 * time.Second
	// maxBrakedNames bounds the list of braked names in a zone's status.
	maxBrakedNames = 100
	// maxZoneMessage bounds the condition's message, which may quote a server.
	maxZoneMessage = 4096
)

// QueueStatus has the status of the named DNSZone written.
func (c *Controller) QueueStatus(name string) { c.statuses.Add(name) }

// QueueUnstored has a zone's status written before a restart could lose what is to be stored in
// it. The more items that is, the more a write costs, and the longer further ones may gather.
func (c *Controller) QueueUnstored(name string, items int) {
	const perItem = 5 * time.Millisecond
	c.statuses.AddAfter(name, min(time.Duration(items)*perItem, countInterval))
}

func (c *Controller) writeStatus(ctx context.Context, name string) error {
	run := c.runs.get(name)
	if run == nil {
		return nil
	}
	if wait := c.pacer.Wait(name); wait > 0 {
		c.statuses.AddAfter(name, wait)
		return nil
	}
	var counts ledger.ZoneCounts
	var undeletable []record.Name
	var progress publisher.Status
	if run.publisher != nil {
		progress = run.publisher.Status()
		c.Engine.View(func(book ledger.Reader) { counts, undeletable = book.ZoneCounts(name), book.Undeletable(name) })
	}

	var serving builtin.Status
	if run.Invalid == nil {
		serving = c.Builtin.Status(ctx, run.inputs.Builtin())
	}
	fault := cmp.Or(run.Invalid, run.openFault, backendFault(progress.Err), run.Degraded, brakeFault(name, progress.Braked), deletionFault(undeletable), serving.Fault)
	if fault == nil && (!progress.Read || serving.Behind) {
		return nil // Nothing is known yet, so what the last leader wrote stands.
	}
	summary := claim.Summary{Ready: true, Reason: v1alpha1.ReasonZoneReady}
	if fault != nil {
		summary = claim.Summary{Reason: fault.Reason, Message: strings.ToValidUTF8(fmt.Sprintf("%.*s", maxZoneMessage, fault.Message), "?")}
	}
	run.reason.Store(&summary.Reason)

	var obj v1alpha1.DNSZone
	if err := c.Cache.Get(ctx, client.ObjectKey{Name: name}, &obj); err != nil || zoneset.Edited(run.Object, &obj) {
		// The status is written when the edit has been taken in.
		return client.IgnoreNotFound(err)
	}
	c.Engine.EndReleased(&obj)
	next := obj.Status.DeepCopy()
	next.ObservedGeneration = obj.Generation
	status.SetCondition(&next.Conditions, v1alpha1.ConditionReady, summary, obj.Generation)
	c.setWatching(&next.Conditions, obj.Generation)
	c.setSecondaries(&next.Conditions, run)
	setPaused(&next.Conditions, &obj, progress, counts)
	setFailover(&next.Conditions, &obj, run, progress)
	next.OwnerID, next.Delegation = run.OwnerID, serving.Delegation
	if progress.Read || run.Invalid != nil {
		next.Names = int32(counts.Owned.Names)
		if !progress.BrakeUndecided {
			next.BrakedDeletions = brakedDeletions(progress.Braked)
		}
		c.setRestoring(&next.Conditions, &obj)
	}
	if wait := c.listPacer.Wait(name); wait > 0 && sameButForNames(*next, obj.Status) {
		c.statuses.AddAfter(name, wait)
		return nil
	}
	if progress.Read {
		c.Engine.StoreInStatus(name, next)
	}
	if equality.Semantic.DeepEqual(*next, obj.Status) {
		return nil
	}
	c.pacer.Spend(name, countInterval)
	c.listPacer.Spend(name, time.Duration(len(next.Reservations)+len(next.Handovers)+len(next.ChildZoneHolders)+len(next.Dangling)+len(next.TrackedTargets))*listItemCost)
	before := obj.DeepCopy()
	if progress.Read {
		before.Status.Names = -1 // An absent count reads as 0, so the patch would leave out a first count of 0.
	}
	patch := client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})
	obj.Status = *next
	if err := c.Client.Status().Patch(ctx, &obj, patch); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("write the zone's status: %w", err)
	}
	return nil
}

func sameButForNames(a, b v1alpha1.DNSZoneStatus) bool {
	// The lists have yet to be brought up to date, and are long to compare.
	for _, s := range []*v1alpha1.DNSZoneStatus{&a, &b} {
		s.Names, s.Reservations, s.Handovers, s.ChildZoneHolders = 0, nil, nil, nil
		s.Dangling, s.TrackedTargets = nil, nil
	}
	return equality.Semantic.DeepEqual(a, b)
}

func backendFault(err error) *zoneset.Fault {
	if err == nil {
		return nil
	}
	return zoneset.Faultf(publisher.Reason(err), "%v", err)
}

func brakeFault(zone string, braked *publisher.Braked) *zoneset.Fault {
	if braked == nil {
		return nil
	}
	var twin string
	if braked.Twin != "" {
		twin = fmt.Sprintf(". Beware: DNSZone %s wants some of them, and may be the same zone on the same server", braked.Twin)
	}
	return zoneset.Faultf(v1alpha1.ReasonDeletionsBraked,
		"%d names would be deleted, or lose some of their records, though no edit of their holders asks for it; status.brakedDeletions lists them. "+
			"Undo the cause, or allow it with `kubectl annotate --overwrite dnszone %s %s=%s`. Creations and updates go on%s",
		len(braked.Names), zone, v1alpha1.AnnotationAllowDeletions, braked.Token, twin)
}

func deletionFault(names []record.Name) *zoneset.Fault {
	if len(names) == 0 {
		return nil
	}
	return zoneset.Faultf(v1alpha1.ReasonDeletionsRefused, "the backend refuses to delete %d names, and will be asked again; the log says why: %v",
		len(names), names[:min(len(names), 10)])
}

func brakedDeletions(braked *publisher.Braked) *v1alpha1.BrakedDeletions {
	if braked == nil {
		return nil
	}
	deletions := &v1alpha1.BrakedDeletions{Token: braked.Token, Count: int32(len(braked.Names)), Sets: int32(braked.Sets)}
	for _, name := range braked.Names[:min(len(braked.Names), maxBrakedNames)] {
		deletions.Names = append(deletions.Names, string(name))
	}
	return deletions
}

// setRestoring gives a zone that has been read its Restoring condition, or takes it away.
func (c *Controller) setRestoring(conditions *[]metav1.Condition, zone *v1alpha1.DNSZone) {
	var restore ledger.Restore
	var restoring bool
	c.Engine.View(func(book ledger.Reader) { restore, restoring = book.Restore(zone.Name) })
	if !restoring {
		meta.RemoveStatusCondition(conditions, v1alpha1.ConditionRestoring)
		return
	}
	reason := v1alpha1.ReasonHoldersAwaited
	if restore.PreviousOnly {
		reason = v1alpha1.ReasonPreviousOwnersLeft
	}
	meta.SetStatusCondition(conditions, metav1.Condition{
		Type:   v1alpha1.ConditionRestoring,
		Status: metav1.ConditionTrue,
		Reason: reason,
		Message: fmt.Sprintf("names from before this DNSZone whose holders are not back: %d, first %s. "+
			"They are reserved until %s; spec.reserveFor says how long",
			restore.Awaited, restore.First, restore.Until.UTC().Format(time.RFC3339)),
		ObservedGeneration: zone.Generation,
		LastTransitionTime: metav1.NewTime(restore.Since),
	})
}
