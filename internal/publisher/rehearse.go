package publisher

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Normalizer is a backend's Normalize.
type Normalizer func(context.Context, []record.Set) ([]record.Set, error)

// Rehearse does to a settled ledger what a zone's publisher would, and writes nothing.
// It returns the changes that the publisher would make, and the deletions that the
// brake would hold back.
func Rehearse(ctx context.Context, l *ledger.Ledger, zone string, normalize Normalizer, brake *Brake, now time.Time) (changes []record.Change, braked *Braked, err error) {
	braked, _ = brake.judge(l, zone, now)
	for wants := l.Wants(zone, math.MaxInt); len(wants) > 0; wants = l.Wants(zone, math.MaxInt) {
		for _, want := range wants {
			switch j, err := newJob(ctx, want, normalize); {
			case errors.Is(err, backend.ErrRefused):
				l.Refuse(zone, want, err.Error())
			case err != nil:
				return nil, nil, fmt.Errorf("normalize %s: %w", want.Name, err)
			default:
				l.Accept(zone, want, j.change.New)
				if !j.change.Empty() {
					changes = append(changes, j.change)
				}
			}
		}
		l.Settle(now)
	}
	return changes, braked, nil
}
