package ledger

import (
	"cmp"
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// A freed name is reserved for the namespace that had it, and for those that its holders named in
// shared-with or transfer-to. The annotations go with their object, which may be deleted while no
// leader runs, so the leader stores them as [Handover]s.

// Handover lets other namespaces have a name as soon as the one that has it lets go.
type Handover struct {
	Name record.Name
	From string
	// To is sorted, and never modified.
	To []string
}

// Handovers returns those of a zone, sorted by name.
func (l *Ledger) Handovers(zone string) (handovers []Handover) {
	if z := l.zones[zone]; z != nil {
		for _, h := range z.handovers {
			handovers = append(handovers, h)
		}
	}
	slices.SortFunc(handovers, func(a, b Handover) int { return cmp.Compare(a.Name, b.Name) })
	return handovers
}

// ExpectHandover gives a zone one of the Handovers of an earlier ledger. It does nothing once the
// zone has been read.
func (l *Ledger) ExpectHandover(zone string, h Handover) {
	if e := l.unreadEntry(zone, h.Name); e != nil && (e.zone.Name == zone || e.zone.handovers[e].To == nil) {
		l.setHandover(e, h.From, h.To)
	}
}

// setHandover removes the entry's handover if it is to no other namespace.
func (l *Ledger) setHandover(e *entry, from string, to []string) {
	z := e.zone
	to = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(to))), func(namespace string) bool { return namespace == from })
	switch last, had := z.handovers[e]; {
	case len(to) == 0 && !had, last.From == from && slices.Equal(last.To, to):
		return
	case len(to) == 0:
		delete(z.handovers, e)
	default:
		z.handovers[e] = Handover{e.name, from, to}
	}
	l.noteUnstored(z, len(z.reserved)+len(z.handovers))
}

// namedNamespaces returns those to which a claimant lets its names pass. Of shared-with, which may
// be very long, only those that exist count.
func (l *Ledger) namedNamespaces(c *claimant) (named []string) {
	for _, namespace := range c.SharedWith {
		if l.namespaces[namespace] != nil {
			named = append(named, namespace)
		}
	}
	if c.TransferTo != "" {
		named = append(named, c.TransferTo)
	}
	return named
}

// reserve keeps a name that its last holder has left. The handover from before that edit still
// counts, since one edit may drop both the name and the annotation.
func (l *Ledger) reserve(e *entry, last *claimant) {
	from, to := last.Object.Namespace, l.namedNamespaces(last)
	e.reservation = &reservation{namespace: from}
	if h := e.zone.handovers[e]; h.From == from {
		to = slices.Concat(to, h.To)
	}
	for _, s := range e.slots {
		s.leftTo = nil
	}
	l.setHandover(e, from, to)
}

// indexHandover brings a settled entry's handover up to date.
func (l *Ledger) indexHandover(e *entry) {
	last, had := e.zone.handovers[e]
	namespace, taken := e.namespace()
	switch {
	case !e.zone.read:
	case had && taken && e.firstHolder == nil && namespace == last.From:
		// The name is reserved, or its holder is still being looked for.
	case had && e.firstHolder != nil && e.handedTo(namespace) && e.hasRecordsOf(last.From):
		// The backend does not show yet that the name has passed.
	case e.firstHolder != nil && !e.zone.MergeAlways:
		l.setHandover(e, namespace, l.awaitingNamespaces(e))
	case had:
		l.setHandover(e, "", nil)
	}
}

// awaitingNamespaces returns those that a held name is meant to pass to. One that is only in
// shared-with counts while it has a claimant waiting, or every shared name would have to be stored.
func (l *Ledger) awaitingNamespaces(e *entry) (namespaces []string) {
	for _, s := range e.slots {
		for _, namespace := range s.leftTo {
			if e.hasWaiting(namespace) {
				namespaces = append(namespaces, namespace)
			}
		}
		holder := s.holder()
		if holder == nil || holder.namespace() != e.firstHolder.namespace() {
			continue
		}
		for _, namespace := range l.namedNamespaces(holder.claimant) {
			if namespace == holder.claimant.TransferTo || e.hasWaiting(namespace) {
				namespaces = append(namespaces, namespace)
			}
		}
	}
	return namespaces
}

func (e *entry) hasWaiting(namespace string) bool {
	for b := range e.bindings() {
		if !b.holding && b.namespace() == namespace {
			return true
		}
	}
	return false
}

func (e *entry) hasRecordsOf(namespace string) bool {
	return slices.ContainsFunc(e.slots, func(s *slot) bool { return s.live() && s.storedOwner().Holder.Namespace == namespace })
}

// handedTo reports whether the name's last namespace has let go of it in favour of this one.
func (e *entry) handedTo(namespace string) bool {
	h := e.zone.handovers[e]
	if !slices.Contains(h.To, namespace) {
		return false
	}
	now, taken := e.namespace()
	return taken && (now == namespace || now == h.From && e.reservation != nil)
}

// replacesHandedOver reports whether the binding's records would take the place of live ones that
// were handed to its namespace. It does not wait for its object's other names, or the name would be down meanwhile.
func (b *binding) replacesHandedOver() bool {
	e := b.entry()
	return len(e.zone.handovers) > 0 && e.handedTo(b.namespace()) && b.slot.live() && b.slot.storedOwner().Holder.Namespace == e.zone.handovers[e].From
}

// notePassedWhilePaused stores that a binding is taking a free name whose records a pause keeps.
// A new ledger would find only those records, and reserve the name for their namespace once more.
func (l *Ledger) notePassedWhilePaused(b *binding) {
	e := b.entry()
	if from := b.slot.storedOwner().Holder.Namespace; e.zone.Paused && e.firstHolder == nil && b.slot.live() && !b.trusts(from) {
		l.setHandover(e, from, []string{b.namespace()})
	}
}

// goesWithHandover reports whether the records left in a free slot are no reason for a binding
// to wait, because they go in the write that gives it the name. An UpsertOnly zone lets them go
// only for others of their type.
func (s *slot) goesWithHandover(b *binding) bool {
	if s.holder() != nil || s.searching() || s.awaited() || !s.entry.handedTo(b.namespace()) {
		return false
	}
	return !s.entry.zone.UpsertOnly ||
		slices.ContainsFunc(s.bindings, func(other *binding) bool { return other.namespace() == b.namespace() && len(other.request.Sets) > 0 })
}

// clearForHandover lets the records go that the name's last namespace has left in free slots.
func (e *entry) clearForHandover(b *binding) {
	for _, s := range e.slots {
		if s.goesWithHandover(b) {
			s.allowDeletion(s.ours())
		}
	}
}

// undoHandover puts the records of the name's earlier namespace back in the sweep, if the binding
// that was to replace them has lost the name through no edit of its own. A holder that had
// transferred the name, and still asks for it, may take it back at once.
func (e *entry) undoHandover(last *binding) {
	for _, s := range e.slots {
		from := s.storedOwner().Holder.Namespace
		if !s.live() || last.trusts(from) {
			continue
		}
		s.deletable = nil
		if slices.ContainsFunc(s.bindings, func(b *binding) bool { return b.stored() && b.claimant.TransferTo == last.namespace() }) {
			e.reservation = &reservation{namespace: from}
		}
	}
}

// takesOverFrom reports whether a namespace has left a base name and all its underscore names, and
// has handed the binding's name and the base name to the binding's namespace.
func (b *binding) takesOverFrom(namespace string) bool {
	e := b.entry()
	base := cmp.Or(e.base, e)
	_, baseTaken := base.namespace()
	handed := func(e *entry) bool { return e.handedTo(b.namespace()) && e.zone.handovers[e].From == namespace }
	if !handed(base) && (baseTaken || !handed(e)) {
		return false
	}
	return base.crowd == nil || base.crowd.heldUnderscore[namespace] == 0
}
