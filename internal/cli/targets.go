package cli

import (
	"fmt"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
)

func inOrOut(t v1alpha1.TargetStatus) string {
	if t.Answered {
		return "in"
	}
	return "out"
}

func broughtBy(t v1alpha1.TargetStatus) string {
	object := t.Object.Kind + " " + t.Object.Name
	if t.Cluster != "" {
		return object + ", owner " + t.Cluster
	}
	return object
}

// describeTargets reads "192.0.2.1 of Service web is out (Unhealthy): ...".
func describeTargets(targets []v1alpha1.TargetStatus) (lines []string) {
	for _, t := range targets {
		lines = append(lines, fmt.Sprintf("%s of %s is %s (%s): %s", t.Target, broughtBy(t), inOrOut(t), t.Reason, t.Message))
	}
	return lines
}

// targets prints a table of those that are chosen among, if any are.
func (p *page) targets(names []plan.Name) {
	rows := []row{cells("NAME", "ZONE", "TARGET", "FROM", "ANSWER", "WHY")}
	for _, n := range names {
		for _, t := range n.Targets {
			tint := plain
			if ledger.Failing(t) {
				tint = yellow
			}
			rows = append(rows, row{tint, []string{t.Name, t.Zone, t.Target, broughtBy(t), inOrOut(t), fmt.Sprintf("%s: %s", t.Reason, t.Message)}})
		}
	}
	if len(rows) > 1 {
		p.gap()
		p.table(rows)
	}
}
