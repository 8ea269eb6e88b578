package source

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Other projects' kinds are declared here with only the fields that claims and conditions are
// computed from. So a value in any other field can neither fail to decode nor cause work.

// ignored takes any JSON, and keeps none. It stands for a field that is not read: `plan` takes a
// field that is not declared at all for a misspelt one.
type ignored struct{}

func (*ignored) UnmarshalJSON([]byte) error { return nil }

// listOf is the list of a kind that is declared here.
type listOf[T any] struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`
	Items           []T `json:"items"`
}

func (l *listOf[T]) DeepCopyObject() runtime.Object { return deepCopy(l) }

// deepCopy goes through JSON, which is slow. These objects are seldom copied.
func deepCopy[T any](obj *T) *T {
	copied := new(T)
	data, err := json.Marshal(obj)
	if err == nil {
		err = json.Unmarshal(data, copied)
	}
	if err != nil {
		panic("an object cannot be read as it was written: " + err.Error())
	}
	return copied
}
