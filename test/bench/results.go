package main

import (
	"math"
	"slices"
	"time"
)

// results are those of a run. What was not measured is zero.
type results struct {
	// services and ingresses have a round for each size, smallest first.
	services, ingresses []*round
	noise               noise
	oneZone, manyZones  zoneFigures
	health              healthFigures
}

// round is what was measured in one cluster.
type round struct {
	names                                int
	floor                                samples
	ours, builtin, bestPeer, defaultPeer figures
	store                                storeFloor
}

// figures are one subject's.
type figures struct {
	// start is from the process's start, with an empty zone, until all names answer.
	start   time.Duration
	latency samples
	// breakdowns has an item for each of the latency's samples.
	breakdowns []breakdown
	cost       cost
	// These are in bytes. Anonymous is the part of resident that is not the binary's own pages.
	resident, peak, anonymous int
	// idle is CPU time a minute.
	idle      time.Duration
	fill      fill
	burst     burst
	restarted *restart
}

// cost is that of one change.
type cost struct {
	cpu                time.Duration
	updates, transfers float64
	bytes              int
}

// fill is the first writing of all conditions, and how changes fared during it.
type fill struct {
	took                time.Duration
	answers, conditions samples
}

type burst struct {
	size         int
	writing, lag time.Duration
}

type restart struct {
	// answering is measured only where Zonesmith is the name server.
	answering       time.Duration
	writes, updates int
}

type samples []time.Duration

// percentile goes by nearest rank. It is zero if there are no samples.
func (s samples) percentile(p float64) time.Duration {
	if len(s) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(s))[int(math.Ceil(p*float64(len(s))/100))-1]
}

// row is a subject's figures under its name.
type row struct {
	subject subject
	figures
}

const theFloor subject = "The floor"

// rows returns those that were timed.
func (r *round) rows() []row {
	all := []row{{theFloor, figures{latency: r.floor}}, {onBIND, r.ours}, {builtin, r.builtin}, {bestPeer, r.bestPeer}, {defaultPeer, r.defaultPeer}}
	return slices.DeleteFunc(all, func(r row) bool { return len(r.latency) == 0 })
}
