package ledger

import (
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
	report := claim.Report{Verdicts: c.verdicts(), Warnings: slices.Clone(c.Warnings), Written: c.written}
	for _, a := range c.bindings {
		for _, s := range a.sets {
			if kept, cut := a.at.cut(s); cut {
				report.Warnings = append(report.Warnings, claim.Problemf(v1alpha1.CauseTargetsDropped,
					"hostname %q has more %s records than DNS zone %s can hold; the first %d in sort order are published",
					s.Name, s.Type, a.at.zone.Domain, kept))
			}
		}
	}
	return report
}

// cut reports whether some of a set's targets found no room, alone or in a pool, and
// how many did.
func (e *entry) cut(s record.Set) (kept int, cut bool) {
	i, found := slices.BinarySearchFunc(e.desired, s, record.Compare)
	if !found || !s.Live() {
		return 0, false
	}
	// Only a share can lack a target other than the last.
	doubtful := s.Targets
	if !e.shared {
		doubtful = doubtful[len(doubtful)-1:]
	}
	return len(e.desired[i].Targets), slices.ContainsFunc(doubtful, func(t record.Target) bool { return !e.desired[i].Has(t.Value) })
}

// verdicts are in the order of the requests. A name in several views has the
// worst of its verdicts.
func (c *claimant) verdicts() []claim.Verdict {
	switch {
	case !c.Refusal.None():
		return []claim.Verdict{{Problem: c.Refusal}}
	case !c.ns.known:
		return []claim.Verdict{{Problem: claim.Problemf(v1alpha1.CauseSyncing, "the namespace has not been read yet")}}
	}

	worst := make(map[*claim.Request]claim.Problem, len(c.Requests))
	for _, s := range c.unbound {
		worst[s.request] = s.problem
	}
	for _, a := range c.bindings {
		if a.parent != nil && !a.parent.holding {
			continue // The parent's verdict says it all.
		}
		problem := a.verdict()
		if sofar, judged := worst[a.request]; !judged || problem.Severity() > sofar.Severity() {
			worst[a.request] = problem
		}
	}

	verdicts := make([]claim.Verdict, 0, len(worst))
	for i := range c.Requests {
		r := &c.Requests[i]
		if problem, judged := worst[r]; judged && !forgone(r, problem) {
			verdicts = append(verdicts, claim.Verdict{Name: r.Name, Problem: problem, Derived: r.Origin == claim.Derived})
		}
	}
	return verdicts
}

// forgone reports whether a problem says only that an optional name is not to be had.
func forgone(r *claim.Request, o claim.Problem) bool {
	return r.Optional && (o.Cause == v1alpha1.CauseNotAllowed || o.Cause == v1alpha1.CauseUnsupported)
}

// cause is that of the ask's verdict.
func (a *binding) cause() v1alpha1.Cause {
	switch e := a.at; {
	case !a.problem.None():
		return a.problem.Cause
	case !a.holding || e.pendingWrite == nil:
		return v1alpha1.CausePublished
	case e.refusal != "":
		return v1alpha1.CauseBackendRefused
	case e.zone.fault != "":
		return v1alpha1.CauseBackendError
	}
	return v1alpha1.CauseWriting
}

func (a *binding) verdict() claim.Problem {
	switch e, cause := a.at, a.cause(); {
	case !a.problem.None() || cause == v1alpha1.CausePublished:
		return a.problem
	case cause == v1alpha1.CauseBackendRefused:
		return claim.Problemf(cause, "hostname %q was not accepted by the backend of DNS zone %s: %s", e.name, e.zone.Domain, e.refusal)
	case cause == v1alpha1.CauseBackendError:
		return backendError(a)
	default:
		return claim.Problem{Cause: cause, Message: `hostname "` + string(e.name) + `" waits for the backend to accept it`}
	}
}
