package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/zonesmith/zonesmith/internal/cli/plan"
)

// planReport is what -o json prints.
type planReport struct {
	Names      []plan.Name     `json:"names"`
	Changes    []plan.Change   `json:"changes,omitempty"`
	Warnings   []string        `json:"warnings,omitempty"`
	Notes      []string        `json:"notes,omitempty"`
	PassedOver plan.PassedOver `json:"passedOver,omitzero"`
	Summary    plan.Counts     `json:"summary"`
}

// failure returns why the check fails, or nil.
func (r *planReport) failure(strict bool) error {
	var found []string
	if r.Summary.Skipped > 0 {
		found = append(found, count(r.Summary.Skipped, "skipped name"))
	}
	if len(r.Warnings) > 0 {
		found = append(found, count(len(r.Warnings), "warning"))
	}
	switch {
	case r.Summary.Refused > 0:
		return fmt.Errorf("%s would be refused", count(r.Summary.Refused, "name"))
	case strict && len(found) > 0:
		return fmt.Errorf("--strict does not allow %s", strings.Join(found, " and "))
	}
	return nil
}

// passedOver is empty if all the input was judged.
func (r *planReport) passedOver() string {
	var parts []string
	if n := r.PassedOver.Files; n > 0 {
		parts = append(parts, count(n, "file")+" with other content")
	}
	if n := r.PassedOver.Objects; n > 0 {
		parts = append(parts, count(n, "object")+" of other kinds")
	}
	if n := r.PassedOver.Excluded; n > 0 {
		parts = append(parts, count(n, "excluded path"))
	}
	if len(parts) == 0 {
		return ""
	}
	return fmt.Sprintf("Passed over: %s.", strings.Join(parts, ", "))
}

func (r *planReport) totals() string {
	t := r.Summary
	return fmt.Sprintf("%s: %d published, %d pending, %d refused, %d skipped.", count(len(r.Names), "name"), t.Published, t.Pending, t.Refused, t.Skipped)
}

func (o *planFlags) describe(cmd *cobra.Command, report *planReport) *page {
	p := newPage(cmd.OutOrStdout(), o.colour.value)
	p.names(report.Names, o.output.wide())
	p.warnings(report.Warnings)
	if len(report.Notes) > 0 {
		p.gap()
	}
	for _, note := range report.Notes {
		p.line("Note: %s", note)
	}
	p.changes(report.Changes)
	p.gap()
	if passedOver := report.passedOver(); passedOver != "" {
		p.line("%s", passedOver)
	}
	p.line("%s", report.totals())
	if o.live {
		p.line("%s", changeTotals(report.Changes))
	}
	return p
}
