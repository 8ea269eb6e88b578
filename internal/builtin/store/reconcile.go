package store

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver/challenge"
)

const (
	// repairTime is how long the publisher has to write a lost name again, before
	// secondaries are given the zone without it.
	repairTime = time.Second
	// totalsInterval bounds how often the head is written only for new totals.
	totalsInterval = 250 * time.Millisecond
)

// HeadSpec is what a replica wants of one zone's head.
type HeadSpec struct {
	Zone record.ZoneKey
	// Spec has in its glue the addresses that are known. Where only a reference is
	// left, the stored ones stay.
	Spec *v1alpha1.BuiltinBackend
	// Leading adds the settings and the expiry of challenges. A standby only repairs a damaged zone.
	Leading bool
	// forced asks for a head though the spec needs none.
	forced bool
}

// ReconcileHead writes the zone's head if it has to change. Unless requeueAfter is 0,
// call it again after that long.
func (m *Mirror) ReconcileHead(ctx context.Context, desired HeadSpec) (requeueAfter time.Duration, err error) {
	zone := desired.Zone
	m.mu.Lock()
	z := m.image(zone)
	next, requeueAfter := z.nextHead(desired, time.Now())
	version := z.headVersion
	m.mu.Unlock()
	if next != nil {
		err = m.writeHead(ctx, next.encode(zone, m.config.Namespace, version))
	}
	// A conflict only says that the watch has more to deliver.
	if !apierrors.IsConflict(err) && !apierrors.IsAlreadyExists(err) {
		m.mu.Lock()
		z.headErr = err
		m.mu.Unlock()
	}
	return requeueAfter, err
}

// EnsureHead writes the first head of a zone whose spec needs none, as any replica may. That of any other
// zone is left to the leader.
func (m *Mirror) EnsureHead(ctx context.Context, zone record.ZoneKey, spec *v1alpha1.BuiltinBackend) error {
	m.mu.Lock()
	headless := m.image(zone).head == nil
	m.mu.Unlock()
	if !headless || needsHead(spec) {
		return nil
	}
	_, err := m.ReconcileHead(ctx, HeadSpec{Zone: zone, Spec: spec, Leading: true, forced: true})
	return client.IgnoreAlreadyExists(err)
}

// Behind reports whether the zone does not answer with a leader's settings yet, and
// why not if ReconcileHead has failed.
func (m *Mirror) Behind(desired HeadSpec) (bool, error) {
	zone := desired.Zone
	m.mu.Lock()
	defer m.mu.Unlock()
	z := m.image(zone)
	// A CRD from before heads has no settings that need one: the name servers are
	// served from the DNSZone, as they were then.
	if z.head == nil && (!needsHead(desired.Spec) || apierrors.IsBadRequest(z.headErr)) {
		return false, nil
	}
	if wanted, _ := parseApex(zone, z.settingsFor(desired)); z.head != nil && reflect.DeepEqual(wanted, z.head.apex) {
		return false, nil
	}
	return true, z.headErr
}

// writeHead is conditional, so a replica whose watch lags cannot undo anything. It
// is strict, because under an older CRD the API server would silently drop the head.
func (m *Mirror) writeHead(ctx context.Context, object *v1alpha1.DNSRecord) (err error) {
	strict := client.FieldValidation(metav1.FieldValidationStrict)
	if object.ResourceVersion == "" {
		err = m.config.Client.Create(ctx, object, strict)
	} else {
		err = m.config.Client.Update(ctx, object, strict)
	}
	if apierrors.IsBadRequest(err) {
		err = fmt.Errorf("%w; if Zonesmith was upgraded, run `zonesmith crds | kubectl apply --server-side -f -`", err)
	}
	if err != nil {
		return fmt.Errorf("write the DNSRecord with the SOA of %s: %w", object.Spec.Domain, err)
	}
	return nil
}

// nextHead returns the head to write now, or else how long until there may be one.
func (z *image) nextHead(desired HeadSpec, now time.Time) (_ *head, requeueAfter time.Duration) {
	damaged := !z.damagedAt.IsZero()
	if wait := z.damagedAt.Add(repairTime).Sub(now); damaged && wait > 0 {
		return nil, wait
	}
	if !damaged && (!desired.Leading || z.head == nil && !needsHead(desired.Spec) && !desired.forced) {
		return nil, 0
	}

	next := head{serial: z.serial + 1 - z.writes, base: z.serial + 1, totals: z.totals, settings: z.settingsFor(desired)}
	if z.head == nil {
		// The clock is most likely past any serial that the zone had in a store that is gone.
		next.base = max(next.base, now.Unix())
		next.serial = next.base - z.writes
		return &next, 0
	}
	if next.challenges = challenge.Unexpired(z.head.challenges, now); damaged {
		return &next, 0
	}
	next.base = z.head.base
	if len(next.challenges) < len(z.head.challenges) || !equality.Semantic.DeepEqual(next.settings, z.head.settings) {
		return &next, 0
	}

	if z.totals != z.head.totals {
		if wait := z.headSeen.Add(totalsInterval).Sub(now); wait > 0 {
			return nil, wait
		}
		next.serial = z.head.serial
		return &next, 0
	}
	if len(next.challenges) > 0 {
		first := slices.MinFunc(next.challenges, func(a, b challenge.Challenge) int { return a.Expires.Compare(b.Expires) })
		requeueAfter = first.Expires.Sub(now)
	}
	return nil, requeueAfter
}

func needsHead(spec *v1alpha1.BuiltinBackend) bool {
	return len(spec.Secondaries)+len(spec.ChallengeKeys) > 0 || !equality.Semantic.DeepEqual(settingsOf(spec), v1alpha1.ZoneHead{})
}

// settingsFor returns the settings that the head should have. Faulty ones replace none.
func (z *image) settingsFor(desired HeadSpec) v1alpha1.ZoneHead {
	var last v1alpha1.ZoneHead
	if z.head != nil {
		last = z.head.settings
		if _, err := ParseApex(desired.Zone, desired.Spec); err != nil || !desired.Leading {
			return last
		}
	}
	settings := settingsOf(desired.Spec)
	settings.Glue = nil
	for _, glue := range desired.Spec.Glue {
		if len(glue.Addresses) > 0 {
			settings.Glue = append(settings.Glue, v1alpha1.Glue{Name: glue.Name, Addresses: glue.Addresses})
		} else if i := slices.IndexFunc(last.Glue, func(g v1alpha1.Glue) bool { return g.Name == glue.Name }); i >= 0 {
			settings.Glue = append(settings.Glue, last.Glue[i])
		}
	}
	return settings
}
