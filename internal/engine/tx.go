package engine

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/nsxgrant"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
	"github.com/zonesmith/zonesmith/internal/publisher"
)

// Tx takes the inputs of one step. No name is judged until all of them are in.
type Tx struct{ e *Engine }

// activeZone is a zone that the ledger has.
type activeZone struct {
	zoneset.Zone
	brake *publisher.Brake
}

// Because says what has led to this step. Without it, the step's first input decides.
func (tx Tx) Because(trigger claim.Trigger) { tx.e.ledger.Because(trigger) }

func (tx Tx) because(kind claim.TriggerKind) { tx.Because(claim.Trigger{Kind: kind}) }

// SetZones says that these are all the zones. Those that are invalid are left out.
func (tx Tx) SetZones(zones []zoneset.Zone) {
	tx.ReplaceZones(slices.Collect(maps.Keys(tx.e.zones)), zones)
}

// ReplaceZones puts zones in the place of the named ones, and leaves all others alone. A zone
// that is in both goes on with its records and its brake. Those that are invalid are left out.
func (tx Tx) ReplaceZones(old []string, zones []zoneset.Zone) {
	tx.because(claim.RulesChanged)
	ended := sets.New(old...)
	for _, z := range zones {
		if last, known := tx.e.zones[z.Name]; known && last.ContinuedBy(z) {
			ended.Delete(z.Name)
		} else {
			ended.Insert(z.Name)
		}
	}
	for name := range ended {
		tx.e.ledger.RemoveZone(name)
		delete(tx.e.zones, name)
	}

	var added []*v1alpha1.DNSZone
	for _, z := range zones {
		if z.Invalid != nil {
			continue
		}
		brake := tx.e.zones[z.Name].brake
		if brake == nil {
			awaited := ptr.Deref(z.Object.Status.BrakedDeletions, v1alpha1.BrakedDeletions{}).Token
			brake, added = publisher.NewBrake(z.Brake, z.BrakeToken(), awaited), append(added, z.Object)
		}
		tx.e.zones[z.Name] = activeZone{z, brake}
		tx.e.ledger.SetZone(z.Zone)
		tx.expectRestore(z.Object)
		brake.Configure(z.Brake, z.BrakeToken())
	}
	for _, zone := range added {
		tx.loadStatus(zone)
	}
}

// expectRestore tells the ledger of a zone that has never worked in this cluster, or
// whose wait for holders an earlier leader has begun. A DNSZone is restored without its
// status, which is how a rebuilt cluster differs from a restart.
func (tx Tx) expectRestore(zone *v1alpha1.DNSZone) {
	conditions := zone.Status.Conditions
	if c := meta.FindStatusCondition(conditions, v1alpha1.ConditionRestoring); c != nil {
		tx.e.ledger.ExpectRestore(zone.Name, ledger.Wait{Since: c.LastTransitionTime.Time, PreviousOnly: c.Reason == v1alpha1.ReasonPreviousOwnersLeft})
	} else if zone.Status.Names == 0 && !meta.IsStatusConditionTrue(conditions, v1alpha1.ConditionReady) {
		tx.e.ledger.ExpectRestore(zone.Name, ledger.Wait{})
	}
}

// SetNamespace adds a namespace or changes it, and returns it as the rules see it.
func (tx Tx) SetNamespace(obj *corev1.Namespace) policy.Namespace {
	tx.because(claim.RulesChanged)
	ns := policy.Namespace{Name: obj.Name, Labels: obj.Labels}
	if tx.e.config.NSXGrants {
		ns = tx.e.grants.SetNamespace(obj)
	}
	tx.e.ledger.SetNamespace(ns)
	return ns
}

// RemoveNamespace forgets a namespace. Its claims are removed one by one.
func (tx Tx) RemoveNamespace(name string) {
	tx.because(claim.RulesChanged)
	tx.e.grants.RemoveNamespace(name)
	tx.e.ledger.RemoveNamespace(name)
}

// UpdateGrants changes the NSX grants. The change returns the namespaces that it affects.
func (tx Tx) UpdateGrants(change func(*nsxgrant.Table) []policy.Namespace) {
	tx.because(claim.RulesChanged)
	for _, ns := range change(tx.e.grants) {
		tx.e.ledger.SetNamespace(ns)
	}
}

// SetClaims takes in what an inventory has computed. An unknown claim stays as it was.
func (tx Tx) SetClaims(updates ...source.Update) {
	tx.because(claim.ObjectsListed)
	for _, u := range updates {
		tx.e.ledger.SetAddresses(u.Object, u.Assigned)
		switch {
		case u.Unknown:
		case u.Explained:
			tx.e.ledger.SetClaim(u.Claim)
		default:
			tx.e.ledger.SetClaimUnexplained(u.Claim)
		}
	}
}

// SetSynced says that a kind is watched, and whether all its claims are in. Records held by
// a kind that is not watched are never changed.
func (tx Tx) SetSynced(kind record.Kind, synced bool) {
	if synced {
		tx.e.ledger.Synced(kind)
	} else {
		tx.e.ledger.Watch(kind)
	}
}

// Unwatch says that a kind is watched no longer. Its claims must have been removed in this step.
func (tx Tx) Unwatch(kind record.Kind) { tx.e.ledger.Unwatch(kind) }
