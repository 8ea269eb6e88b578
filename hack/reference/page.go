package main

import "strings"

// page is one Markdown file.
type page struct {
	file, title, summary string
	text                 strings.Builder
}

func newPage(file, title, summary string) *page {
	p := &page{file: file, title: title, summary: summary}
	p.text.WriteString(generatedMark)
	p.paragraph("# " + title)
	return p
}

// paragraph adds nothing for an empty text.
func (p *page) paragraph(text string) {
	if text != "" {
		p.text.WriteString("\n" + text + "\n")
	}
}

// table adds nothing if there are no rows.
func (p *page) table(header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	line := func(cells []string) string {
		return "| " + strings.ReplaceAll(strings.ReplaceAll(strings.Join(cells, "\x00"), "|", `\|`), "\x00", " | ") + " |"
	}
	lines := []string{line(header), strings.Repeat("|---", len(header)) + "|"}
	for _, row := range rows {
		lines = append(lines, line(row))
	}
	p.paragraph(strings.Join(lines, "\n"))
}
