package status

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// reportSource writes the condition of a DNSSource, unless it has it already.
func (r *Reporter) reportSource(ctx context.Context, id record.Object) error {
	obj, summary, known := r.SourceState(id.Name)
	if !known {
		return nil
	}
	live := status{ObservedGeneration: obj.Status.ObservedGeneration, Conditions: obj.Status.Conditions}
	desired := status{ObservedGeneration: obj.Generation, Conditions: slices.Clone(live.Conditions)}
	if SetCondition(&desired.Conditions, v1alpha1.ConditionReady, summary, obj.Generation); desired.equal(live) {
		return nil
	}
	if wait := r.writes.Wait(id); wait > 0 {
		r.objects.AddAfter(id, wait)
		return nil
	}
	r.writes.Spend(id, WriteCost)
	return r.writeStatus(ctx, metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: string(id.Kind)}, obj, desired)
}
