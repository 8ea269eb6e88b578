package process

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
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

// A process is at rest if it allocates less than restBytes in restPeriod.
const (
	restPeriod = time.Second
	restBytes  = 256 << 10
)

// ReturnMemoryAtRest waits until the process has come to rest, and gives the system
// back what a start has left over. The runtime would keep it, as room for garbage that
// a quiet cluster never makes.
func ReturnMemoryAtRest(ctx context.Context) {
	if awaitRest(ctx, allocated) {
		debug.FreeOSMemory()
	}
}

// awaitRest reports false if the context ended first.
func awaitRest(ctx context.Context, allocated func() uint64) bool {
	before := allocated()
	return wait.PollUntilContextCancel(ctx, restPeriod, false, func(context.Context) (atRest bool, _ error) {
		now := allocated()
		atRest, before = now-before < restBytes, now
		return atRest, nil
	}) == nil
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
