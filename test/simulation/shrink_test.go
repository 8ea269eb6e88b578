package simulation

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
)

// draw is all the chance that goes into one step. It makes much the same step when others
// before it are left out.
type draw struct {
	source  rand.PCG
	targets int
}

// nextDraw prepares the next random step, and reports false if there is none.
func (h *history) nextDraw() bool {
	switch {
	case h.script == nil && len(h.steps) >= stepsPerSeed, h.script != nil && len(h.draws) == len(h.script):
		return false
	case h.script != nil:
		next := h.script[len(h.draws)]
		*h.source, h.targets = next.source, next.targets
	}
	h.draws = append(h.draws, draw{*h.source, h.targets})
	return true
}

// shrink plays a seed. If that fails, it leaves out steps for as long as the rest fail in the same way.
func shrink(t *testing.T, seed uint64) *history {
	shortest := play(t, seed, nothing)
	way := errors.Unwrap(shortest.judge.breach)
	if way == nil {
		return shortest
	}
	for _, size := range []int{32, 8, 4, 2, 1, 3, 2, 1, 1} {
		for end := len(shortest.draws); end > 0 && len(shortest.draws) > size; end = min(end-size, len(shortest.draws)) {
			script := slices.Concat(shortest.draws[:max(0, end-size)], shortest.draws[end:])
			if h := play(t, seed, nothing, script...); errors.Is(h.judge.breach, way) && len(h.steps) <= len(shortest.steps) {
				shortest = h
			}
		}
	}
	return shortest
}
