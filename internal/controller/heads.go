package controller

import (
	"context"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/builtin/store"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
)

// tend keeps a built-in zone's head current: the DNSRecord that has the SOA, the NS
// records, the glue and the ACME challenges.
func (a *authority) tend(ctx context.Context, key zoneID) error {
	z, served := (*a.served.Load())[key]
	if !served || a.DryRun {
		return nil
	}
	if err := a.services.watchFor(ctx, inputsOf(z).Backend.Builtin); err != nil {
		return err
	}
	spec, _ := a.services.resolve(ctx, inputsOf(z).Backend.Builtin) // The status has the fault.
	inTerm := a.leader.Load() != nil
	leading := inTerm && a.lease.Held()
	if inTerm && !leading {
		// Nothing else would say that the lease has been renewed after all.
		a.heads.AddAfter(key, time.Second)
	}
	again, err := a.mirror.ReconcileHead(ctx, store.HeadSpec{Domain: z.Domain, View: z.View, Spec: spec, Leading: leading})
	if err != nil {
		a.restate(key)
	} else if again > 0 {
		a.heads.AddAfter(key, again)
	}
	return err
}

func (a *authority) tendAll() {
	for key := range *a.served.Load() {
		a.heads.Add(key)
	}
}

func (a *authority) serviceChanged() {
	for key, z := range *a.served.Load() {
		if namesService(inputsOf(z).Backend.Builtin) {
			a.heads.Add(key)
			a.restate(key)
		}
	}
}

// restate has the leader write a zone's status.
func (a *authority) restate(key zoneID) {
	if z, served := (*a.served.Load())[key]; served {
		if l := a.leader.Load(); l != nil {
			l.zones.status.Add(z.Name)
		}
	}
}

// serving is the name server's part of a zone's status.
type serving struct {
	delegation []string
	// fault keeps no name from being published.
	fault *zoneset.Fault
	// behind says that the zone is about to answer with its new settings.
	behind bool
}

func (a *authority) serving(ctx context.Context, z zoneset.Zone) (s serving) {
	if inputsOf(z).Backend.Builtin == nil || z.Invalid != nil || a.DryRun {
		return s
	}
	if a.services.awaited(inputsOf(z).Backend.Builtin) {
		return serving{delegation: a.mirror.Apex(z.Domain, z.View).Delegation(), behind: true}
	}
	duty := store.HeadSpec{Domain: z.Domain, View: z.View, Leading: true}
	duty.Spec, s.fault = a.services.resolve(ctx, inputsOf(z).Backend.Builtin)
	if _, err := a.access(ctx, z); err != nil {
		s.fault = openFault(err)
	}
	var err error
	if s.behind, err = a.mirror.Behind(duty); err != nil {
		s.fault = zoneset.Faultf(v1alpha1.ReasonBackendError, "%v", err)
	}
	s.delegation = a.mirror.Apex(z.Domain, z.View).Delegation()
	return s
}
