package ledger

import (
	"container/list"
	"iter"
)

// backlog is the entries whose wants are to be written. Namespaces take turns, so
// however much one of them asks for, it delays another by one want at a time.
type backlog struct {
	// turns has the lanes, the one that was served longest ago first.
	turns list.List
	lanes map[string]*lane
}

// lane is one namespace's entries, oldest first. It is never empty.
type lane struct {
	namespace string
	entries   list.List
	turn      *list.Element
}

// ticket is an entry's place in a backlog. The zero ticket is none.
type ticket struct {
	lane  *lane
	place *list.Element
}

func (b *backlog) add(e *entry) {
	namespace, _ := e.keeper()
	l := b.lanes[namespace]
	if l == nil {
		if b.lanes == nil {
			b.lanes = map[string]*lane{}
		}
		l = &lane{namespace: namespace}
		l.turn = b.turns.PushBack(l)
		b.lanes[namespace] = l
	}
	e.ticket = ticket{l, l.entries.PushBack(e)}
}

// remove takes an entry out, if it is in. That was its namespace's turn.
func (b *backlog) remove(e *entry) {
	l := e.ticket.lane
	if l == nil {
		return
	}
	l.entries.Remove(e.ticket.place)
	e.ticket = ticket{}
	if l.entries.Len() > 0 {
		b.turns.MoveToBack(l.turn)
		return
	}
	b.turns.Remove(l.turn)
	delete(b.lanes, l.namespace)
}

// all yields each lane's first entry, then each one's second, and so on.
func (b *backlog) all() iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		var later []*list.Element
		for turn := b.turns.Front(); turn != nil || len(later) > 0; {
			var place *list.Element
			if turn != nil {
				place, turn = turn.Value.(*lane).entries.Front(), turn.Next()
			} else {
				place, later = later[0], later[1:]
			}
			if !yield(place.Value.(*entry)) {
				return
			}
			if next := place.Next(); next != nil {
				later = append(later, next)
			}
		}
	}
}
