package claim

import (
	"testing"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

func writing() Report {
	return Report{Verdicts: []Verdict{{Problem: Problemf(v1alpha1.CauseWriting, "it waits")}}}
}

func TestAFirstFillIsGivenLongerThanAnEdit(t *testing.T) {
	start, delay := time.Now(), ReportDelay{Listed: true}
	delay.Remaining(writing(), start)
	later := start.Add(5 * time.Second)
	if delay.Remaining(writing(), later) <= 0 {
		t.Error("an object that was only listed is told that it waits")
	}
	if delay.Listed = false; delay.Remaining(writing(), later) > 0 {
		t.Error("once edited, it is not told")
	}
}

func TestALongWriteIsReportedAtABoundedRate(t *testing.T) {
	var delay ReportDelay
	now := time.Now()
	grace, reports := delay.Remaining(writing(), now), 0
	for range 1001 {
		if delay.Remaining(writing(), now) <= 0 {
			reports++
		}
		now = now.Add(grace / 200)
	}
	if reports != 5 {
		t.Errorf("in five periods of grace it is reported %d times", reports)
	}
}
