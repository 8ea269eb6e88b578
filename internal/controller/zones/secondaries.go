package zones

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/controller/status"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/kube/metrics"
	"github.com/zonesmith/zonesmith/internal/nameserver/transfer"
)

func (c *Controller) secondaries(run *zoneRun) (_ []transfer.Health, complete bool) {
	if run.Invalid != nil {
		return nil, true // Any secondaries under its domain and view are those of the zone that it duplicates.
	}
	return c.Builtin.Secondaries(run.inputs.Builtin())
}

// setSecondaries gives a zone its SecondariesInSync condition, or takes it away. Until every
// secondary has been judged the condition stays as it is, so that a new leader repeats no write.
func (c *Controller) setSecondaries(conditions *[]metav1.Condition, run *zoneRun) {
	switch secondaries, complete := c.secondaries(run); {
	case !complete:
	case len(secondaries) == 0:
		meta.RemoveStatusCondition(conditions, v1alpha1.ConditionSecondariesInSync)
	default:
		status.SetCondition(conditions, v1alpha1.ConditionSecondariesInSync, summarize(secondaries), run.Object.Generation)
	}
}

func summarize(secondaries []transfer.Health) claim.Summary {
	worst := transfer.InSync
	var faults []string
	for _, s := range secondaries {
		if worst = max(worst, s.State); s.State != transfer.InSync {
			faults = append(faults, fmt.Sprintf("%s %s", s.Address, s.Fault))
		}
	}
	if worst == transfer.InSync {
		return claim.Summary{Ready: true, Reason: v1alpha1.ReasonSecondariesInSync}
	}
	summary := claim.Summary{Reason: v1alpha1.ReasonSecondaryBehind, Message: fmt.Sprintf("%.*s", maxZoneMessage, strings.Join(faults, ". "))}
	if worst == transfer.Failing {
		summary.Reason = v1alpha1.ReasonSecondaryFailing
	}
	return summary
}

func (c *Controller) collectSecondaries(out metrics.Samples, run *zoneRun) {
	secondaries, _ := c.secondaries(run)
	for _, s := range secondaries {
		out.Add(metrics.SecondaryInSync, metrics.Bool(s.State == transfer.InSync), run.Name, s.Address.String())
	}
}
