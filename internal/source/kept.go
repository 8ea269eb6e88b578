package source

import (
	"reflect"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
)

// kept is an object as the inventory keeps it. Services and Ingresses come by the
// ten thousand and are seldom read again, so they are packed: in protobuf they take a
// fifth of the room, and have no pointers for the garbage collector to follow. The
// zero value is no object.
type kept struct {
	object Object
	packed string
}

// packable is the Go type of a kind that is built into Kubernetes.
type packable interface {
	Marshal() ([]byte, error)
	Unmarshal([]byte) error
}

func keep(obj Object) kept {
	switch obj.(type) {
	case *corev1.Service, *networkingv1.Ingress:
		// Packing drops fractions of a second, which only a preview's objects have.
		if packed, err := obj.(packable).Marshal(); err == nil && obj.GetCreationTimestamp().Nanosecond() == 0 {
			return kept{packed: string(packed)}
		}
	}
	return kept{object: obj}
}

func (k kept) none() bool { return k.object == nil && k.packed == "" }

func (k kept) equal(o kept) bool {
	return k.packed == o.packed && reflect.DeepEqual(k.object, o.object)
}

// open returns the object, which is of this kind.
func (k kept) open(kind Kind) Object {
	if k.packed == "" {
		return k.object
	}
	obj := kind.New()
	if err := obj.(packable).Unmarshal([]byte(k.packed)); err != nil {
		panic("an object cannot be read as it was written: " + err.Error())
	}
	return obj
}
