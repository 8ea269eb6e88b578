package simulation

import (
	"fmt"
	"slices"
	"testing/synctest"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// lateWrite is a write that timed out and may yet arrive.
type lateWrite struct {
	write
	changes []record.Change
	arrive  func() error
}

// fault has a publisher's waiting call, if it has one, go wrong.
func (h *history) fault(c *cluster, run *zoneRun) {
	switch call := run.connection.waiting; {
	case call == nil:
	case len(call.changes) > 0:
		h.serve(c, run, pick(h, lost, throttled, unanswered, unanswered, delayed))
	case h.traits.Owners, call.lookup != "":
		// These come in one piece.
		h.serve(c, run, pick(h, lost, throttled, cut))
	default:
		h.serve(c, run, pick(h, lost, throttled, cut, incomplete))
	}
}

// serve gives a publisher's waiting call, if it has one, its outcome.
func (h *history) serve(c *cluster, run *zoneRun, o outcome) {
	call, l := run.connection.waiting, c.leader
	if call == nil {
		return
	}
	release := func() {
		run.connection.outcomes <- o
		synctest.Wait()
	}
	if len(call.changes) == 0 {
		run.removals.sweeps.measure(c.ownerID, run.contents())
	}
	switch {
	case len(call.changes) > 0:
		h.step(func() {
			for _, edit := range record.Edits(call.changes) {
				if edit.New != nil && slices.ContainsFunc(targetsOf(*edit.New), target.rejected) {
					run.refused.Insert(edit.New.Name)
				}
			}
			w := newWrite(l, run)
			h.judge.written(w, run, release)
			if o == delayed {
				h.late = append(h.late, lateWrite{w, call.changes, run.connection.late})
			}
		}, "%s's write to %s %s: %v", c, run.domain, o, diff(call.changes))
	case call.lookup != "":
		h.step(func() {
			l.lookedUp(run, subjectOf(call.lookup))
			release()
		}, "%s's look-up of %s %s", c, call.lookup, o)
	case o == incomplete && len(run.contents()) > 0:
		missed := pick(h, run.Sets()...)
		h.edit(func() {
			run.unaware.Clear().Insert(subjectOf(missed.Name))
			h.judge.overlooked(run.server, subjectOf(missed.Name))
			run.Remove(missed.Name, missed.Type)
			l.read(run.domain, readContents(run.Sets()))
			release()
			run.Plant(missed)
		}, "%s's read of %s %s: %v", c, run.domain, o, missed)
	default:
		h.step(func() {
			if o == served || o == incomplete {
				clear(run.unaware)
				l.read(run.domain, run.contents())
			}
			release()
		}, "%s's read of %s %s", c, run.domain, o)
	}
}

// arrive lets a write that was given up for lost reach the zone after all.
func (h *history) arrive() {
	if len(h.late) == 0 {
		return
	}
	w := h.late[0]
	h.edit(func() {
		h.late = h.late[1:]
		// Nobody waits for the answer any more.
		h.judge.written(w.write, nil, func() { _ = w.arrive() })
	}, "%s's delayed write to %s arrives: %v", w.cluster, w.run.domain, diff(w.changes))
}

// inFlight reports whether a delayed write to a name may yet arrive. It is applied if the
// name is by then just as it was, so until it has, no verdict on the name is safe.
func (h *history) inFlight(name record.Name) bool {
	return slices.ContainsFunc(h.late, func(w lateWrite) bool {
		return slices.ContainsFunc(w.changes, func(c record.Change) bool { return subjectOf(c.Name) == name })
	})
}

// diff prints as what the changes remove and add.
type diff []record.Change

func (d diff) String() (text string) {
	for _, edit := range record.Edits(d) {
		if edit.Old != nil {
			text += fmt.Sprintf("\n\t- %v %v", *edit.Old, edit.Old.Owner.Holder)
		}
		if edit.New != nil {
			text += fmt.Sprintf("\n\t+ %v %v", *edit.New, edit.New.Owner.Holder)
		}
	}
	return text
}
