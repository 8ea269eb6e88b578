package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/open"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
	"github.com/zonesmith/zonesmith/internal/publisher"
)

const (
	// countInterval bounds how often a zone's status is written for its count of names.
	countInterval = time.Second
	// maxBrakedNames bounds the list of braked names in a zone's status.
	maxBrakedNames = 100
	// maxZoneMessage bounds the condition's message, which may quote a server.
	maxZoneMessage = 4096
)

func (k *zoneKeeper) writeStatus(ctx context.Context, name string) error {
	run, known := (*k.runs.Load())[name]
	if !known {
		return nil
	}
	var tally ledger.ZoneCounts
	var undeletable []record.Name
	var progress publisher.Status
	if run.publisher != nil {
		progress = run.publisher.Status()
		k.engine.View(func(book ledger.Reader) { tally, undeletable = book.ZoneCounts(name), book.Undeletable(name) })
	}

	serving := k.authority.serving(ctx, run.Zone)
	fault := cmp.Or(run.Invalid, run.shut, backendFault(progress.Err), run.Degraded, brakeFault(name, progress.Braked), deletionFault(undeletable), serving.fault)
	if fault == nil && (!progress.Read || serving.behind) {
		return nil // Nothing is known yet, so what the last leader wrote stands.
	}
	summary := claim.Summary{Ready: true, Reason: v1alpha1.ReasonZoneReady}
	if fault != nil {
		summary = claim.Summary{Reason: fault.Reason, Message: strings.ToValidUTF8(fmt.Sprintf("%.*s", maxZoneMessage, fault.Message), "?")}
	}
	run.reason.Store(&summary.Reason)

	var obj v1alpha1.DNSZone
	if err := k.cluster.cache.Get(ctx, client.ObjectKey{Name: name}, &obj); err != nil || zoneEdited(run.Object, &obj) {
		// The status is written when the edit has been taken in.
		return client.IgnoreNotFound(err)
	}
	status := obj.Status.DeepCopy()
	meta.SetStatusCondition(&status.Conditions, readyCondition(v1alpha1.ConditionReady, summary, obj.Generation, nil))
	status.OwnerID, status.Delegation = run.OwnerID, serving.delegation
	if progress.Read || run.Invalid != nil {
		status.Names, status.BrakedDeletions = int32(tally.Owned), brakedDeletions(progress.Braked)
		k.setRestoring(&status.Conditions, &obj)
	}
	if equality.Semantic.DeepEqual(*status, obj.Status) {
		return nil
	}
	patch := client.MergeFromWithOptions(obj.DeepCopy(), client.MergeFromWithOptimisticLock{})
	obj.Status = *status
	if err := k.cluster.client.Status().Patch(ctx, &obj, patch); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("write the zone's status: %w", err)
	}
	return nil
}

func openFault(err error) *zoneset.Fault {
	switch {
	case errors.Is(err, open.ErrSecretMissing):
		return zoneset.Faultf(v1alpha1.ReasonSecretMissing, "%v", err)
	case errors.Is(err, backend.ErrCredentials):
		return zoneset.Faultf(v1alpha1.ReasonBadCredentials, "%v", err)
	}
	return zoneset.Faultf(v1alpha1.ReasonInvalidSpec, "%v", err)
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
		"%d names would be deleted though no edit of their holders asks for it; status.brakedDeletions lists them. "+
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
	deletions := &v1alpha1.BrakedDeletions{Token: braked.Token, Count: int32(len(braked.Names))}
	for _, name := range braked.Names[:min(len(braked.Names), maxBrakedNames)] {
		deletions.Names = append(deletions.Names, string(name))
	}
	return deletions
}
