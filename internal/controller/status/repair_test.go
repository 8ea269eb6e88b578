package status

import (
	"testing"
	"time"
)

func TestRepairsSlowDownWhileTheConditionIsRemoved(t *testing.T) {
	var w lastWrite
	start, writes := time.Now(), 0
	now := start
	for ; now.Sub(start) < time.Hour; now = now.Add(w.untilRepair(now)) {
		w.note(1, now)
		writes++
	}
	if writes > 10 {
		t.Errorf("there were %d writes in an hour", writes)
	}
	now = now.Add(time.Hour)
	if w.note(1, now); w.untilRepair(now) != repairInterval {
		t.Errorf("after an hour's peace the next repair waits %s", w.untilRepair(now))
	}
}
