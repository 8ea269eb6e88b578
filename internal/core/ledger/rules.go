package ledger

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// rule returns what keeps a binding from its slot, if anything does. A rule changes nothing.
type rule func(*Ledger, *binding) claim.Problem

// keepRules are what a binding must pass to go on holding. The first problem wins.
var keepRules = []rule{
	onePTR,
	notDelegated,
	notForeign,
	clustersAgree,
	baseAgrees,
	func(l *Ledger, b *binding) claim.Problem {
		if b.holding && b.stored() {
			return claim.Problem{} // checkHolding keeps its records as they are.
		}
		return namespaceAgrees(l, b)
	},
	holderAgrees,
	poolsWhileWaiting,
	notTransferred,
}

// acquireRules are what it must pass to begin. They include the keepRules, so that no
// binding acquires a slot only to be released.
var acquireRules = slices.Concat(keepRules, []rule{
	holderKnown,
	notAwaited,
	notReserved,
	notPointedAt,
	notWithdrawnForAnother,
	vacated,
	underscoreNamesAgree,
	hasAddress,
	notPaused,
})

// judge reports whether a binding that does not hold its slot may acquire it, and gives it the
// sets that it would publish and its problem. It can have both, if only some sets are usable.
func (l *Ledger) judge(b *binding) bool {
	l.steps++
	b.stopWaiting()
	if b.problem = zoneRead(b); !b.problem.None() {
		return false
	}
	if !withinCapacity(b) {
		return false
	}
	if b.served() {
		return true
	}
	b.sets, b.problem = l.usableSets(b)
	if own := l.ownStoredSets(b); len(own) > 0 {
		b.sets, b.problem = own, claim.Problem{}
	}
	if b.succeeds() {
		if len(b.sets) == 0 && !b.problem.None() {
			return false
		}
		problem := l.firstProblem(b, successorRules)
		b.problem = cmp.Or(problem, b.problem)
		return problem.None()
	}
	if len(b.sets) > 0 || b.problem.None() {
		problem := l.firstProblem(b, acquireRules)
		b.problem = cmp.Or(problem, b.problem)
		return problem.None()
	}
	if b.problem.Cause == v1alpha1.CauseNameTaken || b.problem.Cause == v1alpha1.CauseDeletionPending || b.problem.InProgress() {
		// Say who has the name rather than which record is in the way, which may be another
		// namespace's business.
		b.sets = b.request.Sets
		b.problem = cmp.Or(l.firstProblem(b, keepRules), notAwaited(l, b), notReserved(l, b), b.problem)
	}
	return false
}

func (l *Ledger) firstProblem(b *binding, rules []rule) claim.Problem {
	for _, rule := range rules {
		if problem := rule(l, b); !problem.None() {
			return problem
		}
	}
	return claim.Problem{}
}

// conflict words every way of being too late for a name alike, since scripts
// match on the phrase.
func conflict(cause v1alpha1.Cause, b *binding, format string, args ...any) claim.Problem {
	return claim.Problemf(cause, "FQDN %s is configured with different values in DNS zone %s: %s",
		b.entry().name, b.zone().Domain, fmt.Sprintf(format, args...))
}

func taken(b *binding, format string, args ...any) claim.Problem {
	return conflict(v1alpha1.CauseNameTaken, b, format, args...)
}

// describe names a holder, but only to its own namespace.
func describe(holder record.Object, to *binding) string {
	switch {
	case holder == record.Object{}:
		return "an object that its marker does not name"
	case holder.Namespace != to.namespace():
		return "another namespace"
	}
	return holder.String()
}

func zoneRead(b *binding) claim.Problem { return waitForZone(b.entry().name, b.zone()) }

// waitForZone returns the problem of a name that depends on a zone which has not been read.
func waitForZone(name record.Name, z *zone) claim.Problem {
	switch {
	case z.read:
		return claim.Problem{}
	case z.fault != "":
		return backendError(name, z)
	default:
		return claim.Problemf(v1alpha1.CauseSyncing, "hostname %q waits until DNS zone %s has been read", name, z.Domain)
	}
}

func backendError(name record.Name, z *zone) claim.Problem {
	return claim.Problemf(v1alpha1.CauseBackendError, "hostname %q waits for the backend of DNS zone %s (%s); an admin finds more in DNSZone %s",
		name, z.Domain, z.fault, z.Name)
}

// hasAddress lets no object reserve a name before it has records for it.
func hasAddress(_ *Ledger, b *binding) claim.Problem {
	switch name, why := b.entry().name, b.request.NoTargetReason; {
	case len(b.sets) > 0:
		return claim.Problem{}
	case why != "":
		return claim.Problemf(v1alpha1.CauseNoAddress, "hostname %q waits for an address: %s", name, why)
	default:
		return claim.Problemf(v1alpha1.CauseNoAddress, "hostname %q waits for an address", name)
	}
}
