package status

import (
	"testing"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
)

func TestProgressIsNoNews(t *testing.T) {
	key := func(cause v1alpha1.Cause, message string) Event {
		return EventsOf(claim.Report{Verdicts: []claim.Verdict{{Problem: claim.Problemf(cause, "%s", message)}}})[0].dedupKey()
	}
	if key(v1alpha1.CauseWriting, "a waits") != key(v1alpha1.CauseWriting, "b waits") {
		t.Error("progress is worth another Event")
	}
	if key(v1alpha1.CauseWriting, "a waits") == key(v1alpha1.CauseSyncing, "a waits") {
		t.Error("another cause is not worth an Event")
	}
	if key(v1alpha1.CauseNameTaken, "a is taken") == key(v1alpha1.CauseNameTaken, "b is taken") {
		t.Error("the refusal of another name is not worth an Event")
	}
}
