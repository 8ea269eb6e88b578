package ledger

import (
	"maps"
	"testing"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

func TestTheCensusCountsNamesByZoneAndCause(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/web", "web www", ".1")
	w.claim("b/rival", "web", ".2")
	w.claim("b/apex", "example.com.", ".2")
	w.claim("b/far", "far.example.net.", ".2", oneByOne)
	w.zone("z", `{domain: example.com, allow: [{namespaceSelector: {}}]}`)
	w.l.SetClaim(w.edit("a/new", "new", ".4"))
	w.settle()

	want := map[Class]int{
		{"z", v1alpha1.CausePublished}:  2,
		{"z", v1alpha1.CauseNameTaken}:  1,
		{"z", v1alpha1.CauseNotAllowed}: 1,
		{"z", v1alpha1.CauseWriting}:    1,
		{"", v1alpha1.CauseNoZone}:      1,
	}
	if got := w.l.NameCounts(); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// checkCensus: the counts that were kept up are those of a count from nothing.
func (h *history) checkCensus() {
	fresh := *h.l
	fresh.nameCounts = map[Class]int{}
	for _, c := range h.l.claimants {
		twin := *c
		twin.counted = nil
		fresh.recount(&twin)
	}
	if got := h.l.NameCounts(); !maps.Equal(got, fresh.nameCounts) {
		h.t.Fatalf("the census is %v, but a new one is %v", got, fresh.nameCounts)
	}
}

func TestAWantHasWaitedSinceTheFirstChangeThatTheBackendLacks(t *testing.T) {
	w := newWorld(t, open)
	start := w.now
	change := func(after time.Duration, target string) []*Write {
		w.now = start.Add(after)
		w.l.SetClaim(w.edit("a/web", "web", target))
		w.settle()
		return w.outbox("z").Writes(1)
	}
	expect := func(since time.Duration) {
		t.Helper()
		if wants, got := w.l.ZoneCounts("z").Queued, w.l.QueuedSince("z"); wants != 1 || got.Sub(start) != since {
			t.Fatalf("%d wants wait since %s, want 1 since %s", wants, got.Sub(start), since)
		}
	}

	change(time.Second, ".1")
	inFlight := change(2*time.Second, ".2")
	change(3*time.Second, ".3")
	expect(time.Second)

	w.now = start.Add(4 * time.Second)
	w.fulfil("z", inFlight)
	expect(3 * time.Second)
}
