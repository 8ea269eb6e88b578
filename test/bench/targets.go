package main

import (
	"fmt"
	"slices"
	"time"
)

// target is a bound on the ratio of a figure of ours to another from the same run.
type target struct {
	measure string
	// ours and other are zero if they were not measured, unless counted is set.
	ours, other quantity
	otherName   string
	most        float64
	// counted says that ours was measured, though it may be zero.
	counted bool
}

// quantity is a figure, and how it is shown.
type quantity struct {
	value float64
	text  string
}

func timeOf(d time.Duration) quantity { return quantity{d.Seconds(), duration(d)} }
func sizeOf(bytes int) quantity       { return quantity{float64(bytes), mebibytes(bytes)} }
func countOf(n float64) quantity      { return quantity{n, fmt.Sprintf("%.3g", n)} }

// verdict returns the cells of the target's row.
func (t target) verdict() []string {
	bound := "at most " + ratio(t.most)
	if t.otherName == "" {
		bound = fmt.Sprint("at most ", t.most)
	}
	switch {
	case t.ours.value == 0 && !t.counted:
		return []string{t.measure, "", t.otherName, "", bound, "not measured"}
	case t.otherName != "" && t.other.value == 0:
		return []string{t.measure, t.ours.text, t.otherName, "", bound, "not measured"}
	}
	reached, against, shown := t.ours.value, "", ""
	if t.otherName != "" {
		reached /= t.other.value
		against, shown = t.otherName+": "+t.other.text, ratio(reached)
	}
	held := "yes"
	if reached > t.most {
		held = "**no**"
	}
	return []string{t.measure, t.ours.text, against, shown, bound, held}
}

// lesser returns the better of the peer's figures under its two sets of flags.
func lesser[T int | time.Duration](a, b T) T {
	if a == 0 || b == 0 {
		return max(a, b)
	}
	return min(a, b)
}

func (r results) targets() []target {
	var targets []target
	if n := len(r.services); n > 0 {
		targets = serviceTargets(r.services[0], r.services[n-1])
	}
	if n := len(r.ingresses); n > 1 {
		targets = append(targets, ingressTargets(r.ingresses[0], r.ingresses[n-2], r.ingresses[n-1])...)
	}
	targets = slices.Concat(targets, r.noise.targets(), r.health.targets())
	if r.manyZones.zones > 0 {
		targets = append(targets, zoneTargets(r.oneZone, r.manyZones)...)
	}
	return targets
}

func (n noise) targets() (targets []target) {
	for _, s := range n.shapes {
		targets = append(targets, target{
			measure: "Beside " + s.shape + ": latency, p99", ours: timeOf(s.latency.percentile(99)),
			other: timeOf(n.quiet.percentile(99)), otherName: "quiet", most: 3,
		})
	}
	return targets
}

func zoneTargets(one, many zoneFigures) []target {
	against := func(measure string, ours, other time.Duration, most float64) target {
		return target{measure: count(many.zones) + " zones: " + measure, ours: timeOf(ours), other: timeOf(other), otherName: "one zone", most: most}
	}
	return []target{
		against("start", many.start, one.start, 2),
		against("restart to publishing", many.resuming, one.resuming, 2),
		against("CPU for a restart", many.resumingCPU, one.resumingCPU, 2),
		against("latency, p50", many.latency.percentile(50), one.latency.percentile(50), 1.5),
		against("CPU per change", many.cost.cpu, one.cost.cpu, 1.5),
	}
}

func serviceTargets(smallest, r *round) []target {
	const floor, peer = "the floor", "ExternalDNS"
	p50 := func(s samples) quantity { return timeOf(s.percentile(50)) }
	p99 := func(s samples) quantity { return timeOf(s.percentile(99)) }
	ours, peerStart := r.ours, timeOf(lesser(r.bestPeer.start, r.defaultPeer.start))
	var answering time.Duration
	if r.builtin.restarted != nil {
		answering = r.builtin.restarted.answering
	}
	return []target{
		{measure: "Latency, p50", ours: p50(ours.latency), other: p50(r.floor), otherName: floor, most: 1.3},
		{measure: "Latency, p50", ours: p50(ours.latency), other: p50(r.bestPeer.latency), otherName: peer, most: 1.0 / 50},
		{measure: "Latency, p99", ours: p99(ours.latency), other: p99(r.floor), otherName: floor, most: 2},
		{measure: "CPU per change", ours: timeOf(ours.cost.cpu), other: timeOf(r.bestPeer.cost.cpu), otherName: peer, most: 1.0 / 200},
		{
			measure: "CPU per change", ours: timeOf(ours.cost.cpu),
			other: timeOf(smallest.ours.cost.cpu), otherName: "with " + count(smallest.names), most: 1.5,
		},
		{measure: "Updates and transfers per change", ours: countOf(ours.cost.updates + ours.cost.transfers), most: 1},
		{measure: "Idle CPU a minute", ours: timeOf(ours.idle), other: timeOf(r.defaultPeer.idle), otherName: peer, most: 1.0 / 20},
		{
			measure: "Resident memory", ours: sizeOf(ours.resident),
			other: sizeOf(lesser(r.bestPeer.resident, r.defaultPeer.resident)), otherName: peer, most: 0.6,
		},
		{
			measure: "Anonymous memory", ours: sizeOf(ours.anonymous),
			other: sizeOf(lesser(r.bestPeer.anonymous, r.defaultPeer.anonymous)), otherName: peer, most: 0.45,
		},
		{measure: "Start", ours: timeOf(ours.start), other: peerStart, otherName: peer, most: 1},
		{
			measure: "Last answer of a burst", ours: timeOf(ours.burst.lag), counted: ours.burst.size > 0,
			other: p50(r.floor), otherName: floor, most: 20,
		},
		{
			measure: "Slowest condition of a change during the first fill", ours: timeOf(ours.fill.conditions.percentile(100)),
			other: timeOf(ours.fill.took), otherName: "the fill", most: 1.0 / 20,
		},
		restartTarget("Writes and updates at a restart", ours.restarted),
		{measure: "Built-in: latency, p50, at 40 changes a second", ours: p50(r.builtin.latency), other: p50(r.floor), otherName: floor, most: 2},
		{measure: "Built-in: latency, p50, at 100 a second", ours: p50(r.store.brisk), other: p50(r.store.latency), otherName: "two API writes", most: 1.2},
		{measure: "Built-in: fill an empty zone", ours: timeOf(r.builtin.start), other: timeOf(r.store.fill), otherName: "bare creates", most: 1.5},
		{measure: "Built-in: restart to answering", ours: timeOf(answering), other: peerStart, otherName: peer + "'s start", most: 1},
		restartTarget("Built-in: writes at a restart", r.builtin.restarted),
	}
}

func restartTarget(measure string, r *restart) target {
	if r == nil {
		return target{measure: measure}
	}
	return target{measure: measure, ours: countOf(float64(r.writes + r.updates)), counted: true}
}

// ingressTargets judges growth from the next size down, where fixed costs hide less of it.
func ingressTargets(smallest, previous, r *round) []target {
	names, growth := count(r.names)+" names: ", float64(r.names)/float64(previous.names)
	with := func(r *round) string { return "with " + count(r.names) }
	return []target{
		{
			measure: names + "latency, p50", ours: timeOf(r.ours.latency.percentile(50)),
			other: timeOf(smallest.ours.latency.percentile(50)), otherName: with(smallest), most: 1.5,
		},
		{measure: names + "start", ours: timeOf(r.ours.start), other: timeOf(previous.ours.start), otherName: with(previous), most: growth},
		{measure: names + "resident memory", ours: sizeOf(r.ours.resident), other: sizeOf(previous.ours.resident), otherName: with(previous), most: growth},
	}
}
