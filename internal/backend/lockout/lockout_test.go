package lockout

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zonesmith/zonesmith/internal/backend"
)

func TestManyZonesNeverLockTheAccount(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const window = 15 * time.Minute
		guard := Guard{Pause: window + time.Minute}
		var failures []time.Time
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Hour)
		defer cancel()
		var zones sync.WaitGroup
		for range 10 {
			zones.Go(func() {
				for retry := time.Tick(10 * time.Second); ctx.Err() == nil; <-retry {
					if guard.Try(ctx, NewLogin("wrong"), func() error {
						failures = append(failures, time.Now())
						<-time.After(time.Second)
						return backend.ErrCredentials
					}) == nil {
						t.Error("a wrong password was accepted")
					}
				}
			})
		}
		zones.Wait()
		if len(failures) < 5 {
			t.Fatalf("the password was tried only at %v", failures)
		}
		for i := 2; i < len(failures); i++ {
			if failures[i].Sub(failures[i-2]) <= window {
				t.Errorf("three failures within %s: %v", window, failures[i-2:i+1])
			}
		}
		if err := guard.Try(t.Context(), NewLogin("right"), func() error { return nil }); err != nil {
			t.Errorf("another password got %v", err)
		}
	})
}
