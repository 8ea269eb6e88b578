package source

import (
	"reflect"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// storedObject is an object as the inventory keeps it. Services and Ingresses come by the
// ten thousand and are seldom read again, so they are packed: in protobuf they take a
// fifth of the room, and have no pointers for the garbage collector to follow. The
// zero value is no object.
type storedObject struct {
	object Object
	packed string
}

// packable is the Go type of a kind that is built into Kubernetes.
type packable interface {
	Marshal() ([]byte, error)
	Unmarshal([]byte) error
}

// packedObject is an object that was packed while its list was arriving. Only its name can be read.
type packedObject struct {
	metav1.PartialObjectMetadata
	packed string
}

// Pack returns a compact form of a stripped object, which [Inventory.List] accepts. Without
// it, a long list that is still arriving would set the process's peak memory.
func (k Kind) Pack(obj Object) Object {
	s := k.store(obj)
	if s.packed == "" {
		return s.object
	}
	p := &packedObject{packed: s.packed}
	p.Namespace, p.Name = obj.GetNamespace(), obj.GetName()
	return p
}

// Evaluate runs the kind's expressions on a stripped object, if it has any. [Inventory.Set] would
// do that too, but its caller may hold a lock.
func (k *Kind) Evaluate(obj Object) Object {
	if o, ok := obj.(*anyObject); ok {
		return k.evaluate(o)
	}
	return obj
}

func (k *Kind) store(obj Object) storedObject {
	obj = k.Evaluate(obj)
	switch o := obj.(type) {
	case *packedObject:
		return storedObject{packed: o.packed}
	case *corev1.Service, *networkingv1.Ingress:
		// Packing drops fractions of a second, which only the objects that `plan` makes have.
		if packed, err := obj.(packable).Marshal(); err == nil && obj.GetCreationTimestamp().Nanosecond() == 0 {
			return storedObject{packed: string(packed)}
		}
	}
	return storedObject{object: obj}
}

func (s storedObject) none() bool { return s.object == nil && s.packed == "" }

func (s storedObject) equal(o storedObject) bool {
	return s.packed == o.packed && reflect.DeepEqual(s.object, o.object)
}

// unpack returns the object, which is of this kind.
func (s storedObject) unpack(kind *Kind) Object {
	if s.packed == "" {
		return s.object
	}
	obj := kind.New()
	if err := obj.(packable).Unmarshal([]byte(s.packed)); err != nil {
		panic("an object cannot be read as it was written: " + err.Error())
	}
	return obj
}
