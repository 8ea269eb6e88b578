package source

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ownedByGateway reports whether an object was made for a Gateway, whose
// annotations it often has a copy of.
func ownedByGateway(obj metav1.Object) bool {
	return slices.ContainsFunc(obj.GetOwnerReferences(), func(owner metav1.OwnerReference) bool { return owner.Kind == "Gateway" })
}
