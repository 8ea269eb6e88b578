package ledger

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// usableSets returns those of a binding's sets that could be published, whoever held the slot,
// and the problem of the first that could not.
func (l *Ledger) usableSets(b *binding) (usable []record.Set, problem claim.Problem) {
	r := b.request
	if !r.Refusal.None() {
		return nil, r.Refusal
	}
	if len(r.Malformed) > 0 {
		problem = r.Malformed[0].Problem
	}
	usable = r.Sets
	for _, set := range r.Sets {
		if fault := l.setProblem(b, set); !fault.None() {
			problem = cmp.Or(problem, fault)
			usable = filter(usable, func(other record.Set) bool { return other.Key() != set.Key() })
		}
	}
	return usable, problem
}

// setProblem returns why one set that a binding asks for cannot be published.
func (l *Ledger) setProblem(b *binding, set record.Set) claim.Problem {
	e := b.entry()
	fitted := e.fit(set)
	if problem := cmp.Or(wellFormed(e, set), standsAlone(b, fitted), storable(e, fitted), l.hidesNobody(b, set)); !problem.None() {
		return problem
	}
	if _, missing := fitted.Settings.Get().Limit(e.zone.Privileges); missing != "" {
		return claim.Problemf(v1alpha1.CauseNotAllowed,
			"hostname %q may not use the annotation %s; remove it, or have an admin list it in spec.allowAnnotations of DNSZone %s",
			e.name, missing, e.zone.Name)
	}
	return hasRoom(b, fitted)
}

func invalid(e *entry, why string) claim.Problem {
	return claim.Problemf(v1alpha1.CauseInvalidTarget, "hostname %q %s", e.name, why)
}

// wellFormed refuses a set that DNS does not allow at this name.
func wellFormed(e *entry, set record.Set) claim.Problem {
	switch {
	case set.Type == record.CNAME && set.Has(e.name.FQDN()):
		return invalid(e, "would be a CNAME to itself; give another target")
	case set.Type == record.CNAME && e.isApex() && !e.zone.abilities.Aliases:
		return invalid(e, "is the zone's apex, which cannot be a CNAME; give addresses as the target")
	case set.Type == record.NS && e.isApex():
		return invalid(e, "is the zone's apex, whose NS records belong to the zone's admin")
	case set.Type == record.NS && e.name.IsWildcard():
		return invalid(e, "is a wildcard, which cannot be delegated; choose another name")
	case set.Type == record.DS && e.isApex():
		return invalid(e, "is the zone's apex, whose DS records belong in the parent zone")
	case set.Type == record.DNAME && e.name.IsWildcard():
		return invalid(e, "is a wildcard, which cannot have a DNAME record (RFC 6672, section 3.3)")
	}
	return claim.Problem{}
}

// standsAlone refuses a new CNAME or delegation whose own object asks for other records at the
// name. One that the object publishes already stays, and hasRoom refuses the others.
func standsAlone(b *binding, set record.Set) claim.Problem {
	e := b.entry()
	if !e.exclusive(set) || b.holding && slices.ContainsFunc(b.sets, func(held record.Set) bool { return e.exclusive(e.fit(held)) }) {
		return claim.Problem{}
	}
	for other := range e.bindings() {
		if other.claimant == b.claimant && slices.ContainsFunc(other.request.Sets, func(asked record.Set) bool {
			return asked.Type != set.Type && e.collides(set, e.fit(asked))
		}) {
			return notBeside(e, set.Type)
		}
	}
	return claim.Problem{}
}

func notBeside(e *entry, exclusive record.Type) claim.Problem {
	return invalid(e, fmt.Sprintf("cannot have other records beside %s records", exclusive))
}

// storable refuses a fitted set that the zone's backend cannot store.
func storable(e *entry, set record.Set) claim.Problem {
	can := e.zone.abilities
	var err error
	switch {
	case !slices.Contains(can.Types, set.Type):
		err = fmt.Errorf("its backend has no %s records", set.Type)
	case set.ID != "" && !can.SetIDs:
		err = fmt.Errorf("its backend has no set identifiers; remove set-identifier from its %s records", set.Type)
	case can.Check != nil:
		err = can.Check(set)
	}
	// Records that were taken over follow their object, even where we could not have made them.
	takenOver := slices.ContainsFunc(e.observedParts, func(stored record.Set) bool {
		return stored.Live() && e.zone.Owns(stored) && answersAs(stored) == answersAs(set)
	})
	if err == nil && can.CheckNew != nil && (!takenOver || set.Type == record.TXT) {
		err = can.CheckNew(set)
	}
	if err == nil {
		return claim.Problem{}
	}
	return claim.Problemf(v1alpha1.CauseUnsupported, "hostname %q cannot be stored in DNS zone %s: %v", e.name, e.zone.Domain, err)
}

// hasRoom refuses a fitted set that cannot stand beside what else is at the name. Unlike the
// other checks it also applies to the last good sets of a holder.
func hasRoom(b *binding, set record.Set) claim.Problem {
	e := b.entry()
	for _, other := range e.observedParts {
		pooled := e.zone.theirShare(other) && b.slot.group.contains(other)
		if other.Live() && !e.zone.manages(other) && !pooled && e.collides(set, other) && !b.mayReplace(other) {
			remedy := "give targets that can stand beside it"
			if b.slot.group.contains(other) {
				remedy = b.remedy(other)
			}
			return taken(b, "someone else's %s record leaves no room for the %s record; choose another name, or %s", other.Type, set.Type, remedy)
		}
	}
	for _, s := range e.slots {
		if s != b.slot {
			if problem := s.leavesRoom(b, set); !problem.None() {
				return problem
			}
		}
	}
	return fitsDelegation(b, set)
}

// leavesRoom judges a fitted set of a binding to another slot of the same name.
func (s *slot) leavesRoom(b *binding, set record.Set) claim.Problem {
	e, holder := s.entry, s.holder()
	others := s.protected()
	if holder != nil {
		others = holder.sets
	}
	i := slices.IndexFunc(others, func(other record.Set) bool { return e.collides(set, e.fit(other)) })
	switch {
	case i < 0, s.goesWithHandover(b), b.succeeds() && (holder == nil || holder.namespace() != b.namespace()):
		return claim.Problem{}
	case b.holding && e.storesType(set) && !e.storesType(e.fit(others[i])):
		// Of two holders whose sets collide, the one whose records are in the backend stays.
		return claim.Problem{}
	case holder == nil:
		return waitForDeletion(e, others[i].Type)
	case holder.claimant != b.claimant:
		return taken(b, "%s has %s records there, which leave no room for the %s record; choose another name",
			describe(holder.object(), b), others[i].Type, set.Type)
	case b.claimant.Paused:
		return objectPaused(e)
	case e.exclusive(set):
		return notBeside(e, set.Type)
	default:
		return notBeside(e, others[i].Type)
	}
}

func waitForDeletion(e *entry, t record.Type) claim.Problem {
	return claim.Problemf(v1alpha1.CauseDeletionPending,
		"hostname %q waits until its old %s records have been deleted; the DNSZone's status says if the brake holds them", e.name, t)
}

// fit returns a set as the entry can hold it: a CNAME is an alias at the apex and
// where the backend prefers one, and of too many targets the first in sort order stay.
func (e *entry) fit(set record.Set) record.Set {
	can := e.zone.abilities
	set.Alias = can.StoresAsAlias(set, e.isApex())
	allowed, _ := set.Settings.Get().Limit(can.Privileges)
	set.Settings = allowed.Ref()
	if can.MaxTargets > 0 && len(set.Targets) > can.MaxTargets {
		set.Targets = set.Targets[:can.MaxTargets]
	}
	return set.WithinMessage()
}
