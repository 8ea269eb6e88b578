package record

import (
	"cmp"
	"strings"
)

// Object identifies a Kubernetes object. It has no UID, so an object that is
// deleted and made again is the same object.
type Object struct {
	Kind Kind
	// Namespace is empty for Nodes.
	Namespace string
	Name      string
}

// String reads "Service shop/web".
func (o Object) String() string {
	if o.Namespace == "" {
		return string(o.Kind) + " " + o.Name
	}
	return string(o.Kind) + " " + o.Namespace + "/" + o.Name
}

// Compare orders objects by namespace, name and kind.
func (o Object) Compare(p Object) int {
	return cmp.Or(cmp.Compare(o.Namespace, p.Namespace), cmp.Compare(o.Name, p.Name), cmp.Compare(o.Kind, p.Kind))
}

// adopterPrefix is stored in zones, and can never change.
const adopterPrefix = "adopt:"

// AsAdopter returns the holder that `zonesmith adopt` stores with the records that it gives to an
// object. No leader watches such a kind, so none sweeps them before the object has taken them over.
func (o Object) AsAdopter() Object {
	o.Kind = adopterPrefix + o.Kind
	return o
}

// Adopter is the inverse of [Object.AsAdopter]. It reports false for any other holder.
func (o Object) Adopter() (_ Object, ok bool) {
	kind, ok := strings.CutPrefix(string(o.Kind), adopterPrefix)
	o.Kind = Kind(kind)
	return o, ok
}

// Owner is what a set's marker says. The zero Owner means that it has none.
type Owner struct {
	// ID is the owner ID of the installation that wrote the set.
	ID string
	// Holder is zero if the marker does not state one.
	Holder Object
}
