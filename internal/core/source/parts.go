package source

import (
	"reflect"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Thousands of claims can read one gateway, Service or Namespace, and most edits of it concern few of them.
// So each part of such an object is an input of its own. A claim reads the object, and the parts that it uses.

type part struct {
	object record.Object
	key    string
}

// partInput stands for one part of an object. No real name has a slash.
func partInput(object record.Object, key string) record.Object {
	object.Name += "/" + key
	return object
}

const (
	// anyPart is the key that every change to a part touches.
	anyPart = "any/part"
	// A claim that has read maxPartsRead reads anyPart in place of further ones, so that a route with
	// very many names takes little memory.
	maxPartsRead = 200
)

// readsPart records a part as an input, whether or not the object has it.
func (b *builder) readsPart(object record.Object, key string) {
	if b.partsRead == nil {
		b.partsRead = map[part]bool{}
	}
	p := part{object, key}
	if !b.partsRead[p] && len(b.partsRead) >= maxPartsRead {
		p.key = anyPart
	}
	if !b.partsRead[p] {
		b.partsRead[p] = true
		b.reads(partInput(object, p.key))
	}
}

// touchParts notes that some parts of an object have changed.
func (v *Inventory) touchParts(object record.Object, keys []string) {
	for _, key := range keys {
		v.touched = append(v.touched, partInput(object, key))
	}
	if len(keys) > 0 {
		v.touched = append(v.touched, partInput(object, anyPart))
	}
}

// changedKeys returns those that only one of two maps has, or that have another value.
func changedKeys[K comparable, V any](before, after map[K]V) (keys []K) {
	for key, was := range before {
		if is, stays := after[key]; !stays || !reflect.DeepEqual(was, is) {
			keys = append(keys, key)
		}
	}
	for key := range after {
		if _, had := before[key]; !had {
			keys = append(keys, key)
		}
	}
	return keys
}
