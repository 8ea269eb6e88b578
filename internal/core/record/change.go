package record

import "slices"

// Change takes one name from one state to another. Old and New are sorted and
// list every set at the name: one that is to be left alone, such as a foreign
// one, is in both.
type Change struct {
	Name     Name
	Old, New []Set
	// Given lists sets that the change relies on but does not touch, such as its
	// markers. A backend that can make a write depend on them does; the others
	// ignore them. One without targets must not exist, and is given only to a
	// backend that is fully conditional.
	Given []Set
}

// Edit is the creation (no Old), replacement or removal (no New) of one set.
type Edit struct {
	Old, New *Set
}

// Key returns the key of the set that is edited.
func (e Edit) Key() Key {
	if e.New != nil {
		return e.New.Key()
	}
	return e.Old.Key()
}

// Empty reports whether the change changes nothing.
func (c Change) Empty() bool { return Equal(c.Old, c.New) }

// Edits returns the sets that differ. Removals come first, so that a CNAME
// never meets the records it replaces.
func (c Change) Edits() []Edit {
	var edits []Edit
	for i, old := range c.Old {
		if _, kept := slices.BinarySearchFunc(c.New, old, Compare); !kept {
			edits = append(edits, Edit{Old: &c.Old[i]})
		}
	}
	for j, next := range c.New {
		switch i, found := slices.BinarySearchFunc(c.Old, next, Compare); {
		case !found:
			edits = append(edits, Edit{New: &c.New[j]})
		case !c.Old[i].Equal(next):
			edits = append(edits, Edit{Old: &c.Old[i], New: &c.New[j]})
		}
	}
	return edits
}

// Edits returns the edits of all the changes, in order.
func Edits(changes []Change) (edits []Edit) {
	for _, change := range changes {
		edits = append(edits, change.Edits()...)
	}
	return edits
}
