package publisher

import (
	"testing"
	"time"

	"github.com/zonesmith/zonesmith/internal/backend"
)

func TestALongerIntervalOfOursMakesNoOtherClusterDead(t *testing.T) {
	var h heartbeat
	h.setInterval(5 * time.Second)
	theirs := backend.Heartbeat{OwnerID: "them", Every: 5 * time.Second}
	for range 3 {
		theirs.Beat++
		h.judge([]backend.Heartbeat{theirs})
	}
	// The next look is due at once, so their counter has had no time to move.
	h.setInterval(30 * time.Second)
	if alive, known := h.judge([]backend.Heartbeat{theirs})["them"]; known && !alive {
		t.Error("a cluster that has just beaten counts as dead")
	}
}
