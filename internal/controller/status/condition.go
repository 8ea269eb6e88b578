package status

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/kube"
)

// maxDerivedVerdicts bounds the names in a DNSName's status that are not in its spec.
const maxDerivedVerdicts = 100

// status is our part of an object's status. The zero value is none.
type status struct {
	ObservedGeneration int64                  `json:"observedGeneration,omitempty"`
	Conditions         []metav1.Condition     `json:"conditions,omitempty"`
	Names              []v1alpha1.NameVerdict `json:"names,omitempty"`
}

func (s status) empty() bool { return len(s.Conditions) == 0 && s.ObservedGeneration == 0 }

func (s status) equal(o status) bool {
	return s.ObservedGeneration == o.ObservedGeneration && slices.Equal(s.Conditions, o.Conditions) && slices.Equal(s.Names, o.Names)
}

// SetCondition puts a summary in a list of conditions. The transition time changes only with the status.
func SetCondition(conditions *[]metav1.Condition, conditionType string, s claim.Summary, generation int64) {
	c := metav1.Condition{Type: conditionType, Status: metav1.ConditionFalse, Reason: s.Reason, Message: s.Message, ObservedGeneration: generation}
	if s.Ready {
		c.Status = metav1.ConditionTrue
	}
	meta.SetStatusCondition(conditions, c)
}

// slot is the place in an object's status that is ours to write.
type slot struct {
	source.ConditionSlot
	// live is what it has now, and ours says that we have written something there.
	live    status
	ours    bool
	isRoute bool
}

// slotOf reports false for an object that has no place for a condition.
func (c *Config) slotOf(kind record.Kind, obj source.Object) (s slot, ok bool) {
	s.ConditionSlot, ok = source.ConditionSlotOf(kind, obj)
	s.Type, s.live.Names = cmp.Or(s.Type, c.ServiceCondition), s.Names
	s.live.ObservedGeneration = ptr.Deref(s.ObservedGeneration, 0)
	for _, own := range []*metav1.Condition{meta.FindStatusCondition(s.Conditions, s.Type), s.pausedCondition()} {
		if own != nil {
			s.live.Conditions = append(s.live.Conditions, *own)
		}
	}
	// A route's parents are an atomic list, so its managed fields do not say whether we have an entry.
	if _, s.isRoute = obj.(*source.Route); s.isRoute {
		s.live.Conditions, s.ours = s.Conditions, s.OwnEntry
		if !c.RouteConditions {
			s.Closed, s.Unwanted = !s.ours, true
		}
	} else {
		s.ours = kube.HasOurStatus(obj)
	}
	return s, ok && !s.Closed
}

// desired returns what the slot should have.
func (s slot) desired(report claim.Report, generation int64) (desired status) {
	if s.ObservedGeneration != nil {
		desired.ObservedGeneration = generation
	}
	if len(report.Verdicts) == 0 || s.Unwanted {
		return desired
	}
	desired.Conditions = slices.Clone(s.live.Conditions)
	SetCondition(&desired.Conditions, s.Type, report.Summary(), generation)
	if s.isRoute {
		// Knative and others want this of every entry.
		SetCondition(&desired.Conditions, source.ConditionAccepted, claim.Summary{Ready: true, Reason: source.ConditionAccepted}, generation)
	}
	s.setPaused(&desired.Conditions, report, generation)
	if !s.PerName {
		return desired
	}
	derived := 0
	for _, v := range report.Verdicts {
		if v.Derived {
			if v.None() || v.InProgress() || derived == maxDerivedVerdicts {
				continue
			}
			derived++
		}
		desired.Names = append(desired.Names, v1alpha1.NameVerdict{Name: string(v.Name), Outcome: v.Outcome(), Cause: v.Cause, Message: v.Message})
	}
	return desired
}

// has reports whether nothing needs to be written.
func (s slot) has(desired status) bool {
	if desired.empty() {
		return !s.ours
	}
	return s.ours && s.live.equal(desired)
}

// writeStatus makes desired all that is ours in an object's status.
func (r *Reporter) writeStatus(ctx context.Context, kind metav1.TypeMeta, obj source.Object, desired status) error {
	// Only metadata comes back, whatever the kind and the version.
	target := &metav1.PartialObjectMetadata{
		TypeMeta:   kind,
		ObjectMeta: metav1.ObjectMeta{Namespace: obj.GetNamespace(), Name: obj.GetName(), UID: obj.GetUID()},
	}
	var body []byte
	var err error
	patchType, options := types.ApplyPatchType, []client.SubResourcePatchOption{client.ForceOwnership}
	if route, ok := obj.(*source.Route); ok {
		patchType, options = types.JSONPatchType, nil
		body, err = json.Marshal(routePatch(route, desired))
	} else {
		body, err = json.Marshal(struct {
			*metav1.PartialObjectMetadata
			Status status `json:"status,omitzero"`
		}{target, desired})
	}
	if err == nil {
		err = r.Client.Status().Patch(ctx, target, client.RawPatch(patchType, body), options...)
	}
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("write the condition: %w", err)
	}
	return nil
}

// operation is one step of a JSON patch.
type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value,omitempty"`
}

// routePatch edits our entry of status.parents. That list is atomic, so an apply
// would take the other controllers' entries away.
func routePatch(route *source.Route, desired status) []operation {
	// The entry's parent is ours too, so that nobody takes it for a Gateway's verdict.
	entry := source.RouteParent{
		ControllerName: v1alpha1.RouteController,
		ParentRef: source.ParentRef{
			Group: new(v1alpha1.GroupVersion.Group),
			Kind:  "DNSAccess",
			Name:  v1alpha1.DNSAccessName,
		},
		Conditions: desired.Conditions,
	}
	var edit operation
	switch i := route.OwnEntry(); {
	case desired.empty():
		edit = operation{Op: "remove", Path: fmt.Sprint("/status/parents/", i)}
	case i >= 0:
		edit = operation{"replace", fmt.Sprint("/status/parents/", i), entry}
	default:
		edit = operation{"add", "/status/parents/-", entry}
	}
	// If the route has changed since we saw it, this makes the patch a conflict.
	return []operation{{"replace", "/metadata/resourceVersion", route.GetResourceVersion()}, edit}
}
