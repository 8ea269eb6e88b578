package main

import "github.com/zonesmith/zonesmith/internal/kube/metrics"

func metricsPage() *page {
	p := newPage("metrics.md", "Metrics", "What `/metrics` has, with the labels.")
	p.paragraph("Each replica serves these at `/metrics` on `--metrics-address`. [Monitoring](../guides/monitoring.md) says what to do with them. " +
		"The label `zone` is the name of a `DNSZone`.")
	p.paragraph("The libraries add their own: `go_*`, `process_*` and `rest_client_requests_total`.")
	for _, section := range metrics.Sections() {
		p.paragraph("## " + section.Title)
		p.paragraph(section.Note)
		var rows [][]string
		for _, f := range section.Families {
			rows = append(rows, []string{code(f.Name), string(f.Type), code(f.Labels...), prose(f.Help)})
		}
		p.table([]string{"Metric", "Type", "Labels", "Meaning"}, rows)
	}
	return p
}
