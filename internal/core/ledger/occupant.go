package ledger

import (
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// occupant is whose a name is, as the rules for other names need to know it. The zero value
// is a name that is nobody's.
type occupant struct {
	namespace string
	// taken says that the namespace has the name, and foreign that someone else has records there.
	taken, foreign bool
	// split says that a take-over has left another namespace with a record type there.
	split bool
}

func (e *entry) currentOccupant() (o occupant) {
	o.namespace, o.taken = e.namespace()
	o.split = len(e.slots) > 1 && slices.ContainsFunc(e.slots, func(s *slot) bool { return s.holder() != nil && !s.holder().trusts(o.namespace) })
	// Every zone has NS records at its apex, so those do not count.
	o.foreign = slices.ContainsFunc(e.observedParts, func(set record.Set) bool {
		return !e.zone.manages(set) && (!e.isApex() || set.Type != record.NS)
	})
	return o
}

// isOtherThan reports whether the name is somebody's, and not only this namespace's.
func (o occupant) isOtherThan(namespace string) bool {
	return o.foreign || o.split || o.taken && o.namespace != namespace
}

// occupants counts names by their occupant, so that no rule has to walk over them.
type occupants map[occupant]int

// move counts a name under another occupant. It reports whether an occupant has come or gone, or
// is down to one name or up from one, since a rule may leave its own name out of the count.
func (counts occupants) move(from, to occupant) (notable bool) {
	if from != (occupant{}) {
		counts[from]--
		if notable = counts[from] < 2; counts[from] == 0 {
			delete(counts, from)
		}
	}
	if to != (occupant{}) {
		counts[to]++
		notable = notable || counts[to] <= 2
	}
	return notable
}

// setOccupant keeps the counts that have the entry current, and marks dirty what reads them: the
// base name with its underscore names, and the delegations that are asked for above the entry.
func (l *Ledger) setOccupant(e *entry, next occupant) {
	last := e.shown.occupant
	if next == last {
		return
	}
	e.shown.occupant = next

	if base := e.base; base != nil {
		c := base.needCrowd()
		if c.underscore == nil {
			c.underscore = occupants{}
		}
		if c.underscore.move(last, next) && base.firstHolder == nil {
			l.markDirty(base)
			for sibling := range base.underscoreNames {
				l.markDirty(sibling)
			}
		}
	}
	for above := e.parent; above != nil; above = above.parent {
		if above.crowd != nil && above.crowd.below != nil && above.crowd.below.move(last, next) {
			l.markDelegationsDirty(above)
		}
	}
	if e.isApex() {
		l.markDelegationsDirty(e)
	}
}

// occupantsBelow walks the names below the entry once. From then on setOccupant keeps the count.
func (e *entry) occupantsBelow() occupants {
	c := e.needCrowd()
	if c.below == nil {
		c.below = occupants{}
		for below := range e.subtree() {
			if below != e {
				c.below.move(occupant{}, below.shown.occupant)
			}
		}
	}
	return c.below
}
