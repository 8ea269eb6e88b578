package source

import (
	"reflect"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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

// parcel is an object that has been packed ahead of its list. Only its name can be read.
type parcel struct {
	metav1.PartialObjectMetadata
	packed string
}

// Pack returns what stands for a stripped object in [Inventory.List]. It is for those of a
// long list that is still arriving, which would otherwise take more room than all else.
func Pack(obj Object) Object {
	k := keep(obj)
	if k.packed == "" {
		return obj
	}
	p := &parcel{packed: k.packed}
	p.Namespace, p.Name = obj.GetNamespace(), obj.GetName()
	return p
}

func keep(obj Object) kept {
	switch o := obj.(type) {
	case *parcel:
		return kept{packed: o.packed}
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
