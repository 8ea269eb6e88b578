package webview

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/tracker"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
)

var unhealthy = concern{"Unhealthy", "Unhealthy", warn, func(row *tracker.Row) string {
	var failing []string
	for _, t := range row.Targets {
		if ledger.Failing(t) && t.Answered {
			failing = append(failing, fmt.Sprintf("%s is answered all the same: %s", t.Target, t.Message))
		} else if ledger.Failing(t) {
			failing = append(failing, fmt.Sprintf("%s is out of the answer: %s", t.Target, t.Message))
		}
	}
	return strings.Join(failing, ". ")
}}

// target is one that health, priority, weight or failover choose among.
type target struct{ v1alpha1.TargetStatus }

func (t target) Tone() tone {
	switch {
	case ledger.Failing(t.TargetStatus):
		return bad
	case t.Reason == v1alpha1.TargetActive:
		return good
	case t.Reason == v1alpha1.TargetRecovering:
		return warn
	}
	return neutral
}

// targetsOf lists each once, though several objects may be told of another cluster's.
func targetsOf(rows []*tracker.Row) (all []target) {
	for _, row := range rows {
		for _, t := range row.Targets {
			if !slices.Contains(all, target{t}) {
				all = append(all, target{t})
			}
		}
	}
	return all
}
