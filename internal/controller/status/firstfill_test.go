package status

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

func TestStatusWaitsForAFillOnlyWhileThatIsFast(t *testing.T) {
	for namesPerSecond, want := range map[int]time.Duration{10_000: 2 * time.Second, 1000: 20 * time.Second, 50: 10 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			began, released := time.Now(), make(chan record.Object, 1)
			backlog := func() int { return 20_000 - int(time.Since(began).Seconds()*float64(namesPerSecond)) }
			fill := newFirstFill(backlog, func(object record.Object) { released <- object })
			if !fill.holds(t.Context(), record.Object{}) {
				t.Fatal("an object is not held")
			}
			<-released
			if got := time.Since(began); got > want || got < want-time.Second {
				t.Errorf("at %d names a second an object is held for %s, want up to %s", namesPerSecond, got, want)
			}
		})
	}
}
