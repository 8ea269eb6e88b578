package worker

import "container/list"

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
	urgent, rest rota[K]
	streak       int
}

func (q *fairQueue[K]) Len() int { return len(q.urgent.places) + len(q.rest.places) }

func (q *fairQueue[K]) Push(key K) {
	if lane := q.laneOf(key); lane.Urgent {
		q.urgent.push(lane.Group, key)
	} else {
		q.rest.push(lane.Group, key)
	}
}

// Touch moves up a waiting key that has become urgent.
func (q *fairQueue[K]) Touch(key K) {
	if _, waits := q.rest.places[key]; !waits {
		return
	}
	if lane := q.laneOf(key); lane.Urgent {
		q.rest.remove(key)
		q.urgent.push(lane.Group, key)
	}
}

func (q *fairQueue[K]) Pop() K {
	if len(q.urgent.places) == 0 || len(q.rest.places) > 0 && q.streak >= urgentStreak {
		q.streak = 0
		return q.rest.pop()
	}
	q.streak++
	return q.urgent.pop()
}

// rota yields the oldest key of each group in turn.
type rota[K comparable] struct {
	turns  list.List // of *group
	groups map[string]*group
	places map[K]place
	// most is how large places has been.
	most int
}

// smallMap is a size at which a map is cheaper to keep than to make again.
const smallMap = 64

// group has at least one key.
type group struct {
	name string
	keys list.List
	turn *list.Element
}

type place struct {
	group *group
	key   *list.Element
}

func (r *rota[K]) push(name string, key K) {
	if r.places == nil {
		r.groups, r.places = map[string]*group{}, map[K]place{}
	}
	g := r.groups[name]
	if g == nil {
		g = &group{name: name}
		g.turn, r.groups[name] = r.turns.PushBack(g), g
	}
	r.places[key] = place{g, g.keys.PushBack(key)}
	r.most = max(r.most, len(r.places))
}

func (r *rota[K]) pop() K {
	g := r.turns.Front().Value.(*group)
	r.turns.MoveToBack(g.turn)
	key := g.keys.Front().Value.(K)
	r.remove(key)
	return key
}

func (r *rota[K]) remove(key K) {
	p := r.places[key]
	delete(r.places, key)
	if p.group.keys.Remove(p.key); p.group.keys.Len() == 0 {
		r.turns.Remove(p.group.turn)
		delete(r.groups, p.group.name)
	}
	if len(r.places) == 0 && r.most > smallMap {
		// A map never gives back the room that a backlog took.
		r.groups, r.places, r.most = nil, nil, 0
	}
}
