package zones

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/controller/status"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/publisher"
)

// setPaused gives a zone its Paused condition, or takes it away. The condition waits for the
// publisher's queue to empty, so whoever sees it knows that no write is under way.
func setPaused(conditions *[]metav1.Condition, zone *v1alpha1.DNSZone, progress publisher.Status, counts ledger.ZoneCounts) {
	var waiting string
	switch {
	case !zone.Spec.Paused:
		meta.RemoveStatusCondition(conditions, v1alpha1.ConditionPaused)
		return
	case progress.Read && counts.Queued == 0:
		waiting = claim.ChangesWait(counts.Held)
	case progress.Read && progress.Err == nil:
		return
	default:
		waiting = "it is not known how many changes wait"
	}
	status.SetCondition(conditions, v1alpha1.ConditionPaused, claim.Summary{
		Ready: true, Reason: v1alpha1.ReasonPaused,
		Message: fmt.Sprintf("nothing is written, and %s; `zonesmith plan --live` shows what a resume would do. Remove spec.paused to resume", waiting),
	}, zone.Generation)
}
