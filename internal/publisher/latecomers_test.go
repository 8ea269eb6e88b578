package publisher_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// openBatches keeps each batch open for a second. It returns the labels in the batches so far.
func (f *fixture) openBatches() (batches func() string) {
	var mu sync.Mutex
	var seen []string
	f.traits.MaxChanges, f.traits.Unbatched = 8, true
	f.traits.ApplyOpen = func(ctx context.Context, changes []record.Change, late backend.Latecomers) error {
		for end := time.After(time.Second); end != nil; {
			select {
			case <-late.Signal:
				changes = append(changes, late.Take(f.traits.MaxChanges-len(changes))...)
			case <-end:
				end = nil
			}
		}
		var labels []string
		for _, change := range changes {
			labels = append(labels, strings.TrimSuffix(string(change.Name), ".example.com"))
		}
		mu.Lock()
		seen = append(seen, fmt.Sprint(labels))
		mu.Unlock()
		return f.config.Backend.Apply(ctx, changes)
	}
	return func() string {
		mu.Lock()
		defer mu.Unlock()
		return strings.Join(seen, " ")
	}
}

func TestAChangeJoinsTheBatchThatIsUnderWayUnlessThatHasItsName(t *testing.T) {
	test(t, func(f *fixture) {
		batches := f.openBatches()
		f.start()
		f.claim("192.0.2.1", "slow")
		f.claim("192.0.2.2", "slow", "late")
		f.pass(time.Second)
		expect(f, "the latecomer's cause", f.cause("late"), v1alpha1.CausePublished)
		f.pass(time.Minute)
		expect(f, "the batches", batches(), "[slow late] [slow]")
		expect(f, "the address", f.address("slow"), "192.0.2.2")
	})
}

func TestABacklogDoesNotFillTheBatchThatIsUnderWay(t *testing.T) {
	test(t, func(f *fixture) {
		batches := f.openBatches()
		f.addNamespace("noisy")
		f.start()
		f.claim("192.0.2.1", "slow")
		f.claimAllNames("198.51.100.1")
		f.claim("192.0.2.1", "late")
		f.pass(time.Second)
		expect(f, "the batches", batches(), "[slow late]")
	})
}

func TestNothingJoinsABatchOnceTheZoneIsPausedOrInDoubt(t *testing.T) {
	for name, event := range map[string]func(*fixture){
		"paused":   func(f *fixture) { f.policy.Paused = true; f.setZone() },
		"in doubt": func(f *fixture) { f.publisher.Reread() },
	} {
		t.Run(name, func(t *testing.T) {
			test(t, func(f *fixture) {
				batches := f.openBatches()
				f.start()
				f.claim("192.0.2.1", "slow")
				event(f)
				f.claim("192.0.2.1", "late")
				f.pass(time.Second)
				expect(f, "the batches", batches(), "[slow]")
			})
		})
	}
}

func TestADryRunOpensNoBatch(t *testing.T) {
	test(t, func(f *fixture) {
		batches := f.openBatches()
		f.config.DryRun = true
		f.start()
		f.claim("192.0.2.1", "web")
		f.pass(time.Minute)
		expect(f, "the batches", batches(), "")
	})
}
