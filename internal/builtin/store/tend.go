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
	// mendingTime is how long the publisher has to write a lost name again, before
	// secondaries are given the zone without it.
	mendingTime = time.Second
	// censusInterval bounds how often the head is written only for a new census.
	censusInterval = 250 * time.Millisecond
)

// HeadSpec is what a replica is to see to in one zone.
type HeadSpec struct {
	Domain record.Name
	View   string
	// Spec has in its glue the addresses that are known. Where only a reference is
	// left, the stored ones stay.
	Spec *v1alpha1.BuiltinBackend
	// Leading adds the settings and the expiry of challenges. A standby only ends damage.
	Leading bool
}

// ReconcileHead writes the zone's head if that is called for. Unless again is 0, it is to be
// called again after that long.
func (m *Mirror) ReconcileHead(ctx context.Context, duty HeadSpec) (again time.Duration, err error) {
	zone := zoneID{duty.Domain, duty.View}
	m.mu.Lock()
	z := m.image(zone)
	next, again := z.nextHead(duty, time.Now())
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
	return again, err
}

// Behind reports whether the zone does not answer with a leader's settings yet, and
// why not if ReconcileHead has failed.
func (m *Mirror) Behind(duty HeadSpec) (bool, error) {
	zone := zoneID{duty.Domain, duty.View}
	m.mu.Lock()
	defer m.mu.Unlock()
	z := m.image(zone)
	// A CRD from before heads has no settings that need one: the name servers are
	// served from the DNSZone, as they were then.
	if z.head == nil && (!needsHead(duty.Spec) || apierrors.IsBadRequest(z.headErr)) {
		return false, nil
	}
	if wanted, _ := parseApex(zone, z.settingsFor(duty)); z.head != nil && reflect.DeepEqual(wanted, z.head.apex) {
		return false, nil
	}
	return true, z.headErr
}

// writeHead is conditional, so a replica whose watch lags cannot undo anything. It
// is strict, because an older CRD would drop the head without a word.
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
		return fmt.Errorf("write the head of %s: %w", object.Spec.Domain, err)
	}
	return nil
}

// nextHead returns the head to write now, or else how long until there may be one.
func (z *image) nextHead(duty HeadSpec, now time.Time) (_ *head, again time.Duration) {
	damaged := !z.damagedAt.IsZero()
	if wait := z.damagedAt.Add(mendingTime).Sub(now); damaged && wait > 0 {
		return nil, wait
	}
	if !damaged && (!duty.Leading || z.head == nil && !needsHead(duty.Spec)) {
		return nil, 0
	}

	next := head{serial: z.serial + 1 - z.highest, base: z.serial + 1, census: z.census, settings: z.settingsFor(duty)}
	if z.head == nil {
		// The clock is most likely past any serial that the zone had in a store that is gone.
		next.base = max(next.base, now.Unix())
		next.serial = next.base - z.highest
		return &next, 0
	}
	if next.challenges = challenge.Unexpired(z.head.challenges, now); damaged {
		return &next, 0
	}
	next.base = z.head.base
	if len(next.challenges) < len(z.head.challenges) || !equality.Semantic.DeepEqual(next.settings, z.head.settings) {
		return &next, 0
	}

	if z.census != z.head.census {
		if wait := z.headSeen.Add(censusInterval).Sub(now); wait > 0 {
			return nil, wait
		}
		next.serial = z.head.serial
		return &next, 0
	}
	if len(next.challenges) > 0 {
		first := slices.MinFunc(next.challenges, func(a, b challenge.Challenge) int { return a.Expires.Compare(b.Expires) })
		again = first.Expires.Sub(now)
	}
	return nil, again
}

func needsHead(spec *v1alpha1.BuiltinBackend) bool {
	return len(spec.Secondaries)+len(spec.ChallengeKeys) > 0 || !equality.Semantic.DeepEqual(settingsOf(spec), v1alpha1.ZoneHead{})
}

// settingsFor returns the settings that the head should have. Faulty ones replace none.
func (z *image) settingsFor(duty HeadSpec) v1alpha1.ZoneHead {
	var last v1alpha1.ZoneHead
	if z.head != nil {
		last = z.head.settings
		if _, err := ParseApex(duty.Domain, duty.View, duty.Spec); err != nil || !duty.Leading {
			return last
		}
	}
	settings := settingsOf(duty.Spec)
	settings.Glue = nil
	for _, glue := range duty.Spec.Glue {
		if len(glue.Addresses) > 0 {
			settings.Glue = append(settings.Glue, v1alpha1.Glue{Name: glue.Name, Addresses: glue.Addresses})
		} else if i := slices.IndexFunc(last.Glue, func(g v1alpha1.Glue) bool { return g.Name == glue.Name }); i >= 0 {
			settings.Glue = append(settings.Glue, last.Glue[i])
		}
	}
	return settings
}
