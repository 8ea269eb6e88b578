// Package roundrobin has a queue in which groups take turns, so that however many keys
// one namespace adds, it delays another by one key at a time.
package roundrobin

import (
	"container/list"
	"iter"
)

// smallMap is a size at which a map is cheaper to keep than to make again.
const smallMap = 64

// Queue holds distinct keys. The zero value is empty. It is not safe for concurrent use.
type Queue[K comparable] struct {
	// turns has each *group, the one that was served longest ago first.
	turns     list.List
	groups    map[string]*group
	positions map[K]position
	// peak is the largest size that positions has had.
	peak int
}

// group has at least one key, oldest first.
type group struct {
	name string
	keys list.List
	turn *list.Element
}

type position struct {
	group *group
	key   *list.Element
}

// Len returns the number of keys.
func (q *Queue[K]) Len() int { return len(q.positions) }

// Has reports whether a key is in the queue.
func (q *Queue[K]) Has(key K) bool { return q.positions[key] != position{} }

// Push adds a key to a group. The key must not be in the queue.
func (q *Queue[K]) Push(name string, key K) {
	if q.positions == nil {
		q.groups, q.positions = map[string]*group{}, map[K]position{}
	}
	g := q.groups[name]
	if g == nil {
		g = &group{name: name}
		g.turn, q.groups[name] = q.turns.PushBack(g), g
	}
	q.positions[key] = position{g, g.keys.PushBack(key)}
	q.peak = max(q.peak, len(q.positions))
}

// Pop removes the next key. The queue must not be empty.
func (q *Queue[K]) Pop() K {
	key := q.turns.Front().Value.(*group).keys.Front().Value.(K)
	q.Remove(key)
	return key
}

// Remove takes a key out, if it is in the queue, and counts that as its group's turn.
func (q *Queue[K]) Remove(key K) {
	p, queued := q.positions[key]
	if !queued {
		return
	}
	delete(q.positions, key)
	q.turns.MoveToBack(p.group.turn)
	if p.group.keys.Remove(p.key); p.group.keys.Len() == 0 {
		q.turns.Remove(p.group.turn)
		delete(q.groups, p.group.name)
	}
	if len(q.positions) == 0 && q.peak > smallMap {
		// A map never gives back the memory that a backlog took.
		q.groups, q.positions, q.peak = nil, nil, 0
	}
}

// Groups returns the number of groups. That many keys of All are the oldest of each.
func (q *Queue[K]) Groups() int { return len(q.groups) }

// GroupLen returns the number of keys in a group.
func (q *Queue[K]) GroupLen(name string) int {
	if g := q.groups[name]; g != nil {
		return g.keys.Len()
	}
	return 0
}

// All yields the keys in the order of Pop: each group's first, then each group's second.
func (q *Queue[K]) All() iter.Seq[K] {
	return func(yield func(K) bool) {
		var later []*list.Element
		for turn := q.turns.Front(); turn != nil || len(later) > 0; {
			var key *list.Element
			if turn != nil {
				key, turn = turn.Value.(*group).keys.Front(), turn.Next()
			} else {
				key, later = later[0], later[1:]
			}
			if !yield(key.Value.(K)) {
				return
			}
			if next := key.Next(); next != nil {
				later = append(later, next)
			}
		}
	}
}
