package process

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestRestComesAfterTheWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const work = 5 * restPeriod
		start := time.Now()
		allocated := func() uint64 { return uint64(min(time.Since(start), work)/restPeriod) * restBytes }
		ctx, cancel := context.WithTimeout(t.Context(), restPeriod*3/2)
		defer cancel()
		if awaitRest(ctx, allocated) {
			t.Error("a process at work is taken to be at rest")
		}
		start = time.Now()
		if !awaitRest(t.Context(), allocated) || time.Since(start) != work+restPeriod {
			t.Errorf("rest came after %s, want %s", time.Since(start), work+restPeriod)
		}
	})
}
