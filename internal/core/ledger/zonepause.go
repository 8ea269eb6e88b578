package ledger

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// In a paused zone the ledger decides as ever, and the writes are set aside. Only the publisher can
// tell a write that changes something from one that the backend fulfils already, so it goes on
// taking them, and hands back those that it would have made.

// heldWrite is a write that a pause holds back, and the slots that it would change.
type heldWrite struct {
	write  *Write
	groups []group
}

// Paused reports whether nothing may be written to the zone.
func (o Outbox) Paused() bool { return o.z.Paused }

// Hold sets a write aside until the pause ends, given the change that it would make. It does
// nothing if the pause has ended, or another write has replaced this one.
func (o Outbox) Hold(w *Write, change record.Change) {
	l, z, e := o.l, o.z, o.z.entries[w.Name]
	if !z.Paused || e == nil || e.pendingWrite != w {
		return
	}
	held := heldWrite{write: w}
	for _, edit := range change.Edits() {
		for _, set := range []*record.Set{edit.Old, edit.New} {
			if set != nil {
				held.groups = append(held.groups, groupOf(set.Type))
			}
		}
	}
	z.writes.Remove(e)
	z.held[e] = held
	l.touchUnconfirmed(e)
	e.confirmUnchanged()
	l.effects.Zones.Insert(z.Name)
}

// endHold follows a write that has turned out to change nothing, or to be refused.
func (l *Ledger) endHold(e *entry) {
	if _, held := e.zone.held[e]; held {
		delete(e.zone.held, e)
		l.touchUnconfirmed(e)
	}
}

func (l *Ledger) touchUnconfirmed(e *entry) {
	for _, b := range e.unconfirmed {
		l.touch(b.claimant)
	}
}

// confirmUnchanged ends the wait of the bindings whose slots a held write would leave as they are.
func (e *entry) confirmUnchanged() {
	// While the backend refuses some of the sets, the write may leave those out.
	if e.zone.held[e].write == e.pendingWrite && e.refusals == nil {
		e.unconfirmed = slices.DeleteFunc(e.unconfirmed, func(b *binding) bool {
			b.unconfirmed = b.heldBack()
			return !b.unconfirmed
		})
	}
}

func (b *binding) heldBack() bool {
	return slices.Contains(b.zone().held[b.entry()].groups, b.slot.group)
}

// resume has the held writes made anew, so that the pause does not count as the backend's delay.
func (l *Ledger) resume(z *zone) {
	for _, e := range byName(sets.KeySet(z.held)) {
		l.endHold(e)
		z.writes.Remove(e)
		e.pendingWrite, e.outdated = nil, true
		l.markDirty(e)
	}
}

func zonePaused(e *entry) claim.Problem {
	return claim.Problemf(v1alpha1.CausePaused, "hostname %q has a change that waits until an admin ends the pause of DNSZone %s", e.name, e.zone.Name)
}
