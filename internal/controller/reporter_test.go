package controller

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/claim"
)

func TestAFirstFillIsGivenLongerThanAnEdit(t *testing.T) {
	writing := claim.Report{Verdicts: []claim.Verdict{{Obstacle: claim.Obstaclef(v1alpha1.CauseWriting, "it waits")}}}
	start, patience := time.Now(), claim.Patience{Listed: true}
	patience.Left(writing, start)
	later := start.Add(5 * time.Second)
	if patience.Left(writing, later) <= 0 {
		t.Error("an object that was only listed is told that it waits")
	}
	if patience.Listed = false; patience.Left(writing, later) > 0 {
		t.Error("once edited, it is not told")
	}
}

func TestALongWriteIsReportedAtABoundedRate(t *testing.T) {
	writing := func(name string) claim.Report {
		return claim.Report{Verdicts: []claim.Verdict{{Obstacle: claim.Obstaclef(v1alpha1.CauseWriting, "%s waits", name)}}}
	}
	synctest.Test(t, func(t *testing.T) {
		var object told
		grace, reports := object.patience.Left(writing("a"), time.Now()), 0
		for range 1001 {
			if object.patience.Left(writing("a"), time.Now()) <= 0 {
				reports++
			}
			time.Sleep(grace / 200)
		}
		if reports != 5 {
			t.Errorf("in five periods of grace it is reported %d times", reports)
		}
	})
	if eventsOf(writing("b"))[0].news() != eventsOf(writing("a"))[0].news() {
		t.Error("progress is worth another Event")
	}
}
