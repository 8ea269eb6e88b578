package store

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/miekg/dns"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver/challenge"
)

// watchTimeout is how long a stored update waits for this replica to serve it.
// cert-manager waits two seconds for the reply.
const watchTimeout = time.Second

// Update stores an update in the zone's head. It needs no leader. When it returns
// nil this replica serves the result, unless its watch lags.
func (m *Mirror) Update(ctx context.Context, zone record.ZoneKey, update challenge.Update) error {
	if err := m.checkVisible(zone, update.Additions()); err != nil {
		return err
	}
	serial, err := m.store(ctx, zone, update)
	if err != nil {
		return err
	}
	for timeout := time.After(watchTimeout); ; {
		m.mu.Lock()
		z := m.image(zone)
		served, changed := z.head != nil && z.head.serial >= serial, z.headChanged
		m.mu.Unlock()
		if served {
			return nil
		}
		select {
		case <-changed:
		case <-timeout:
			return nil
		}
	}
}

// checkVisible refuses challenges that a CNAME or a delegation would hide.
func (m *Mirror) checkVisible(zone record.ZoneKey, names []record.Name) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	z := m.image(zone)
	for _, name := range names {
		for above := name; len(above) >= len(zone.Domain); above = above.Parent() {
			for _, set := range z.served(above) {
				if leadsAway(set) && above == name && name != zone.Domain || set.Live() && above != name && hidesBelow(set, zone.Domain) {
					return challenge.Refusef(dns.RcodeRefused, "%s has a %s record; put the challenge where that leads", above, set.Type)
				}
			}
		}
	}
	return nil
}

// hidesBelow reports whether a set keeps the names below its own from being answered.
func hidesBelow(set record.Set, domain record.Name) bool {
	return set.Type == record.DNAME || set.Type == record.NS && set.Name != domain
}

// store returns the head's serial once it has the update.
func (m *Mirror) store(ctx context.Context, zone record.ZoneKey, update challenge.Update) (serial int64, err error) {
	select {
	case m.updating <- struct{}{}:
		defer func() { <-m.updating }()
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	backoff := wait.Backoff{Duration: 2 * time.Millisecond, Factor: 1, Jitter: 10, Steps: math.MaxInt}
	err = wait.ExponentialBackoffWithContext(ctx, backoff, func(ctx context.Context) (done bool, err error) {
		if serial, err = m.tryToStore(ctx, zone, update); apierrors.IsConflict(err) {
			return false, nil
		}
		return true, err
	})
	return serial, err
}

func (m *Mirror) tryToStore(ctx context.Context, zone record.ZoneKey, update challenge.Update) (serial int64, _ error) {
	var object v1alpha1.DNSRecord
	err := m.config.Client.Get(ctx, client.ObjectKey{Namespace: m.config.Namespace, Name: headName(zone)}, &object)
	if client.IgnoreNotFound(err) != nil {
		return 0, fmt.Errorf("read the DNSRecord with the SOA of %s: %w", zone.Domain, err)
	}
	h := decodeHead(zone, &object)
	if h == nil {
		return 0, errors.New("the leader has not written the DNSRecord with the zone's SOA yet; try again")
	}
	challenges, err := update.Apply(h.challenges, time.Now())
	if err != nil || slices.Equal(challenges, h.challenges) {
		return h.serial, err
	}
	h.serial, h.challenges = h.serial+1, challenges
	return h.serial, m.writeHead(ctx, h.encode(zone, m.config.Namespace, object.ResourceVersion))
}
