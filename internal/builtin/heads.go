package builtin

import (
	"context"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend/open"
	"github.com/zonesmith/zonesmith/internal/builtin/config"
	"github.com/zonesmith/zonesmith/internal/builtin/store"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
	"github.com/zonesmith/zonesmith/internal/nameserver/challenge"
	"github.com/zonesmith/zonesmith/internal/nameserver/transfer"
	"github.com/zonesmith/zonesmith/internal/nameserver/tsig"
)

// reconcileHead keeps a built-in zone's head current: the DNSRecord that has the SOA, the NS
// records, the glue and the ACME challenges.
func (a *Authority) reconcileHead(ctx context.Context, key record.ZoneKey) error {
	z, served := a.served.get(key)
	if !served || a.DryRun {
		return nil
	}
	if err := a.services.watchFor(ctx, z.Spec); err != nil {
		return err
	}
	spec, _ := a.services.resolve(ctx, z.Spec) // Status reports the fault.
	inTerm := a.term.Load() != nil
	leading := inTerm && a.Lease.Held()
	if inTerm && !leading {
		// Poll, since no event says that the lease has been renewed after all.
		a.heads.AddAfter(key, time.Second)
	}
	requeueAfter, err := a.mirror.ReconcileHead(ctx, store.HeadSpec{Zone: key, Spec: spec, Leading: leading})
	if err != nil {
		a.queueStatus(key)
	} else if requeueAfter > 0 {
		a.heads.AddAfter(key, requeueAfter)
	}
	return err
}

func (a *Authority) serviceChanged(name string) {
	for _, key := range a.served.usersOf(name) {
		a.heads.Add(key)
		a.queueStatus(key)
	}
}

func (a *Authority) queueStatus(key record.ZoneKey) {
	z, served := a.served.get(key)
	if t := a.term.Load(); served && t != nil {
		t.QueueStatus(z.name)
	}
}

// Secondaries returns the health of the secondaries that a zone notifies, as far as it is known.
// Only the leader knows it.
func (a *Authority) Secondaries(z config.Zone) (_ []transfer.Health, complete bool) {
	t := a.term.Load()
	switch {
	case t == nil || a.DryRun:
		return nil, false
	case z.Spec == nil:
		return nil, true
	}
	return t.monitor.Health(z.ZoneKey)
}

// Status is the name server's part of a zone's status.
type Status struct {
	Delegation []string
	// Fault keeps no name from being published.
	Fault *zoneset.Fault
	// Behind says that the zone is about to answer with its new settings.
	Behind bool
}

// Status returns the zero Status for a zone with another backend.
func (a *Authority) Status(ctx context.Context, z config.Zone) (s Status) {
	if z.Spec == nil || a.DryRun {
		return s
	}
	if a.services.syncing(z.Spec) {
		return Status{Delegation: a.mirror.Apex(z.ZoneKey).Delegation(), Behind: true}
	}
	head := store.HeadSpec{Zone: z.ZoneKey, Leading: true}
	head.Spec, s.Fault = a.services.resolve(ctx, z.Spec)
	if _, err := z.Access(func(key v1alpha1.TSIG) (tsig.Key, error) { return a.readKey(ctx, key) }); err != nil {
		s.Fault = zoneset.Faultf(open.Reason(err), "%v", err)
	}
	var err error
	if s.Behind, err = a.mirror.Behind(head); err != nil {
		s.Fault = zoneset.Faultf(v1alpha1.ReasonBackendError, "%v", err)
	}
	s.Delegation = a.mirror.Apex(z.ZoneKey).Delegation()
	return s
}

// headMaker gives a view with no settings of its own a head, when another view's key brings it its first challenge.
type headMaker struct {
	*store.Mirror
	authority *Authority
}

func (h headMaker) Update(ctx context.Context, zone record.ZoneKey, update challenge.Update) error {
	if z, served := h.authority.served.get(zone); served {
		if err := h.EnsureHead(ctx, zone, z.Spec); err != nil {
			return err
		}
	}
	return h.Mirror.Update(ctx, zone, update)
}
