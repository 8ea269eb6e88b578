package zones

import (
	"strings"
	"time"

	"k8s.io/utils/ptr"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/kube/metrics"
	"github.com/zonesmith/zonesmith/internal/publisher"
)

// Collect answers a scrape. It goes by the zones that there are now, so the series of
// those that are gone end with no bookkeeping.
func (c *Controller) Collect(out metrics.Samples) {
	out.Add(metrics.QueueDepth, float64(c.statuses.Len()), "zone-status")
	var counts map[ledger.Class]int
	var paused int
	c.Engine.View(func(book ledger.Reader) { counts, paused = book.NameCounts(), book.PausedObjects() })
	out.Add(metrics.PausedObjects, float64(paused))
	for _, run := range c.runs.all() {
		c.collectZone(out, run)
		counts[ledger.Class{Zone: run.Name, Cause: v1alpha1.CausePublished}] += 0 // An empty zone shows as 0.
	}
	for class, names := range counts {
		out.Add(metrics.Names, float64(names), class.Zone, strings.ToLower(string(class.Cause.Outcome())), string(class.Cause))
	}
}

func (c *Controller) collectZone(out metrics.Samples, run *zoneRun) {
	out.Add(metrics.ZoneInfo, 1, run.Name, string(run.Domain), run.View, run.inputs.Member())
	reason := ptr.Deref(run.reason.Load(), string(v1alpha1.CauseSyncing))
	out.Add(metrics.ZoneReady, metrics.Bool(reason == v1alpha1.ReasonZoneReady), run.Name, reason)
	out.Add(metrics.ZonePaused, metrics.Bool(run.Paused), run.Name)
	c.collectSecondaries(out, run)
	if run.publisher == nil {
		return
	}
	run.meter.Collect(out)

	var owned, queued, held, dangling int
	var since time.Time
	var health ledger.HealthCounts
	c.Engine.View(func(book ledger.Reader) {
		counts := book.ZoneCounts(run.Name)
		owned, queued, held, since = counts.Owned.Names, counts.Queued, counts.Held, book.QueuedSince(run.Name)
		health = counts.HealthCounts
		dangling = book.DanglingRecords(run.Name)
	})
	var wait time.Duration
	if queued > 0 {
		wait = time.Since(since)
	}
	out.Add(metrics.QueuedNames, float64(queued), run.Name)
	out.Add(metrics.OldestQueued, wait.Seconds(), run.Name)

	// Before the first read these are unknown, which is not 0.
	if progress := run.publisher.Status(); progress.Read {
		out.Add(metrics.OwnedNames, float64(owned), run.Name)
		out.Add(metrics.UnhealthyTargets, float64(health.UnhealthyTargets), run.Name)
		out.Add(metrics.AllUnhealthyNames, float64(health.AllUnhealthyNames), run.Name)
		collectFailover(out, run, progress.Failover)
		out.Add(metrics.PausedNames, float64(held), run.Name)
		out.Add(metrics.DanglingRecords, float64(dangling), run.Name)
		out.Add(metrics.BrakedNames, float64(len(ptr.Deref(progress.Braked, publisher.Braked{}).Names)), run.Name)
	}
}
