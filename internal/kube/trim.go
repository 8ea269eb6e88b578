package kube

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// TrimForCache is Trim as a cache's transform. Of an object that is watched as metadata it keeps only the name.
func TrimForCache(item any) (any, error) {
	switch obj := item.(type) {
	case *metav1.PartialObjectMetadata:
		obj.ObjectMeta = metav1.ObjectMeta{Namespace: obj.Namespace, Name: obj.Name, ResourceVersion: obj.ResourceVersion}
	case metav1.Object:
		Trim(obj)
	}
	return item, nil
}

// Trim drops the bulkiest parts of an object. Of the managed fields it keeps only what HasOurStatus needs.
func Trim(obj metav1.Object) {
	var ours []metav1.ManagedFieldsEntry
	if HasOurStatus(obj) {
		ours = []metav1.ManagedFieldsEntry{{Manager: Component, Subresource: "status"}}
	}
	obj.SetManagedFields(ours)
	delete(obj.GetAnnotations(), corev1.LastAppliedConfigAnnotation)
}

// HasOurStatus reports whether Zonesmith manages a field of the object's status.
func HasOurStatus(obj metav1.Object) bool {
	return slices.ContainsFunc(obj.GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool {
		return e.Manager == Component && e.Subresource == "status"
	})
}
