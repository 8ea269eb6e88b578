package program

import (
	"os"
	"runtime/debug"
)

// garbagePercent is half of Go's default. The heap is mostly names that stay, and a
// change leaves little garbage, so the default would keep as much again for nothing.
const garbagePercent = 50

// SpareMemory has garbage collected sooner, unless GOGC says when.
func SpareMemory() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(garbagePercent)
	}
}
