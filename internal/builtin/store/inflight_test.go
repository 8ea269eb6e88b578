package store

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
)

func TestManyZonesHaveFewWritesInFlight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const zones = 100
		limit, answer := NewWriteLimit(), make(chan struct{})
		var sent atomic.Int64
		for range zones {
			go limit.sideBySide(t.Context(), batchSize, func(int) error {
				sent.Add(1)
				<-answer
				return nil
			})
		}
		if synctest.Wait(); sent.Load() != maxInFlight {
			t.Errorf("%d writes are in flight, want %d", sent.Load(), maxInFlight)
		}
		close(answer)
		if synctest.Wait(); sent.Load() != zones*batchSize {
			t.Errorf("%d writes were made in the end, want all", sent.Load())
		}
	})
}
