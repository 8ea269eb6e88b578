package ledger

import (
	"cmp"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Because says what has led to the inputs of this step. The writes that the step makes carry it.
// Of several calls in one step, the first counts.
func (l *Ledger) Because(trigger claim.Trigger) { l.trigger = cmp.Or(l.trigger, trigger) }

// becauseOfRead is Because for a read of a zone.
func (l *Ledger) becauseOfRead(first bool) {
	if first {
		l.Because(claim.Trigger{Kind: claim.FirstRead})
	}
	l.Because(claim.Trigger{Kind: claim.ZoneRead})
}

// becauseOfReopening keeps the differences that new settings of a backend make from being taken for drift.
func (l *Ledger) becauseOfReopening() {
	if l.trigger.Kind == claim.ZoneRead {
		l.trigger.Kind = claim.RulesChanged
	}
}

// noteTrigger sets the trigger of the write that is about to be queued for an entry, which is to
// publish desired. The entry keeps it until the backend has accepted all that it asks for, so that a
// write which is tried again, perhaps from other stored records, still tells why it was first made.
func (l *Ledger) noteTrigger(e *entry, desired []record.Set) {
	sameRecords := record.Equal(desired, e.desired)
	switch unfinished := e.trigger != nil; {
	case unfinished && (sameRecords || l.trigger.Kind == 0):
	case l.trigger.Kind == claim.ZoneRead && sameRecords && len(desired) > 0:
		e.trigger = &claim.Trigger{Kind: claim.Drift}
	default:
		e.trigger = new(l.trigger)
	}
}

// forgetTrigger is called when an entry has no pending write.
func (e *entry) forgetTrigger() {
	if e.refusals == nil {
		e.trigger = nil
	}
}
