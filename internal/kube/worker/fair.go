package worker

import "github.com/zonesmith/zonesmith/internal/core/roundrobin"

// urgentStreak is how many urgent keys go before one that is not, so that a flood
// of them slows the rest down and does not stop them.
const urgentStreak = 4

// Lane says where a key waits.
type Lane struct {
	// Urgent keys go ahead of the others.
	Urgent bool
	// Groups take turns, however many keys each has.
	Group string
}

// fairQueue is the order of a work queue, which does the locking and never pushes
// a key that is waiting already.
type fairQueue[K comparable] struct {
	laneOf       func(K) Lane
	urgent, rest roundrobin.Queue[K]
	streak       int
}

func (q *fairQueue[K]) Len() int { return q.urgent.Len() + q.rest.Len() }

func (q *fairQueue[K]) Push(key K) {
	if lane := q.laneOf(key); lane.Urgent {
		q.urgent.Push(lane.Group, key)
	} else {
		q.rest.Push(lane.Group, key)
	}
}

// Touch moves up a waiting key that has become urgent.
func (q *fairQueue[K]) Touch(key K) {
	if !q.rest.Has(key) {
		return
	}
	if lane := q.laneOf(key); lane.Urgent {
		q.rest.Remove(key)
		q.urgent.Push(lane.Group, key)
	}
}

func (q *fairQueue[K]) Pop() K {
	if q.urgent.Len() == 0 || q.rest.Len() > 0 && q.streak >= urgentStreak {
		q.streak = 0
		return q.rest.Pop()
	}
	q.streak++
	return q.urgent.Pop()
}
