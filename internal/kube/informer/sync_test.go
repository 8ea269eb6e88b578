package informer_test

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zonesmith/zonesmith/internal/kube/informer"
)

func TestAwaitSyncOrTimeout(t *testing.T) {
	const soon, late, never = time.Second, time.Minute, 24 * time.Hour
	for name, c := range map[string]struct {
		syncsAfter, endsAfter, wantWait time.Duration
		wantTimedOut, wantCalled        bool
	}{
		"a list that comes in time":         {soon, never, soon, false, true},
		"a list that comes late":            {late, never, informer.SyncTimeout, true, true},
		"a context that ends while waiting": {late, soon, soon, false, false},
		"a context that ends after that":    {2 * late, late, informer.SyncTimeout, true, false},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), c.endsAfter)
				defer cancel()
				synced, start := make(chan struct{}), time.Now()
				time.AfterFunc(c.syncsAfter, func() { close(synced) })

				var called atomic.Bool
				timedOut := informer.AwaitSyncOrTimeout(ctx, synced, func() { called.Store(true) })
				if waited := time.Since(start); waited != c.wantWait || timedOut != c.wantTimedOut {
					t.Errorf("returned %t after %s, want %t after %s", timedOut, waited, c.wantTimedOut, c.wantWait)
				}
				if called.Load() != informer.HasSynced(synced) {
					t.Errorf("on return, onSync has been called: %t", called.Load())
				}
				<-synced
				if synctest.Wait(); called.Load() != c.wantCalled {
					t.Errorf("in the end, onSync has been called: %t", called.Load())
				}
			})
		})
	}
}
