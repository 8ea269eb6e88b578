package zones

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/controller/status"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/kube"
)

const (
	// watchesPoll is how often the health of the watches is looked at. That makes no request.
	watchesPoll = 2 * time.Second
	// rewindShownFor is how long the zones tell of a restore of etcd.
	rewindShownFor = time.Hour
)

// watching returns the condition Watching, which is the same for every zone. It is zero while all is well.
func watching(health kube.WatchHealth) claim.Summary {
	var faults []string
	for _, resource := range slices.Sorted(maps.Keys(health.Faults)) {
		// While the API server is unreachable no status can be written, and afterwards this would be old news.
		if fault := health.Faults[resource]; fault != "" && fault != kube.WatchUnreachable {
			faults = append(faults, fmt.Sprintf("%s (%s)", resource, fault))
		}
	}
	switch {
	case len(faults) > 0:
		return claim.Summary{Reason: v1alpha1.ReasonKindUnread, Message: "changes to these go unseen, and the names that depend on them stay as they are: " +
			strings.Join(faults, ", ") + ". Grant the right or narrow --sources; Zonesmith's log has the errors"}
	case time.Since(health.RewoundAt) < rewindShownFor:
		return claim.Summary{Ready: true, Reason: v1alpha1.ReasonClusterRewound, Message: "the cluster has gone back to an earlier state, as after a restore " +
			"of etcd, so Zonesmith lists everything again. The names of objects that were lost are deleted, unless the brake holds them back"}
	}
	return claim.Summary{}
}

// setWatching gives a zone its Watching condition, or takes it away.
func (c *Controller) setWatching(conditions *[]metav1.Condition, generation int64) {
	switch summary := watching(c.Watches.Health()); {
	case summary.Reason != "":
		status.SetCondition(conditions, v1alpha1.ConditionWatching, summary, generation)
	case c.watchesKnown.Load():
		meta.RemoveStatusCondition(conditions, v1alpha1.ConditionWatching)
	}
}

// followWatches has every zone's status written when the health of the watches changes.
func (c *Controller) followWatches(ctx context.Context) {
	// A replica that has just started has found no fault yet, so what the last leader wrote stands for a while.
	knownAt := time.Now().Add(kube.WatchFailingAfter)
	var last claim.Summary
	for tick := time.Tick(watchesPoll); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		next, known := watching(c.Watches.Health()), time.Now().After(knownAt)
		if wasKnown := c.watchesKnown.Swap(known); next != last || known != wasKnown {
			for _, run := range c.runs.all() {
				c.QueueStatus(run.Name)
			}
		}
		last = next
	}
}
