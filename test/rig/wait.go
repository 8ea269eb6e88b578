package rig

import (
	"context"
	"fmt"
	"time"
)

// Patience is how long anything may take. It is far more than anything should,
// so that a busy machine fails no test.
const Patience = 30 * time.Second

// Eventually calls check until it returns nil. When Patience runs out it
// returns check's last complaint, and when ctx ends, the cause.
func Eventually(ctx context.Context, check func() error) error {
	deadline := time.Now().Add(Patience)
	for pause := 2 * time.Millisecond; ; pause = min(pause*3/2, 100*time.Millisecond) {
		err := check()
		if err == nil {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("after %s: %w", Patience, err)
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pause):
		}
	}
}
