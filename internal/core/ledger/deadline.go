package ledger

import "time"

// deadline is when an entry's address hold, reservation or restore ends, or a target's recovery.
type deadline struct {
	at    time.Time
	entry *entry
}

// scheduleDeadline sees to it that the entry is reviewed at its next deadline. Those of the
// bindings that are not dirty have been scheduled before.
func (l *Ledger) scheduleDeadline(e *entry, dirty []*binding) {
	next, _ := e.reservedUntil()
	consider := func(at time.Time) {
		// Skip deadlines in the past, as a zone that is not read can have. They would expire at
		// once, and be scheduled again without end.
		if at.After(l.now) && (next.IsZero() || at.Before(next)) {
			next = at
		}
	}
	for _, s := range e.slots {
		if s.awaited() {
			consider(e.zone.restoredBy())
		}
	}
	for _, b := range dirty {
		consider(b.holdUntil)
		for at := range b.recoveries {
			consider(at)
		}
	}
	// An earlier deadline will do, since its review schedules the next.
	if !next.IsZero() && (e.deadline.IsZero() || next.Before(e.deadline)) {
		e.deadline = next
		l.deadlines.Push(deadline{next, e})
	}
}

func (l *Ledger) expire(d deadline) {
	e := d.entry
	if !e.deadline.Equal(d.at) {
		return // An earlier deadline has replaced this one.
	}
	e.deadline = time.Time{}
	if until, ends := e.reservedUntil(); ends && !until.After(l.now) {
		e.reservation = nil
	}
	l.markDirty(e)
}
