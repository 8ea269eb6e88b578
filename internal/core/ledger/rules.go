package ledger

import (
	"fmt"
	"slices"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// rule returns what stands in an ask's way, if anything does. The first
// problem wins.
type rule func(*Ledger, *binding) claim.Problem

// stayRules are what an ask must pass to keep its seat.
var stayRules = []rule{
	notDelegated,
	notForeign,
	clustersAgree,
	subjectAgrees,
	holderAgrees,
}

// joinRules are what it must pass to get one. They include the stayRules, so
// nobody is seated only to be unseated.
var joinRules = slices.Concat(
	[]rule{zoneRead, func(_ *Ledger, a *binding) claim.Problem { return unusable(a) }},
	stayRules,
	[]rule{
		func(_ *Ledger, a *binding) claim.Problem { return collision(a) },
		holderKnown,
		notAwaited,
		notReserved,
		familyAgrees,
		hasAddress,
	},
)

// judge returns what keeps an ask from being published.
func (l *Ledger) judge(a *binding) claim.Problem {
	if a.served() {
		return claim.Problem{}
	}
	return firstProblem(l, a, joinRules)
}

func firstProblem(l *Ledger, a *binding, rules []rule) claim.Problem {
	for _, rule := range rules {
		if problem := rule(l, a); !problem.None() {
			return problem
		}
	}
	return claim.Problem{}
}

// conflict words every way of being too late for a name alike, since scripts
// match on the phrase.
func conflict(cause v1alpha1.Cause, a *binding, format string, args ...any) claim.Problem {
	return claim.Problemf(cause, "FQDN %s is configured with different values in DNS zone %s: %s",
		a.at.name, a.at.zone.Domain, fmt.Sprintf(format, args...))
}

func taken(a *binding, format string, args ...any) claim.Problem {
	return conflict(v1alpha1.CauseNameTaken, a, format, args...)
}

// describe names a holder, but only to its own namespace.
func describe(holder record.Object, to *binding) string {
	switch {
	case holder == record.Object{}:
		return "an object that its marker does not name"
	case holder.Namespace != to.by.Object.Namespace:
		return "another namespace"
	}
	return holder.String()
}

func zoneRead(_ *Ledger, a *binding) claim.Problem {
	switch z := a.at.zone; {
	case z.read:
		return claim.Problem{}
	case z.fault != "":
		return backendError(a)
	default:
		return claim.Problemf(v1alpha1.CauseSyncing, "hostname %q waits until DNS zone %s has been read", a.at.name, z.Domain)
	}
}

func backendError(a *binding) claim.Problem {
	return claim.Problemf(v1alpha1.CauseBackendError, "hostname %q waits for the backend of DNS zone %s (%s); an admin finds more in DNSZone %s",
		a.at.name, a.at.zone.Domain, a.at.zone.fault, a.at.zone.Name)
}

// unusable returns why the request's records could not be published, whoever
// held the name.
func unusable(a *binding) claim.Problem {
	e, can := a.at, a.at.zone.abilities
	invalid := func(why string) claim.Problem {
		return claim.Problemf(v1alpha1.CauseInvalidTarget, "hostname %q %s", e.name, why)
	}
	unsupported := func(why string) claim.Problem {
		return claim.Problemf(v1alpha1.CauseUnsupported, "hostname %q cannot be stored in DNS zone %s: %s", e.name, e.zone.Domain, why)
	}
	if !a.request.Refusal.None() {
		return a.request.Refusal
	}
	for _, s := range a.request.Sets {
		switch {
		case s.Type == record.CNAME && s.Has(e.name.FQDN()):
			return invalid("would be a CNAME to itself; give another target")
		case s.Type == record.CNAME && e.parent == nil && !can.Aliases:
			return invalid("is the zone's apex, which cannot be a CNAME; give addresses as the target")
		case s.Type == record.NS && e.parent == nil:
			return invalid("is the zone's apex, whose NS records belong to the zone's admin")
		case (s.Type == record.CNAME || s.Type == record.NS) && slices.ContainsFunc(a.request.Sets, func(t record.Set) bool { return t.Type != s.Type }):
			return invalid(fmt.Sprintf("cannot have other records beside %s records", s.Type))
		case s.Type == record.NS && !has(a.sets, record.NS) && hidesOthers(a):
			return taken(a, "a delegation here would hide other people's names below it")
		case !slices.Contains(can.Types, s.Type):
			return unsupported(fmt.Sprintf("its backend has no %s records", s.Type))
		case s.ID != "" && !can.SetIDs:
			return unsupported("its backend has no set identifiers; remove set-identifier")
		}
		s = e.fit(s)
		if err := e.check(s); err != nil {
			return unsupported(err.Error())
		}
		if _, wanting := s.Settings.Get().Limit(e.zone.Privileges); wanting != "" {
			return claim.Problemf(v1alpha1.CauseNotAllowed,
				"hostname %q may not use the annotation %s; remove it, or have an admin list it in spec.allowAnnotations of DNSZone %s",
				e.name, wanting, e.zone.Name)
		}
	}
	return claim.Problem{}
}

// check asks the backend whether it could store a fitted set.
func (e *entry) check(s record.Set) error {
	can := e.zone.abilities
	if can.Check != nil {
		if err := can.Check(s); err != nil {
			return err
		}
	}
	// Records that were taken over follow their address, even where we could not have made them.
	there := func(stored record.Set) bool { return stored.Live() && slot(stored) == slot(s) }
	if can.CheckNew == nil || s.Type.DirectsTraffic() && slices.ContainsFunc(e.ours(), there) {
		return nil
	}
	return can.CheckNew(s)
}

func holderKnown(l *Ledger, a *binding) claim.Problem {
	if kind, absent := l.unsyncedKind(a.at); absent {
		return claim.Problemf(v1alpha1.CauseSyncing, "hostname %q waits until every %s has been read", a.at.name, kind)
	}
	return claim.Problem{}
}

func notReserved(_ *Ledger, a *binding) claim.Problem {
	e := a.at
	if e.reservation == nil || e.reservation.namespace == a.by.Object.Namespace || e.zone.MergeAlways {
		return claim.Problem{}
	}
	if _, ends := e.reservedUntil(); !ends {
		return conflict(v1alpha1.CauseNameReserved, a, "its records are kept for another namespace; choose another name")
	}
	return conflict(v1alpha1.CauseNameReserved, a,
		"another namespace has freed it and may take it back within %s; wait, or choose another name", e.zone.ReserveFor)
}

func hasAddress(_ *Ledger, a *binding) claim.Problem {
	if len(a.request.Sets) > 0 {
		return claim.Problem{}
	}
	if lack := a.request.NoTargetReason; lack != "" {
		return claim.Problemf(v1alpha1.CauseNoAddress, "hostname %q waits for an address: %s", a.at.name, lack)
	}
	return claim.Problemf(v1alpha1.CauseNoAddress, "hostname %q waits for an address", a.at.name)
}
