package claim

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

// maxMessage bounds a summary's message, well below a condition's limit.
const maxMessage = 8 << 10

// Report is the verdicts and warnings of one object.
type Report struct {
	Verdicts []Verdict
	Warnings []Problem
	// Written says that this ledger has changed records for the object, rather
	// than found them all in place.
	Written bool
	// PTRUnknown says that a reverse zone has yet to be read, which may show a reason for a warning.
	PTRUnknown bool
	// Paused says that the object itself is paused.
	Paused bool
}

// Summary is a report in the form of a condition.
type Summary struct {
	Ready   bool
	Reason  string
	Message string
	// Cause is that of the worst verdict.
	Cause v1alpha1.Cause
}

// Awaits reports whether any name has this cause.
func (r Report) Awaits(cause v1alpha1.Cause) bool {
	return slices.ContainsFunc(r.Verdicts, func(v Verdict) bool { return v.Cause == cause })
}

// Summary sums the verdicts up. It is zero if there are none.
func (r Report) Summary() Summary {
	if len(r.Verdicts) == 0 {
		return Summary{}
	}
	worst := slices.MaxFunc(r.Verdicts, func(a, b Verdict) int { return a.Severity() - b.Severity() })
	s := Summary{Cause: worst.Cause}
	switch worst.Outcome() {
	case v1alpha1.Refused:
		s.Reason = v1alpha1.ReasonFailed
	case v1alpha1.Pending:
		s.Reason = v1alpha1.ReasonPending
	case v1alpha1.Skipped:
		s.Ready, s.Reason = true, v1alpha1.ReasonConfigured
	case v1alpha1.Published:
		s.Ready, s.Reason, s.Cause = true, v1alpha1.ReasonConfigured, v1alpha1.CausePublished
	}

	// Every name that is not published is mentioned, the worst first. Work under
	// way is not, unless it is all there is to say.
	verdicts := slices.Clone(r.Verdicts)
	slices.SortStableFunc(verdicts, func(a, b Verdict) int { return b.Severity() - a.Severity() })
	var messages []string
	for _, v := range verdicts {
		if !v.None() && (!v.InProgress() || worst.InProgress()) {
			messages = append(messages, v.Message)
		}
		// A withheld name waits for another name, so report that name's cause.
		if s.Cause == v1alpha1.CauseWithheld && v.Outcome() == v1alpha1.Pending {
			s.Cause = v.Cause
		}
	}
	for _, w := range r.Warnings {
		if w.Cause == v1alpha1.CauseAllTargetsUnhealthy {
			messages = append(messages, w.Message)
		}
	}
	s.Message = join(messages)
	return s
}

// join lists as many messages as fit, and counts the rest.
func join(messages []string) string {
	size := 0
	for i, message := range messages {
		if size += len(message) + len(". "); size > maxMessage && i > 0 {
			return fmt.Sprintf("%s. And %d more", strings.Join(messages[:i], ". "), len(messages)-i)
		}
	}
	return strings.Join(messages, ". ")
}

// Count returns how many names have a cause.
func (r Report) Count(cause v1alpha1.Cause) (names int) {
	for _, v := range r.Verdicts {
		if v.Cause == cause {
			names++
		}
	}
	return names
}
