package simulation

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
	"github.com/zonesmith/zonesmith/internal/engine"
	"github.com/zonesmith/zonesmith/internal/publisher"
)

const (
	addressHold = 2 * time.Minute
	resync      = 10 * time.Minute
)

// cluster is an API server's objects, and the Zonesmith that runs against it.
type cluster struct {
	ownerID string
	objects map[record.Object]spec
	rules   rules
	// zones are the parent, and then the child while there is one.
	zones []*dnsZone
	// leader is nil while Zonesmith is down.
	leader *leader
}

// dnsZone is what a DNSZone has besides its rules.
type dnsZone struct {
	*server
	// token is in the annotation that allows deletions.
	token  string
	status v1alpha1.DNSZoneStatus
	brake  brakeRecord
}

func (c *cluster) String() string { return c.ownerID }

func (c *cluster) store(object record.Object, s spec) {
	c.objects[object] = s
	if l := c.leader; l != nil {
		l.watches[object.Kind] = append(l.watches[object.Kind], event{object: object, spec: s})
	}
}

func (c *cluster) stop() {
	if c.leader != nil {
		c.leader.stop()
		c.leader = nil
	}
}

func (c *cluster) namespace(i int) *corev1.Namespace {
	ns := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespaces[i]}}
	if !c.rules.unlabelled[i] {
		ns.Labels = map[string]string{teamLabel: ns.Name}
	}
	return ns
}

// parse returns a zone as the controller hands it to the engine.
func (c *cluster) parse(z *dnsZone, w world, without safeguard) zoneset.Zone {
	object := &v1alpha1.DNSZone{
		ObjectMeta: metav1.ObjectMeta{Name: string(z.domain), Annotations: map[string]string{v1alpha1.AnnotationAllowDeletions: z.token}},
		Spec: v1alpha1.DNSZoneSpec{
			Domain:        string(z.domain),
			Paused:        c.rules.paused && without != zonePause,
			DeletionBrake: &v1alpha1.DeletionBrake{Names: new(int32(w.brake.Names)), Percent: new(int32(w.brake.Percent)), PerNamespace: w.brake.PerNamespace},
		},
		Status: *z.status.DeepCopy(),
	}
	r := c.rules.of(z.domain)
	for i, g := range r.grants {
		if !g.withdrawn {
			rule := g.rule(namespaces[i])
			rule.Adopt = c.rules.adopts[i] || without == adoptionConsent
			object.Spec.Allow = append(object.Spec.Allow, rule)
		}
	}
	if r.upsertOnly {
		object.Spec.Policy = v1alpha1.PolicyUpsertOnly
	}
	if w.merge {
		object.Spec.Merge = v1alpha1.MergeAlways
	}
	if w.takeOver {
		// These are the settings that `zonesmith migrate` writes.
		object.Spec.Markers, object.Spec.ReserveFor = &v1alpha1.Markers{Prefix: new("")}, &metav1.Duration{}
	}
	zone, err := policy.Parse(object, c.ownerID)
	if err != nil {
		panic(err)
	}
	return zoneset.Zone{Zone: zone, Object: object}
}

// writeStatus stores what the controller stores, of the things that a later leader reads.
func (z *dnsZone) writeStatus(e *engine.Engine, progress publisher.Status) {
	if !progress.Read {
		return
	}
	name, status := string(z.domain), &z.status
	ready := metav1.Condition{Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue}
	if progress.Err != nil || progress.Braked != nil {
		ready.Status = metav1.ConditionFalse
	}
	meta.SetStatusCondition(&status.Conditions, ready)
	if !progress.BrakeUndecided {
		status.BrakedDeletions = nil
	}
	if progress.Braked != nil {
		status.BrakedDeletions = &v1alpha1.BrakedDeletions{Token: progress.Braked.Token}
	}
	e.View(func(book ledger.Reader) {
		status.Names = int32(book.ZoneCounts(name).Owned.Names)
		if restore, restoring := book.Restore(name); restoring {
			meta.SetStatusCondition(&status.Conditions, metav1.Condition{
				Type: v1alpha1.ConditionRestoring, Status: metav1.ConditionTrue,
				Reason: v1alpha1.ReasonHoldersAwaited, LastTransitionTime: metav1.NewTime(restore.Since),
			})
		} else {
			meta.RemoveStatusCondition(&status.Conditions, v1alpha1.ConditionRestoring)
		}
	})
	e.StoreInStatus(name, status)
}

func (z *dnsZone) restoring() bool {
	return meta.IsStatusConditionTrue(z.status.Conditions, v1alpha1.ConditionRestoring)
}
