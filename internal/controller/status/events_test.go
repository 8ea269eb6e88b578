package status

import (
	"testing"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
)

func TestProgressIsNoNews(t *testing.T) {
	writing := func(name string) claim.Report {
		return claim.Report{Verdicts: []claim.Verdict{{Problem: claim.Problemf(v1alpha1.CauseWriting, "%s waits", name)}}}
	}
	if EventsOf(writing("b"))[0].dedupKey() != EventsOf(writing("a"))[0].dedupKey() {
		t.Error("progress is worth another Event")
	}
}
