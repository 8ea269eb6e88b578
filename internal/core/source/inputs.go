package source

import (
	"cmp"
	"slices"

	discoveryv1 "k8s.io/api/discovery/v1"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// A draft reads other objects only through this file, so that its claim lists them
// all as inputs.

// allNodes is the input of a claim that any Node can change.
var allNodes = record.Object{Kind: KindNode}

// reads notes an input. If its kind is not listed the draft is worthless, whatever
// it goes on to find.
func (d *draft) reads(input record.Object) {
	d.Inputs = append(d.Inputs, input)
	s := d.inventory.shelves[input.Kind]
	if s.read = true; !s.listed {
		d.awaits = cmp.Or(d.awaits, input.Kind)
	}
}

// read returns another object, or nil if there is none.
func read[T Object](d *draft, kind record.Kind, namespace, name string) (obj T) {
	if name == "" {
		return obj
	}
	id := record.Object{Kind: kind, Namespace: namespace, Name: name}
	d.reads(id)
	if entry, ok := d.inventory.Get(id); ok {
		return entry.Object.(T)
	}
	return obj
}

// slicesOf returns the EndpointSlices of a Service in the draft's namespace, by name.
func (d *draft) slicesOf(service string) []*discoveryv1.EndpointSlice {
	input := record.Object{Kind: KindEndpointSlice, Namespace: d.Object.Namespace, Name: service}
	d.reads(input)
	var found []*discoveryv1.EndpointSlice
	for it := range d.inventory.slices[input] {
		found = append(found, it.object.(*discoveryv1.EndpointSlice))
	}
	slices.SortFunc(found, func(a, b *discoveryv1.EndpointSlice) int { return cmp.Compare(a.Name, b.Name) })
	return found
}
