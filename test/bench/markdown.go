package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// markdown returns the tables of docs/concepts/performance.md.
func (r results) markdown() string {
	var targets [][]string
	for _, t := range r.targets() {
		targets = append(targets, t.verdict())
	}
	return table([]string{"Measure", "Zonesmith", "Against", "Ratio", "Target", "Held"}, targets) +
		figuresTable("Services", r.services) + figuresTable("Names on Ingresses", r.ingresses) + r.remarks()
}

func figuresTable(size string, rounds []*round) string {
	var rows [][]string
	for _, r := range rounds {
		for _, f := range r.rows() {
			var traffic, memory string
			if f.cost.bytes > 0 {
				traffic = fmt.Sprintf("%.2g + %.2g, %s B", f.cost.updates, f.cost.transfers, count(f.cost.bytes))
			}
			if f.resident > 0 {
				memory = fmt.Sprintf("%s (%s)", mebibytes(f.resident), mebibytes(f.peak))
			}
			rows = append(rows, []string{
				count(r.names), string(f.subject), count(len(f.latency)), duration(f.latency.percentile(50)), duration(f.latency.percentile(99)),
				unlessZero(f.cost.cpu), traffic, memory, unlessZero(f.start),
			})
		}
	}
	return table([]string{size, "Subject", "Samples", "p50", "p99", "CPU per change", "Updates + transfers", "Resident (peak)", "Start"}, rows)
}

func (r results) remarks() string {
	if len(r.services) == 0 {
		return ""
	}
	var text strings.Builder
	ours := r.services[len(r.services)-1].ours
	if len(ours.breakdowns) > 0 {
		text.WriteString(breakdownTable(ours.breakdowns))
	}
	if f := ours.fill; len(f.answers) > 0 && f.took > 0 {
		fmt.Fprintf(&text, "The first fill took %s. At the median, %d changes during it answered after %s and were Ready after %s.\n",
			duration(f.took), len(f.answers), duration(f.answers.percentile(50)), duration(f.conditions.percentile(50)))
	}
	if b := ours.burst; b.size > 0 {
		fmt.Fprintf(&text, "The %s writes of the burst took %s.\n", count(b.size), duration(b.writing))
	}
	return text.String()
}

// table lines its columns up, to be read in a terminal too.
func table(header []string, rows [][]string) string {
	if len(rows) == 0 {
		return ""
	}
	rule := make([]string, len(header))
	for _, row := range append(rows, header) {
		for i, cell := range row {
			rule[i] = strings.Repeat("-", max(len(rule[i]), len(cell)))
		}
	}
	var text strings.Builder
	for _, row := range slices.Concat([][]string{header, rule}, rows) {
		for i, cell := range row {
			fmt.Fprintf(&text, "| %-*s ", len(rule[i]), cell)
		}
		text.WriteString("|\n")
	}
	return text.String() + "\n"
}

func duration(d time.Duration) string {
	if d >= 999500*time.Microsecond {
		return fmt.Sprintf("%.3g s", d.Seconds())
	}
	return fmt.Sprintf("%.3g ms", d.Round(10*time.Microsecond).Seconds()*1000)
}

func unlessZero(d time.Duration) string {
	if d == 0 {
		return ""
	}
	return duration(d)
}

func mebibytes(bytes int) string { return fmt.Sprintf("%.0f MiB", float64(bytes)/(1<<20)) }

func ratio(r float64) string {
	if r > 0 && r < 0.1 {
		return fmt.Sprintf("1/%.0f", 1/r)
	}
	return fmt.Sprintf("%.3g x", r)
}

// count groups digits in threes.
func count(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", count(n/1000), n%1000)
}
