package zones

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/controller/status"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/kube/metrics"
	"github.com/zonesmith/zonesmith/internal/publisher"
)

// setFailover gives a zone with spec.failover its Failover condition, or takes it away. Until this leader
// has tried a heartbeat, what the last one wrote stands.
func setFailover(conditions *[]metav1.Condition, zone *v1alpha1.DNSZone, run *zoneRun, progress publisher.Status) {
	f := progress.Failover
	summary := claim.Summary{Ready: true, Reason: v1alpha1.ReasonClustersAlive, Message: "other clusters with a heartbeat: " + listOwnerIDs(f.Others)}
	switch {
	case zone.Spec.Failover == nil:
		meta.RemoveStatusCondition(conditions, v1alpha1.ConditionFailover)
		return
	case run.publisher != nil && !run.publisher.HasHeartbeats():
		summary = claim.Summary{Reason: v1alpha1.ReasonHeartbeatFailing, Message: "clusters cannot pool names in this backend, or this is a dry run; remove spec.failover"}
	case f.Fault != "":
		summary = claim.Summary{Reason: v1alpha1.ReasonHeartbeatFailing, Message: fmt.Sprintf(
			"this cluster cannot write its heartbeat (%s), so it judges no other, and they may suspend its shares; the log says more", f.Fault)}
	case !f.Beating:
		return
	case f.Dead != "":
		summary = claim.Summary{Reason: v1alpha1.ReasonClusterDead, Message: fmt.Sprintf(
			"these owner IDs have no heartbeat, and their shares are suspended until it is back: %s. For one that is gone for good, run `zonesmith cleanup`", listOwnerIDs(f.Dead))}
	}
	status.SetCondition(conditions, v1alpha1.ConditionFailover, summary, zone.Generation)
}

func listOwnerIDs(ids record.List) string {
	var quoted []string
	for _, id := range ids.Items() {
		quoted = append(quoted, claim.Quote(id))
	}
	return cmp.Or(fmt.Sprintf("%.*s", maxZoneMessage, strings.Join(quoted, ", ")), "none")
}

func collectFailover(out metrics.Samples, run *zoneRun, f publisher.Failover) {
	if run.Heartbeat == 0 {
		return
	}
	out.Add(metrics.Heartbeating, metrics.Bool(f.Beating), run.Name)
	for _, id := range f.Others.Items() {
		out.Add(metrics.ClusterAlive, metrics.Bool(!slices.Contains(f.Dead.Items(), id)), run.Name, id)
	}
}
