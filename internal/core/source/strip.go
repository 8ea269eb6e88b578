package source

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Strip drops the fields of an object that no claim or status is computed from. That saves
// memory, and a change to those fields, such as a Node's heartbeat, then causes no work.
func Strip(kind record.Kind, obj Object) {
	if _, packed := obj.(*packedObject); packed {
		return // It was stripped before it was packed.
	}
	k := kindsByName[kind]
	obj.GetObjectKind().SetGroupVersionKind(schema.GroupVersionKind{})
	obj.SetFinalizers(nil)
	obj.SetGenerateName("")
	delete(obj.GetAnnotations(), corev1.LastAppliedConfigAnnotation)
	if _, byExpressions := obj.(*anyObject); !k.readsOwners && !byExpressions {
		obj.SetOwnerReferences(nil)
	}
	if _, isRoute := obj.(*Route); !isRoute {
		// Only a route's status is written on the condition that it has not changed.
		obj.SetResourceVersion("")
	}
	if k.strip != nil {
		k.strip(obj)
	}
}
