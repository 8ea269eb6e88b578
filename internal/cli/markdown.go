package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/kube/process"
)

// A comment has up to five sections. Together they stay within the 65,536 characters that
// GitHub takes.
const (
	maxSectionSize = 12_000
	maxCellSize    = 1_000
)

// comment returns a plan in Markdown, for a pull request.
func (o *planFlags) comment(report *planReport) *page {
	p := &page{}
	if err := report.failure(o.strict); err != nil {
		p.line("### DNS plan: failed, since %v", err)
	} else {
		p.line("### DNS plan: passed")
	}
	p.gap()
	p.line("%s %s", report.totals(), report.passedOver())

	// The worst come first, so that a cut leaves out only what matters least.
	names := slices.Clone(report.Names)
	severity := func(n plan.Name) int { return claim.Problem{Cause: n.Cause}.Severity() }
	slices.SortStableFunc(names, func(a, b plan.Name) int { return cmp.Compare(severity(b), severity(a)) })
	var reasons, rows []string
	for _, n := range names {
		if text := explanation(n, false); text != "" {
			reasons = append(reasons, text)
		}
	}
	for _, r := range nameRows(names, false)[1:] {
		for i, cell := range r.cells {
			// Within a table even a code span ends at a bar.
			r.cells[i] = strings.ReplaceAll(codeSpan(cell), "|", `\|`)
		}
		rows = append(rows, "| "+strings.Join(r.cells, " | ")+" |")
	}
	p.section([]string{"| Name | Zone | Holder | Verdict | Targets |", "|---|---|---|---|---|"}, rows)
	p.bullets("Not published", reasons)
	p.bullets("Warnings", report.Warnings)
	p.bullets("Notes", report.Notes)

	if o.live {
		var diff page
		diff.changes(report.Changes)
		// No line of the diff starts with a fence, so no text in it can end the block.
		p.section([]string{"```diff"}, slices.Collect(strings.Lines(diff.text.String())), "```")
		p.gap()
		p.line("%s", changeTotals(report.Changes))
	}
	return p
}

func errorComment(err error) *page {
	p := &page{}
	p.line("### DNS plan: failed, since the input cannot be judged")
	p.gap()
	p.line("%s", codeSpan(err.Error()))
	return p
}

func (p *page) bullets(title string, texts []string) {
	items := make([]string, len(texts))
	for i, text := range texts {
		items[i] = "- " + codeSpan(text)
	}
	p.section([]string{"#### " + title, ""}, items)
}

// section prints as many of the lines as fit, and counts the rest. With no lines it prints nothing.
func (p *page) section(header, lines []string, footer ...string) {
	if len(lines) == 0 {
		return
	}
	fit := 0
	for size := 0; fit < len(lines) && size+len(lines[fit]) < maxSectionSize; fit++ {
		size += len(lines[fit]) + len("\n")
	}
	p.gap()
	for _, line := range slices.Concat(header, lines[:fit], footer) {
		p.line("%s", strings.TrimSuffix(line, "\n"))
	}
	if fit < len(lines) {
		p.gap()
		p.line("And %d more; run `zonesmith plan` to see all.", len(lines)-fit)
	}
}

// codeSpan keeps a manifest's text from becoming a link, a mention or markup.
func codeSpan(text string) string {
	if text = process.Printable(text); len(text) > maxCellSize {
		text = strings.ToValidUTF8(text[:maxCellSize], "") + "..."
	}
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if fence != "`" {
		text = " " + text + " "
	}
	return fence + text + fence
}
