// Package minheap is container/heap for items of one type.
package minheap

import "container/heap"

// Heap yields its least item first. It is ready for use once Compare is set.
type Heap[T any] struct {
	Compare func(a, b T) int
	// Placed, if set, is told each item's index, which Remove takes.
	Placed func(item T, index int)
	items  []T
}

// Len returns the number of items.
func (h *Heap[T]) Len() int { return len(h.items) }

// Push adds an item.
func (h *Heap[T]) Push(item T) { heap.Push((*ordered[T])(h), item) }

// Peek returns the least item. There must be one.
func (h *Heap[T]) Peek() T { return h.items[0] }

// Pop removes the least item, and returns it. There must be one.
func (h *Heap[T]) Pop() T { return heap.Pop((*ordered[T])(h)).(T) }

// Remove removes the item for which Placed was last told the index.
func (h *Heap[T]) Remove(index int) { heap.Remove((*ordered[T])(h), index) }

// Clear removes all items.
func (h *Heap[T]) Clear() { h.items = nil }

// ordered is a Heap as container/heap sees it.
type ordered[T any] Heap[T]

func (o *ordered[T]) Len() int           { return len(o.items) }
func (o *ordered[T]) Less(i, j int) bool { return o.Compare(o.items[i], o.items[j]) < 0 }

func (o *ordered[T]) Swap(i, j int) {
	o.items[i], o.items[j] = o.items[j], o.items[i]
	o.notePlace(i)
	o.notePlace(j)
}

func (o *ordered[T]) Push(item any) {
	o.items = append(o.items, item.(T))
	o.notePlace(len(o.items) - 1)
}

func (o *ordered[T]) Pop() any {
	last := len(o.items) - 1
	item := o.items[last]
	clear(o.items[last:])
	o.items = o.items[:last]
	return item
}

func (o *ordered[T]) notePlace(index int) {
	if o.Placed != nil {
		o.Placed(o.items[index], index)
	}
}
