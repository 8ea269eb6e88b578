package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"text/tabwriter"
)

// report compares the first server with each, round by round, since the machine's speed drifts
// by more than the servers differ.
func report(out io.Writer, load load, servers []*server, results [][]result) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	_, _ = fmt.Fprintf(table, "\n%s\tper second\tper CPU-second\t%s against it\t95%% interval\tlost\t\n", load.name, servers[0].name)
	for i, rounds := range results {
		var speeds, efficiencies, ratios []float64
		lost := 0
		for round, r := range rounds {
			speeds, efficiencies = append(speeds, r.perSecond()), append(efficiencies, r.perCPUSecond())
			ratios = append(ratios, results[0][round].perCPUSecond()/r.perCPUSecond())
			lost += r.lost
		}
		low, high := medianInterval(ratios)
		_, _ = fmt.Fprintf(table, "%s\t%.0f\t%.0f\t%.3f\t%.3f to %.3f\t%d\t\n",
			servers[i].name, median(speeds), median(efficiencies), median(ratios), low, high, lost)
	}
	return table.Flush()
}

func median(figures []float64) float64 {
	sorted := slices.Sorted(slices.Values(figures))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}

// medianInterval returns the 95% confidence interval of the median, by the ranks of the sign test.
// With fewer than six figures it is their whole range, and less sure.
func medianInterval(figures []float64) (low, high float64) {
	sorted, n := slices.Sorted(slices.Values(figures)), float64(len(figures))
	outside := max(int((n-1.96*math.Sqrt(n)-1)/2), 0)
	return sorted[outside], sorted[len(sorted)-1-outside]
}
