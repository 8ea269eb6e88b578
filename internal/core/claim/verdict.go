package claim

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Problem is why a name is not published as asked. The zero value is none.
type Problem struct {
	Cause v1alpha1.Cause
	// Message names the cause and the remedy. The claimant's namespace reads
	// it, so it says nothing of other namespaces.
	Message string
}

// Problemf makes a problem with a formatted message.
func Problemf(cause v1alpha1.Cause, format string, args ...any) Problem {
	return Problem{Cause: cause, Message: fmt.Sprintf(format, args...)}
}

// None reports whether there is no problem.
func (p Problem) None() bool { return p.Cause == "" }

// Outcome returns the outcome of a name that has this problem.
func (p Problem) Outcome() v1alpha1.Outcome {
	if p.None() {
		return v1alpha1.Published
	}
	return p.Cause.Outcome()
}

// Severity orders problems: none, skipped, pending, refused. A pending one that
// will pass by itself in a moment ranks below the rest.
func (p Problem) Severity() int {
	order := []v1alpha1.Outcome{v1alpha1.Published, v1alpha1.Skipped, v1alpha1.Pending, v1alpha1.Refused}
	severity := 2 * slices.Index(order, p.Outcome())
	if p.InProgress() {
		severity--
	}
	return severity
}

// InProgress reports whether the problem is only work that is under way.
func (p Problem) InProgress() bool {
	return p.Cause == v1alpha1.CauseSyncing || p.Cause == v1alpha1.CauseWriting
}

// Verdict is the outcome for one claimed name.
type Verdict struct {
	// Name is empty if the text was no name, or the whole claim is meant.
	Name record.Name
	Problem
	// Derived says that the name was made from another.
	Derived bool
}

// Quote makes a user's text safe to show: escaped, and cut to the length of the
// longest name.
func Quote(text string) string {
	if len(text) > record.MaxNameLength {
		return strconv.Quote(text[:record.MaxNameLength]) + "..."
	}
	return strconv.Quote(text)
}
