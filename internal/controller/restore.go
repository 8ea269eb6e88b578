package controller

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
)

// expectRestore tells the ledger of a zone that has never worked in this cluster, or
// whose wait for holders an earlier leader has begun. A DNSZone is restored without its
// status, which is how a rebuilt cluster differs from a restart.
func expectRestore(book *ledger.Ledger, zone *v1alpha1.DNSZone) {
	conditions := zone.Status.Conditions
	if c := meta.FindStatusCondition(conditions, v1alpha1.ConditionRestoring); c != nil {
		book.ExpectRestore(zone.Name, ledger.Wait{Since: c.LastTransitionTime.Time, PreviousOnly: c.Reason == v1alpha1.ReasonPreviousOwnersLeft})
	} else if zone.Status.Names == 0 && !meta.IsStatusConditionTrue(conditions, v1alpha1.ConditionReady) {
		book.ExpectRestore(zone.Name, ledger.Wait{})
	}
}

// setRestoring gives a zone that has been read its Restoring condition, or takes it away.
func (k *zoneKeeper) setRestoring(conditions *[]metav1.Condition, zone *v1alpha1.DNSZone) {
	var restore ledger.Restore
	var restoring bool
	k.clerk.View(func(book *ledger.Ledger) { restore, restoring = book.Restore(zone.Name) })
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
