package source

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/decode"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// ConditionSlot is the part of an object's status where Zonesmith's condition lives.
type ConditionSlot struct {
	// Type is the condition's type. It is empty for a Service, whose type a flag sets.
	Type string
	// Conditions is the list that holds the condition, with those of other controllers.
	Conditions []metav1.Condition
	// PerName means that the status also has a verdict for each name, in Names.
	PerName bool
	Names   []v1alpha1.NameVerdict
	// OwnEntry means that Conditions is Zonesmith's own entry in a route's status.parents.
	OwnEntry bool
	// Closed means that nothing may be written to a route now, and Unwanted that its entry is to go.
	Closed, Unwanted bool
	// ObservedGeneration is that of the status as a whole, for a kind that has one.
	ObservedGeneration *int64
}

// ConditionSlotOf returns where an object's condition lives, or false if its kind gets none.
// Nor does an object whose status could not be decoded: a write could wipe out others' parts of it.
func ConditionSlotOf(kind record.Kind, obj Object) (ConditionSlot, bool) {
	if k := kindsByName[kind]; k.condition != nil && !decode.StatusLost(obj) {
		return k.condition(obj), true
	}
	return ConditionSlot{}, false
}
