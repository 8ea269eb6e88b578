package ledger

import (
	"fmt"
	"testing"
)

func crowdedWorld(t testingT, names int) *world {
	w := newWorld(t, open)
	for i := range names {
		w.edit(fmt.Sprint("a/svc-", i), fmt.Sprint("svc-", i), ".1")
		// Refused claims must not add to the cost either.
		w.edit(fmt.Sprint("a/typo-", i), fmt.Sprint("svc-", i, ".example.con."), ".1")
	}
	w.restart()
	return w
}

func TestTheWorkForAChangeDoesNotGrowWithTheZone(t *testing.T) {
	work := func(names int) (steps int, allocations float64) {
		w := crowdedWorld(t, names)
		change := func() {
			w.claim("a/new", "new", ".2")
			w.claim("a/new", "new svc-1", ".3")
			w.remove("a/new")
		}
		steps = -w.l.Steps()
		change()
		return steps + w.l.Steps(), testing.AllocsPerRun(10, change)
	}
	smallSteps, smallAllocations := work(10)
	largeSteps, largeAllocations := work(3000)
	if largeSteps != smallSteps || largeAllocations > 1.1*smallAllocations {
		t.Errorf("with 10 names: %d steps, %.0f allocations; with 3,000: %d, %.0f", smallSteps, smallAllocations, largeSteps, largeAllocations)
	}
}

// BenchmarkChange takes one new address from claim to accepted write.
func BenchmarkChange(b *testing.B) {
	for _, names := range []int{100, 100_000} {
		b.Run(fmt.Sprint(names), func(b *testing.B) {
			w := crowdedWorld(b, names)
			for i := 0; b.Loop(); i++ {
				w.writes = w.writes[:0]
				w.claim("a/svc-1", "svc-1", []string{".2", ".3"}[i%2])
			}
		})
	}
}
