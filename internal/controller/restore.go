package controller

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
)

// setRestoring gives a zone that has been read its Restoring condition, or takes it away.
func (k *zoneKeeper) setRestoring(conditions *[]metav1.Condition, zone *v1alpha1.DNSZone) {
	var restore ledger.Restore
	var restoring bool
	k.engine.View(func(book ledger.Reader) { restore, restoring = book.Restore(zone.Name) })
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
