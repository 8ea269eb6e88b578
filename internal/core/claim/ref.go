package claim

import (
	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// RefTo returns an object as a status refers to it.
func RefTo(o record.Object) v1alpha1.ObjectRef {
	return v1alpha1.ObjectRef{Kind: string(o.Kind), Namespace: o.Namespace, Name: o.Name}
}

// ObjectOf is the inverse of [RefTo].
func ObjectOf(ref v1alpha1.ObjectRef) record.Object {
	return record.Object{Kind: record.Kind(ref.Kind), Namespace: ref.Namespace, Name: ref.Name}
}
