package main

func reasonsPage(groups []group) *page {
	p := newPage("reasons.md", "Reasons", "The reasons of conditions, and the causes in Events and metrics.")
	p.paragraph("A condition has a reason. Each name has a cause, which is also the reason of its Event. Scripts and alerts can rely on both. " +
		"[Troubleshooting](../guides/troubleshooting.md) has the remedies, and [Topology](../guides/topology.md#nodes) the Events of `zonesmith-nodes`.")
	for _, sort := range []string{"Reason", "Cause"} {
		for _, g := range groups {
			var rows [][]string
			for _, c := range g.only(sort) {
				rows = append(rows, []string{code(c.value), meaning(c.name, c.comment)})
			}
			if len(rows) > 0 {
				p.section(g)
				p.table([]string{sort, "Meaning"}, rows)
			}
		}
	}
	return p
}
