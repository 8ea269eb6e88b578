package status

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
)

// maxConditions is how many a Gateway may have.
const maxConditions = 8

// pausedCondition returns our condition Paused, or nil. Another controller may have one of that type.
func (s slot) pausedCondition() *metav1.Condition {
	c := meta.FindStatusCondition(s.Conditions, v1alpha1.ConditionPaused)
	if c == nil || !strings.Contains(c.Message, v1alpha1.AnnotationPaused) {
		return nil
	}
	return c
}

// setPaused gives a paused object its second condition, if the place is free and there is room.
func (s slot) setPaused(conditions *[]metav1.Condition, report claim.Report, generation int64) {
	others := len(s.Conditions) - len(s.live.Conditions)
	taken := s.pausedCondition() == nil && meta.FindStatusCondition(s.Conditions, v1alpha1.ConditionPaused) != nil
	switch {
	case s.Type == v1alpha1.ConditionPaused:
	case !report.Paused || taken || others+2 > maxConditions:
		meta.RemoveStatusCondition(conditions, v1alpha1.ConditionPaused)
	default:
		SetCondition(conditions, v1alpha1.ConditionPaused, claim.Summary{
			Ready: true, Reason: v1alpha1.ReasonPaused,
			Message: fmt.Sprintf("the records stay as they are, and %s; remove %s to resume",
				claim.ChangesWait(report.Count(v1alpha1.CausePaused)), v1alpha1.AnnotationPaused),
		}, generation)
	}
}
