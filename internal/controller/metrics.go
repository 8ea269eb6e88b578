package controller

import (
	"strings"
	"time"

	"k8s.io/utils/ptr"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/kube/metrics"
	"github.com/zonesmith/zonesmith/internal/publisher"
)

// collect answers a scrape. It asks the term and the zones that there are now, so the
// series of those that have ended are gone with no bookkeeping.
func (r *replica) collect(out metrics.Samples) {
	l := r.leader.Load()
	out.Add(metrics.Leader, metrics.Bool(l != nil && !r.DryRun))
	out.Add(metrics.ResyncInterval, r.Resync.Seconds())
	if l == nil {
		return
	}
	out.Add(metrics.QueueDepth, float64(l.reporter.worker.Len()), "conditions")
	out.Add(metrics.QueueDepth, float64(l.access.worker.Len()), "access")
	out.Add(metrics.QueueDepth, float64(l.zones.status.Len()), "zone-status")

	var census map[ledger.Class]int
	l.engine.View(func(book ledger.Reader) { census = book.NameCounts() })
	for name, run := range *l.zones.runs.Load() {
		l.collectZone(out, run)
		census[ledger.Class{Zone: name, Cause: v1alpha1.CausePublished}] += 0 // An empty zone shows as 0.
	}
	for class, names := range census {
		out.Add(metrics.Names, float64(names), class.Zone, strings.ToLower(string(class.Cause.Outcome())), string(class.Cause))
	}
}

func (l *leader) collectZone(out metrics.Samples, run zoneRun) {
	out.Add(metrics.ZoneInfo, 1, run.Name, string(run.Domain), run.View, run.Inputs.Member())
	reason := ptr.Deref(run.reason.Load(), string(v1alpha1.CauseSyncing))
	out.Add(metrics.ZoneReady, metrics.Bool(reason == v1alpha1.ReasonZoneReady), run.Name, reason)
	if run.publisher == nil {
		return
	}
	run.meter.Collect(out)

	var owned, queued int
	var since time.Time
	l.engine.View(func(book ledger.Reader) {
		counts := book.ZoneCounts(run.Name)
		owned, queued, since = counts.Owned, counts.Queued, book.QueuedSince(run.Name)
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
		out.Add(metrics.BrakedNames, float64(len(ptr.Deref(progress.Braked, publisher.Braked{}).Names)), run.Name)
	}
}
