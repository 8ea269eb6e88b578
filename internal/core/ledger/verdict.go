package ledger

import (
	"cmp"
	"slices"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Report returns the verdict on each of an object's names. It is empty for an
// object that asks for none.
func (l *Ledger) Report(object record.Object) claim.Report {
	c := l.claimants[object]
	if c == nil {
		return claim.Report{}
	}
	report := claim.Report{Verdicts: c.verdicts(), Warnings: slices.Clone(c.Warnings), Written: c.written, Paused: c.Paused}
	for _, b := range c.bindings {
		if warning := b.transferWarning(); !warning.None() && (len(report.Warnings) == 0 || report.Warnings[len(report.Warnings)-1] != warning) {
			report.Warnings = append(report.Warnings, warning)
		}
		if b.member != nil {
			report.Warnings = append(report.Warnings, b.member.warnings...)
		}
		report.Warnings = append(report.Warnings, b.danglingWarnings()...)
		report.PTRUnknown = report.PTRUnknown || b.isDerivedPTR() && !b.zone().read
		if warning := b.ptrWarning(); !warning.None() {
			report.Warnings = append(report.Warnings, warning)
		}
		for _, set := range b.sets {
			if kept, cut := b.slot.cut(set); cut && b.holding && b.withdrawn() == nil {
				report.Warnings = append(report.Warnings, claim.Problemf(v1alpha1.CauseTargetsDropped,
					"hostname %q has more %s records than DNS zone %s can hold; the first %d in sort order are published",
					set.Name, set.Type, b.zone().Domain, kept))
			}
		}
	}
	if warning := c.missingPTRWarning(); !warning.None() {
		report.Warnings = append(report.Warnings, warning)
	}
	return report
}

// cut reports whether some of a set's targets found no room, alone or in a pool, and
// how many did.
func (s *slot) cut(set record.Set) (kept int, cut bool) {
	i := indexOf(s.entry.desired, set.Key())
	if i < 0 || !set.Live() {
		return 0, false
	}
	if s.steering != nil {
		t, desired := s.steering.tiers[requestedKey(set)], s.entry.desired[i]
		return len(desired.Targets), t != nil && !hasOneTarget(set) &&
			slices.ContainsFunc(set.Targets, func(target record.Target) bool { return t.values.Has(target.Value) && !desired.Has(target.Value) })
	}
	// Only a share can lack a target other than the last.
	desired, mayLack := s.entry.desired[i], set.Targets
	if !s.shared {
		mayLack = mayLack[len(mayLack)-1:]
	}
	return len(desired.Targets), slices.ContainsFunc(mayLack, func(t record.Target) bool { return !desired.Has(t.Value) })
}

// partVerdict is the verdict on one binding or one unbound part of a request.
type partVerdict struct {
	index int
	// group is empty for an unbound part.
	group group
	claim.Problem
}

// verdicts has one for each name, in the order of the requests.
func (c *claimant) verdicts() []claim.Verdict {
	switch {
	case !c.Refusal.None():
		return []claim.Verdict{{Problem: c.Refusal}}
	case !c.ns.known:
		return []claim.Verdict{{Problem: claim.Problemf(v1alpha1.CauseSyncing, "the namespace has not been read yet")}}
	}

	parts := make([]partVerdict, 0, len(c.unbound)+len(c.bindings))
	for _, u := range c.unbound {
		parts = append(parts, partVerdict{index: u.index, Problem: u.problem})
	}
	for _, b := range c.bindings {
		if b.reported() {
			parts = append(parts, partVerdict{b.index, b.slot.group, b.verdict()})
		}
	}
	slices.SortStableFunc(parts, func(a, b partVerdict) int { return cmp.Or(a.index-b.index, b.Severity()-a.Severity()) })

	verdicts := make([]claim.Verdict, 0, len(c.Requests))
	for start, end := 0, 0; start < len(parts); start = end {
		for end < len(parts) && parts[end].index == parts[start].index {
			end++
		}
		if r, problem := &c.Requests[parts[start].index], combine(parts[start:end]); !forgone(r, problem.Cause) {
			verdicts = append(verdicts, claim.Verdict{Name: r.Name, Problem: problem, Derived: r.Origin == claim.Derived})
		}
	}
	return c.withKept(verdicts)
}

// combine returns the verdict on a name, given those on its parts, worst first. It has the cause
// of the worst, and the message of each record type that is refused in some view.
func combine(parts []partVerdict) claim.Problem {
	worst := parts[0].Problem
	for i, part := range parts[1:] {
		said := slices.ContainsFunc(parts[:i+1], func(earlier partVerdict) bool {
			return earlier.Message == part.Message || part.group != "" && earlier.group == part.group
		})
		if !said && part.Outcome() == v1alpha1.Refused {
			worst.Message += ". " + part.Message
		}
	}
	return worst
}

// forgone reports whether a cause says only that an optional name is not to be had.
func forgone(r *claim.Request, cause v1alpha1.Cause) bool {
	return r.Optional && (cause == v1alpha1.CauseNotAllowed || cause == v1alpha1.CauseUnsupported)
}

// reported is false for a derived name whose parent is not held, since the parent's verdict says it all,
// and for a derived PTR record, which has only warnings.
func (b *binding) reported() bool { return b.parent == nil || b.parent.holding && !b.isDerivedPTR() }

// cause is that of the binding's verdict.
func (b *binding) cause() v1alpha1.Cause {
	switch e := b.entry(); {
	case !b.problem.None():
		return b.problem.Cause
	case b.holding && b.slot.backendRefusal() != "":
		return v1alpha1.CauseBackendRefused
	case b.withdrawn() != nil:
		return v1alpha1.CauseWithdrawn
	case !b.holding || !b.unconfirmed || e.pendingWrite == nil:
		return v1alpha1.CausePublished
	case b.heldBack():
		return v1alpha1.CausePaused
	case e.zone.fault != "":
		return v1alpha1.CauseBackendError
	}
	return v1alpha1.CauseWriting
}

func (b *binding) verdict() claim.Problem {
	switch e, cause := b.entry(), b.cause(); {
	case b.ready():
		return b.transferPending()
	case !b.problem.None() || cause == v1alpha1.CausePublished:
		return b.problem
	case cause == v1alpha1.CauseBackendRefused:
		return claim.Problemf(cause, "hostname %q was not accepted by the backend of DNS zone %s: %s", e.name, e.zone.Domain, b.slot.backendRefusal())
	case cause == v1alpha1.CauseWithdrawn:
		return b.withdrawn().withdrawal()
	case cause == v1alpha1.CausePaused:
		return zonePaused(e)
	case cause == v1alpha1.CauseBackendError:
		return backendError(e.name, e.zone)
	default:
		return waitsForBackend(e.name)
	}
}

func waitsForBackend(name record.Name) claim.Problem {
	return claim.Problem{Cause: v1alpha1.CauseWriting, Message: `hostname "` + string(name) + `" waits for the backend to accept it`}
}
