package rig

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// SetMetadata changes the "annotations" or the "labels" of an object in one
// write. A nil value removes its key.
func SetMetadata(ctx context.Context, c client.Client, object client.Object, field string, values map[string]*string) error {
	patch, err := json.Marshal(map[string]any{"metadata": map[string]any{field: values}})
	if err != nil {
		return err
	}
	return c.Patch(ctx, object, client.RawPatch(types.MergePatchType, patch))
}

// Condition describes the condition that an object should have. Only Type is
// required; the other fields are checked if they are set.
type Condition struct {
	Type    string
	Status  metav1.ConditionStatus
	Reason  string
	Message *regexp.Regexp
}

// Check returns the object's condition of this type, if it has one, and an
// error unless that is as described and about the object's present generation.
func (want Condition) Check(object *unstructured.Unstructured) (*metav1.Condition, error) {
	var content struct {
		Status struct {
			Conditions []metav1.Condition `json:"conditions"`
		} `json:"status"`
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &content); err != nil {
		return nil, err
	}
	got := meta.FindStatusCondition(content.Status.Conditions, want.Type)
	switch {
	case got == nil:
		return nil, fmt.Errorf("%s has no %s condition", object.GetName(), want.Type)
	case want.Status != "" && got.Status != want.Status,
		want.Reason != "" && got.Reason != want.Reason,
		want.Message != nil && !want.Message.MatchString(got.Message):
		return got, fmt.Errorf("%s has %s=%s %s %q", object.GetName(), got.Type, got.Status, got.Reason, got.Message)
	case got.ObservedGeneration != 0 && got.ObservedGeneration != object.GetGeneration():
		return got, fmt.Errorf("%s is at generation %d, its condition at %d", object.GetName(), object.GetGeneration(), got.ObservedGeneration)
	}
	return got, nil
}
