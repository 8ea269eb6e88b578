package ledger

import (
	"slices"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

// A holding binding is Published once the backend has accepted a write that was composed after the
// binding was last checked. Writes for the name's other bindings do not concern it.

// awaitWrite has the binding count as being written for as long as its entry has a pending write.
func (b *binding) awaitWrite() {
	if e := b.entry(); !b.unconfirmed {
		b.unconfirmed, e.unconfirmed = true, append(e.unconfirmed, b)
	}
}

// confirm ends the wait of an entry's bindings, when it has no pending write any more. Accepted
// says that they have been reported as being written.
func (l *Ledger) confirm(e *entry, accepted bool) {
	for _, b := range e.unconfirmed {
		if b.unconfirmed = false; accepted && b.holding {
			l.countPublished(b)
		}
	}
	e.unconfirmed = nil
}

// countPublished moves a binding's name from Writing to Published. A claimant with thousands of
// names is told only when the last has been written, so each costs the same.
func (l *Ledger) countPublished(b *binding) {
	c, zone := b.claimant, b.zone().Name
	sharesEntry := func(position int) bool {
		return position >= 0 && position < len(c.bindings) && c.bindings[position].entry() == b.entry()
	}
	writing := slices.IndexFunc(c.counted, func(n classCount) bool { return n.Class == Class{zone, v1alpha1.CauseWriting} })
	onlyWriting := b.problem.None() && b.reported() && b.zone().fault == "" && b.entry().refusals == nil &&
		!sharesEntry(b.position-1) && !sharesEntry(b.position+1) && len(c.unbound) == 0 &&
		b.withdrawn() == nil && (!b.isParent || !l.hasReverseZones())
	if !onlyWriting || writing < 0 || c.counted[writing].names == 1 || l.effects.Objects.Has(c.Object) {
		l.touch(c)
		return
	}
	l.uncount(c)
	c.counted[writing].names--
	c.count(zone, v1alpha1.CausePublished)
	l.addCounts(c)
}
