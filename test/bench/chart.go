package main

import (
	"fmt"
	"math"
	"strings"
	"time"
)

// The chart's layout, in pixels. Its axis is logarithmic, from 1 ms to 100 s.
const (
	chartWidth  = 800
	axisLeft    = 220
	decadeWidth = 96
	decades     = 5
	chartTop    = 56
	rowHeight   = 22
)

// chart returns an SVG of the latencies. It has dots rather than bars, whose length
// would mean nothing on such an axis.
func (r results) chart() string {
	var rows strings.Builder
	y := chartTop
	for _, round := range r.services {
		y += rowHeight
		fmt.Fprintf(&rows, `<text x="16" y="%d" font-weight="600">%s Services</text>`+"\n", y, count(round.names))
		for _, f := range round.rows() {
			y += rowHeight
			p50, p99 := f.latency.percentile(50), f.latency.percentile(99)
			fmt.Fprintf(&rows, `<text x="28" y="%d">%s</text>`+"\n", y, f.subject)
			fmt.Fprintf(&rows, `<path d="M%d %dH%dm0 -5v10" stroke="%s" stroke-width="2" fill="none"/><circle cx="%[1]d" cy="%[2]d" r="5" fill="%[4]s"/>`+"\n",
				position(p50), y-4, position(p99), colour(f.subject))
			fmt.Fprintf(&rows, `<text x="%d" y="%d">%s</text>`+"\n", position(p99)+10, y, duration(p50))
		}
		y += rowHeight / 2
	}

	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-family="sans-serif" font-size="13" fill="#1f2328">
<title>Time from an annotation write to the DNS answer</title>
<rect width="100%%" height="100%%" fill="#fff"/>
<text x="16" y="26" font-size="16" font-weight="600">From an annotation write to the DNS answer</text>
<text x="16" y="46" fill="#59636e">The dot and the figure are the median, and the line ends at the 99th percentile. The scale is logarithmic.</text>
`, chartWidth, y+32)
	for i, tick := 0, time.Millisecond; i <= decades; i, tick = i+1, 10*tick {
		fmt.Fprintf(&svg, `<path d="M%d %dV%d" stroke="#e1e4e8"/><text x="%[1]d" y="%[4]d" text-anchor="middle" fill="#59636e">%s</text>`+"\n",
			position(tick), chartTop+rowHeight/2, y, y+18, duration(tick))
	}
	return svg.String() + rows.String() + "</svg>\n"
}

// position keeps a time that is off the scale at its end.
func position(d time.Duration) int {
	decade := math.Log10(float64(d) / float64(time.Millisecond))
	return axisLeft + int(math.Round(decadeWidth*min(max(decade, 0), decades)))
}

func colour(s subject) string {
	switch s {
	case onBIND, builtin:
		return "#0969da"
	case bestPeer, defaultPeer:
		return "#bc4c00"
	default:
		return "#818b98"
	}
}
