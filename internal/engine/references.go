package engine

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Who had a record's target is in neither the cluster nor the backend once that owner is gone, so a
// leader keeps it in the zone's status.

func (tx Tx) loadReferences(zone *v1alpha1.DNSZone) {
	for _, d := range zone.Status.Dangling {
		r := parseTarget(d.TrackedTarget)
		r.Problem, r.Dangling = d.Problem, true
		if d.Object != nil {
			r.Object, r.Withdrawn = claim.ObjectOf(*d.Object), d.Withdrawn
		}
		tx.e.ledger.ExpectReference(zone.Name, r)
	}
	for _, t := range zone.Status.TrackedTargets {
		tx.e.ledger.ExpectReference(zone.Name, parseTarget(t))
	}
}

func parseTarget(t v1alpha1.TrackedTarget) ledger.Reference {
	r := ledger.Reference{Name: record.Name(t.Name), Type: record.Type(t.Type), Target: t.Target, Namespace: t.Namespace, Foreign: t.Foreign, Owner: t.Owner}
	if t.Since != nil {
		r.Since = t.Since.Time
	}
	return r
}

func storeReferences(references []ledger.Reference, status *v1alpha1.DNSZoneStatus) {
	var dangling, sound []ledger.Reference
	for _, r := range references {
		if r.Dangling {
			dangling = append(dangling, r)
		} else if r.Owner.Kind != "" {
			sound = append(sound, r)
		}
	}
	namespace := func(r ledger.Reference) string { return r.Namespace }
	status.Dangling, status.TrackedTargets = nil, nil
	for _, r := range fittingPart(fairPart(dangling, namespace)) {
		d := v1alpha1.DanglingRecord{TrackedTarget: storedTarget(r), Problem: r.Problem, Withdrawn: r.Withdrawn}
		if r.Object != (record.Object{}) {
			d.Object = new(claim.RefTo(r.Object))
		}
		status.Dangling = append(status.Dangling, d)
	}
	for _, r := range fittingPart(fairPart(sound, namespace)) {
		status.TrackedTargets = append(status.TrackedTargets, storedTarget(r))
	}
}

// fittingPart bounds the size of a list. An item has up to three long names, so maxStored of them
// could be more than etcd takes.
func fittingPart(references []ledger.Reference) []ledger.Reference {
	const maxBytes, keysBytes = 350_000, 120
	size := 0
	for i, r := range references {
		if size += keysBytes + len(r.Name) + len(r.Target) + len(r.Object.Name) + 2*len(r.Namespace) + len(r.Owner.Namespace); size > maxBytes {
			return references[:i]
		}
	}
	return references
}

func storedTarget(r ledger.Reference) v1alpha1.TrackedTarget {
	t := v1alpha1.TrackedTarget{Name: string(r.Name), Type: string(r.Type), Target: r.Target, Namespace: r.Namespace, Foreign: r.Foreign, Owner: r.Owner}
	if !r.Since.IsZero() {
		t.Since = new(metav1.NewTime(r.Since))
	}
	return t
}
