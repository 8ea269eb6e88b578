package controller

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

const (
	// maxParents is the limit of a route's status.parents.
	maxParents = 32
	// maxDerivedVerdicts bounds the names in a DNSName's status that are not in its spec.
	maxDerivedVerdicts = 100
)

// status is our part of an object's status. The zero value is none.
type status struct {
	Conditions []metav1.Condition     `json:"conditions,omitempty"`
	Names      []v1alpha1.NameVerdict `json:"names,omitempty"`
}

func (s status) none() bool { return len(s.Conditions) == 0 }

func (s status) equal(o status) bool {
	return slices.Equal(s.Conditions, o.Conditions) && slices.Equal(s.Names, o.Names)
}

// slot is the place in an object's status that is ours to write.
type slot struct {
	conditionType string
	// live is what it has now, and ours says that we have written something there.
	live status
	ours bool
	// perName says that it has room for each name's verdict.
	perName bool
}

// slotOf reports false for an object that has no place for a condition.
func slotOf(obj source.Object, serviceCondition string) (slot, bool) {
	of := func(conditionType string, conditions []metav1.Condition) slot {
		s := slot{conditionType: conditionType, ours: hasOurStatus(obj)}
		if c := meta.FindStatusCondition(conditions, conditionType); c != nil {
			s.live.Conditions = []metav1.Condition{*c}
		}
		return s
	}
	switch o := obj.(type) {
	case *corev1.Service:
		return of(serviceCondition, o.Status.Conditions), true
	case *gatewayv1.Gateway:
		return of(v1alpha1.ConditionDNSRecordReady, o.Status.Conditions), true
	case *v1alpha1.DNSName:
		s := of(v1alpha1.ConditionReady, o.Status.Conditions)
		s.live.Names, s.perName = o.Status.Names, true
		return s, true
	}
	route, isRoute := source.AsRoute(obj)
	i := ourParent(route)
	if i < 0 {
		return slot{conditionType: v1alpha1.ConditionDNSRecordReady}, isRoute && len(route.Parents) < maxParents
	}
	s := of(v1alpha1.ConditionDNSRecordReady, route.Parents[i].Conditions)
	s.ours = true
	return s, true
}

// want returns what the slot should have.
func (s slot) want(report claim.Report, generation int64) status {
	if len(report.Verdicts) == 0 {
		return status{}
	}
	live := meta.FindStatusCondition(s.live.Conditions, s.conditionType)
	want := status{Conditions: []metav1.Condition{readyCondition(s.conditionType, report.Summary(), generation, live)}}
	if !s.perName {
		return want
	}
	derived := 0
	for _, v := range report.Verdicts {
		if v.Derived {
			if v.None() || v.InProgress() || derived == maxDerivedVerdicts {
				continue
			}
			derived++
		}
		want.Names = append(want.Names, v1alpha1.NameVerdict{Name: string(v.Name), Outcome: v.Outcome(), Cause: v.Cause, Message: v.Message})
	}
	return want
}

// has reports whether nothing needs to be written.
func (s slot) has(want status) bool {
	if want.none() {
		return !s.ours
	}
	return s.ours && s.live.equal(want)
}

// writeStatus makes want all that is ours in an object's status.
func (c *cluster) writeStatus(ctx context.Context, kind metav1.TypeMeta, obj source.Object, want status) error {
	// Only metadata comes back, whatever the kind and the version.
	target := &metav1.PartialObjectMetadata{
		TypeMeta:   kind,
		ObjectMeta: metav1.ObjectMeta{Namespace: obj.GetNamespace(), Name: obj.GetName(), UID: obj.GetUID()},
	}
	var body []byte
	var err error
	patchType, options := types.ApplyPatchType, []client.SubResourcePatchOption{client.ForceOwnership}
	if route, ok := source.AsRoute(obj); ok {
		patchType, options = types.JSONPatchType, nil
		body, err = json.Marshal(routePatch(route, want))
	} else {
		body, err = json.Marshal(struct {
			*metav1.PartialObjectMetadata
			Status status `json:"status,omitzero"`
		}{target, want})
	}
	if err == nil {
		err = c.client.Status().Patch(ctx, target, client.RawPatch(patchType, body), options...)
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
func routePatch(route source.Route, want status) []operation {
	// The entry's parent is ours too, so that nobody takes it for a Gateway's word.
	entry := gatewayv1.RouteParentStatus{
		ControllerName: v1alpha1.RouteController,
		ParentRef: gatewayv1.ParentReference{
			Group: new(gatewayv1.Group(v1alpha1.GroupVersion.Group)),
			Kind:  new(gatewayv1.Kind("DNSAccess")),
			Name:  v1alpha1.DNSAccessName,
		},
		Conditions: want.Conditions,
	}
	var edit operation
	switch i := ourParent(route); {
	case want.none():
		edit = operation{Op: "remove", Path: fmt.Sprint("/status/parents/", i)}
	case i >= 0:
		edit = operation{"replace", fmt.Sprint("/status/parents/", i), entry}
	case len(route.Parents) > 0:
		edit = operation{"add", "/status/parents/-", entry}
	default:
		edit = operation{"add", "/status", gatewayv1.RouteStatus{Parents: []gatewayv1.RouteParentStatus{entry}}}
	}
	// If the route has changed since we saw it, this makes the patch a conflict.
	return []operation{{"replace", "/metadata/resourceVersion", route.GetResourceVersion()}, edit}
}

func ourParent(route source.Route) int {
	return slices.IndexFunc(route.Parents, func(p gatewayv1.RouteParentStatus) bool { return p.ControllerName == v1alpha1.RouteController })
}
