package webview

import (
	"fmt"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
)

// tone is the CSS class that gives something its colour and its sign.
type tone string

const (
	good    tone = "good"
	warn    tone = "warn"
	bad     tone = "bad"
	neutral tone = "neutral"
)

func verdictTone(outcome v1alpha1.Outcome) tone {
	switch outcome {
	case v1alpha1.Published:
		return good
	case v1alpha1.Pending:
		return warn
	case v1alpha1.Refused:
		return bad
	default:
		return neutral
	}
}

// outcomes are counts that a page draws as a bar.
type outcomes struct{ plan.Counts }

// segment is a part of a bar, in percent of its length.
type segment struct {
	Tone         tone
	Start, Width float64
}

// Bar gives each outcome that occurs a visible part, even one name among thousands.
func (o outcomes) Bar() (bar []segment) {
	const least = 2.0
	tones, counts := []tone{good, warn, bad, neutral}, []int{o.Published, o.Pending, o.Refused, o.Skipped + o.Unknown}
	rest := 100.0
	for _, n := range counts {
		rest -= least * float64(min(n, 1))
	}
	var start float64
	for i, n := range counts {
		if n > 0 {
			width := least + rest*float64(n)/float64(o.Total())
			bar, start = append(bar, segment{tones[i], start, width}), start+width
		}
	}
	return bar
}

// targets reads "192.0.2.1, 192.0.2.2 and 3 more".
func targets(r plan.Records) string {
	const most = 2
	if len(r.Values) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(r.Values[:most], ", "), len(r.Values)-most)
	}
	return strings.Join(r.Values, ", ")
}
