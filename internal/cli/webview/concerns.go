package webview

import (
	"cmp"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/inspect"
	"github.com/zonesmith/zonesmith/internal/cli/tracker"
)

// concern is a reason for a name to need attention. Each gets a group in the overview, and a
// choice in the filter by verdict.
type concern struct {
	// Word is its value in that filter.
	Word, Title string
	Tone        tone
	// of returns what is wrong with a row, or "" if it does not have this concern.
	of func(*tracker.Row) string
}

// concerns has the most urgent first.
var concerns = []concern{
	dangling,
	unhealthy,
	outcomeConcern(v1alpha1.Refused, "Refused"),
	outcomeConcern(v1alpha1.Pending, "Pending"),
	outcomeConcern(inspect.Unknown, "No verdict"),
}

func outcomeConcern(outcome v1alpha1.Outcome, title string) concern {
	return concern{string(outcome), title, verdictTone(outcome), func(row *tracker.Row) string {
		if row.Outcome != outcome {
			return ""
		}
		return cmp.Or(row.Message, string(outcome))
	}}
}

func verdictURL(word string) string { return filter{Verdict: word}.URL() }

// flag is a concern that a row has beside its verdict.
type flag struct {
	concern
	Why string
}

func flags(row *tracker.Row) (found []flag) {
	for _, c := range concerns {
		if why := c.of(row); why != "" && c.Word != string(row.Outcome) {
			found = append(found, flag{c, why})
		}
	}
	return found
}
