package publisher

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Normalizer is a backend's Normalize.
type Normalizer func(context.Context, []record.Set) ([]record.Set, error)

// Rehearse does to the ledger what a zone's publisher would, and writes nothing. It
// returns the changes that the publisher would make, and those that the brake would stop.
func Rehearse(ctx context.Context, step Outbox, zone string, normalize Normalizer, brake *Brake) (made, braked []record.Change, err error) {
	for more := true; more && err == nil; {
		more = false
		step(func(outbox ledger.Outbox) {
			braked = nil
			if !brake.judge(outbox, zone, time.Now()) && brake.Braked() != nil {
				for _, deletion := range outbox.Sweep() {
					braked = append(braked, deletion.Change())
				}
			}
			for _, write := range outbox.Writes(math.MaxInt) {
				more = true
				switch j, failure := newJob(ctx, write, normalize); {
				case errors.Is(failure, backend.ErrRefused):
					outbox.Refuse(write, failure.Error())
				case failure != nil:
					err = fmt.Errorf("normalize %s: %w", write.Name, failure)
					return
				case outbox.Paused() && !j.change.Empty():
					outbox.Hold(write, j.change)
				default:
					outbox.Accept(write, j.change.New)
					made = append(made, j.change)
				}
			}
		})
	}
	return slices.DeleteFunc(made, record.Change.Empty), braked, err
}
