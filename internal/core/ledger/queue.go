package ledger

import "container/heap"

// queue yields its least item first.
type queue[T any] struct {
	compare func(a, b T) int
	// placed, if set, is told each item's index, which remove takes.
	placed func(item T, index int)
	items  []T
}

func (q *queue[T]) push(item T) { heap.Push(q, item) }
func (q *queue[T]) pop() T      { return heap.Pop(q).(T) }
func (q *queue[T]) peek() T     { return q.items[0] }

func (q *queue[T]) remove(index int) { heap.Remove(q, index) }

func (q *queue[T]) Len() int           { return len(q.items) }
func (q *queue[T]) Less(i, j int) bool { return q.compare(q.items[i], q.items[j]) < 0 }

func (q *queue[T]) Swap(i, j int) {
	q.items[i], q.items[j] = q.items[j], q.items[i]
	q.notePlace(i)
	q.notePlace(j)
}

func (q *queue[T]) Push(item any) {
	q.items = append(q.items, item.(T))
	q.notePlace(len(q.items) - 1)
}

func (q *queue[T]) notePlace(index int) {
	if q.placed != nil {
		q.placed(q.items[index], index)
	}
}

func (q *queue[T]) Pop() any {
	last := len(q.items) - 1
	item := q.items[last]
	clear(q.items[last:])
	q.items = q.items[:last]
	return item
}
