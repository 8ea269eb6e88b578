package ledger

import (
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// A bystander is a refused binding whose verdict does not depend on which object holds the name: one of
// another namespace, one that found its slot full, or one more Ingress at an address that has a derived
// PTR record. Bystanders are not judged again when the holder changes. One that found its slot full is
// judged when its namespace has room. The others are judged when the holder goes and no successor comes
// in the same step.

// markAllButBystandersDirty has an entry's bindings judged again, because its holders or their terms have
// changed. If that leaves the name vacant, recheckVacancies sees to the bystanders.
func (l *Ledger) markAllButBystandersDirty(e *entry) {
	l.queueReview(e)
	var nextForPTR *binding
	var passedOver bool
	for b := range e.bindings() {
		switch {
		case b.refusedSharedPTR():
			if passedOver = true; nextForPTR == nil || byAgeOfClaimant(b, nextForPTR) < 0 {
				nextForPTR = b
			}
		case b.shutOut(), b.waitsForCapacity():
			passedOver = true
		default:
			l.markBindingDirty(b)
		}
	}
	if nextForPTR != nil && nextForPTR.slot.holder() == nil {
		l.markBindingDirty(nextForPTR)
	}
	if passedOver && e.vacant() {
		l.toRecheck = append(l.toRecheck, e)
	}
}

// recheckVacancies has the bystanders judged at the names that have found no successor.
func (l *Ledger) recheckVacancies() {
	for _, e := range slices.Compact(l.toRecheck) {
		if e.vacant() {
			l.markDirty(e)
		}
	}
	l.toRecheck = nil
}

// vacant reports whether the name, or its PTR record, has no holder.
func (e *entry) vacant() bool {
	s := e.findSlot(group(record.PTR))
	return e.firstHolder == nil || s != nil && s.holder() == nil
}

// refusedSharedPTR reports whether the binding has been refused a PTR record for an address that it only
// borrows. Nobody is told of that while the address has a derived one.
func (b *binding) refusedSharedPTR() bool {
	holder := b.slot.holder()
	return b.isDerivedPTR() && !b.holding && !b.hasAddressItself() && b.problem.Cause == v1alpha1.CauseNameTaken &&
		b.faultless() && !b.claimant.Paused && (holder == nil || holder.isDerivedPTR())
}

// shutOut reports whether the binding has been told that another namespace has the name, and still cannot
// have it. It is false wherever a rule that comes before namespaceAgrees reads the name's holders.
func (b *binding) shutOut() bool {
	e := b.entry()
	if b.holding || !strings.HasSuffix(b.problem.Message, b.whyHeldElsewhere()) ||
		e.shown.occupant.foreign || e.shown.delegates || e.base != nil || e.findSlot(group(record.PTR)) != nil {
		return false
	}
	if e.firstHolder == nil {
		return b.reservedForAnother()
	}
	return !e.admits(b.namespace()) && !b.succeeds()
}
