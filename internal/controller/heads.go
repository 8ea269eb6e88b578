package controller

import (
	"context"

	"github.com/zonesmith/zonesmith/internal/backend/builtin"
	"github.com/zonesmith/zonesmith/internal/roster"
)

// tend sees to the head of a built-in zone.
func (a *authority) tend(ctx context.Context, key zoneKey) error {
	z, served := (*a.served.Load())[key]
	if !served || a.DryRun {
		return nil
	}
	if err := a.services.watchFor(ctx, z.Inputs.Backend.Builtin); err != nil {
		return err
	}
	spec, _ := a.services.resolve(ctx, z.Inputs.Backend.Builtin) // The status has the fault.
	leading := a.leader.Load() != nil && a.lease.Held()
	again, err := a.mirror.Tend(ctx, builtin.Duty{Domain: z.Domain, View: z.View, Spec: spec, Leading: leading})
	if again > 0 {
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
		if namesService(z.Inputs.Backend.Builtin) {
			a.heads.Add(key)
			a.restate(key)
		}
	}
}

// restate has the leader write a zone's status.
func (a *authority) restate(key zoneKey) {
	if z, served := (*a.served.Load())[key]; served {
		if l := a.leader.Load(); l != nil {
			l.zones.status.Add(z.Name)
		}
	}
}

// standing returns the name server's part of a zone's status: the records for the
// parent, and a fault that keeps no name from being published.
func (a *authority) standing(ctx context.Context, z roster.Zone) (delegation []string, fault *roster.Fault) {
	if z.Inputs.Backend.Builtin == nil || z.Unfit != nil {
		return nil, nil
	}
	_, fault = a.services.resolve(ctx, z.Inputs.Backend.Builtin)
	if _, err := a.access(ctx, z); err != nil {
		fault = openFault(err)
	}
	return a.mirror.Apex(z.Domain, z.View).Delegation(), fault
}
