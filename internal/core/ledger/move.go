package ledger

import (
	"cmp"
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// A name moves when a child zone that has it is added or removed, and its holders move with it.
// A running ledger remembers them. A new one finds the holders of a name that has moved into a
// child zone in the parent's markers. A child zone that is gone cannot be read, so for the way
// back the leader stores [ChildHolder]s with the parent.

// formerHolding is a binding's hold on its slot in the zone that had the name before.
type formerHolding struct {
	// rank is 0 for the holder.
	rank int
	sets []record.Set
}

// formerHolding returns what the claimant holds of a slot in another zone of the view, or nil.
func (p *binder) formerHolding(key slotKey) *formerHolding {
	if p.holdings == nil {
		p.holdings = map[slotKey]*formerHolding{}
		for s, b := range p.old {
			holding := b.moved
			if b.holding {
				holding = &formerHolding{rank: b.rank, sets: b.sets}
			}
			p.holdings[slotKey{s.entry.zone.View, s.entry.name, s.group}] = holding
		}
	}
	return p.holdings[key]
}

// parentZone returns the zone of the same view that would have z's names without it, or nil.
func (l *Ledger) parentZone(z *zone) *zone { return l.zoneFor(z.View, z.Domain.Parent()) }

// holderBeforeMove returns a set whose owner held the slot in another zone before this ledger was
// made, or else the zero set. If only an unread parent zone could tell, it returns a problem.
func (l *Ledger) holderBeforeMove(s *slot) (record.Set, claim.Problem) {
	e := s.entry
	if holder, stored := e.zone.childHolders[slotKey{e.zone.View, e.name, s.group}]; stored {
		return record.Set{Owner: record.Owner{Holder: holder}}, claim.Problem{}
	}
	if slices.ContainsFunc(s.bindings, func(b *binding) bool { return b.moved != nil }) || e.reservation != nil && !e.reservation.since.IsZero() {
		return record.Set{}, claim.Problem{}
	}
	for parent := l.parentZone(e.zone); parent != nil && !e.live(); parent = l.parentZone(parent) {
		if !parent.read && e.contested() {
			return record.Set{}, waitForZone(e.name, parent)
		}
		if there := parent.entries[e.name]; there != nil && there.live() {
			sets := filter(there.ours(), func(set record.Set) bool { return set.Live() && s.group.contains(set) })
			return append(sets, record.Set{})[0], claim.Problem{}
		}
	}
	return record.Set{}, claim.Problem{}
}

// contested reports whether several objects ask for the name.
func (e *entry) contested() bool {
	var first *claimant
	for b := range e.bindings() {
		if first = cmp.Or(first, b.claimant); first != b.claimant {
			return true
		}
	}
	return false
}

// restoreMoved gives a slot to those who held it in the zone that had the name before.
func (l *Ledger) restoreMoved(s *slot) {
	var movers []*binding
	for _, b := range s.bindings {
		if b.moved != nil {
			movers = append(movers, b)
		}
	}
	if e := s.entry; len(movers) == 0 && s.search == searchDue {
		before, _ := l.holderBeforeMove(s)
		delete(e.zone.childHolders, slotKey{e.zone.View, e.name, s.group})
		if i := slices.IndexFunc(s.bindings, func(b *binding) bool { return b.object() == before.Owner.Holder && !b.holding }); i >= 0 {
			b := s.bindings[i]
			b.moved, movers = &formerHolding{sets: b.asRequested([]record.Set{before})}, append(movers, b)
		} else if before.Live() && e.firstHolder == nil && e.zone.restoration != nil {
			// The holder has gone meanwhile, so its namespace has first call, as in any zone.
			e.reservation = &reservation{namespace: before.Owner.Holder.Namespace}
		}
	}
	slices.SortFunc(movers, func(a, b *binding) int { return a.moved.rank - b.moved.rank })
	for _, b := range movers {
		if !b.holding {
			l.restore(b, b.moved.sets)
		}
		b.moved = nil
	}
}

// ChildHolder is the holder of a record type at a name in a child zone. The type A stands for
// all the address types.
type ChildHolder struct {
	Name   record.Name
	Type   record.Type
	Holder record.Object
}

// ChildHolders returns, sorted, the holders in a zone's child zones who would not get their names
// back from a new ledger if the child zones were gone: they have rivals, or the zone itself still has
// records of an earlier holder. It has no answer while a child zone is unread.
func (l *Ledger) ChildHolders(zone string) (holders []ChildHolder, ok bool) {
	z := l.zones[zone]
	if z == nil {
		return nil, false
	}
	for _, child := range l.views[z.View] {
		if child == z || !child.Domain.Within(z.Domain) || l.parentZone(child) != z {
			continue
		}
		if !child.read {
			return nil, false
		}
		atRisk := child.contested.Clone()
		if left := z.entries[child.Domain]; left != nil {
			for stale := range left.subtree() {
				if e := child.entries[stale.name]; e != nil && z.hasStaleMarker(e) {
					atRisk.Insert(e)
				}
			}
		}
		for e := range atRisk {
			for _, s := range e.slots {
				if holder := s.holder(); holder != nil {
					holders = append(holders, ChildHolder{e.name, record.Type(s.group), holder.object()})
				}
			}
		}
	}
	slices.SortFunc(holders, func(a, b ChildHolder) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Type, b.Type)) })
	return holders, true
}

// hasStaleMarker reports whether the zone has records, from before a child zone was added, that
// name another holder than the child zone's entry has.
func (z *zone) hasStaleMarker(child *entry) bool {
	left := z.entries[child.name]
	return left != nil && slices.ContainsFunc(child.slots, func(s *slot) bool {
		return s.holder() != nil && slices.ContainsFunc(left.ours(), func(set record.Set) bool {
			return set.Owner.Holder != s.holder().object() && (s.group.contains(set) || set.Owner.Holder.Namespace != s.holder().namespace())
		})
	})
}

// ExpectChildHolder gives a zone one of the ChildHolders of an earlier ledger. It does nothing if
// the child zone is still there, or once the zone has been read.
func (l *Ledger) ExpectChildHolder(zone string, h ChildHolder) {
	if z := l.zones[zone]; z != nil && !z.read && l.zoneFor(z.View, h.Name) == z {
		z.childHolders[slotKey{z.View, h.Name, groupOf(h.Type)}] = h.Holder
	}
}
