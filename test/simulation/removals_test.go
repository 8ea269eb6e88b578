package simulation

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// This file and brake_test.go hold every write to this invariant: a live set disappears only
// because its holder dropped it, the admin withdrew its grant, or a stated rule says so, and
// then only through the brake unless an edit explains it.

// heldSet identifies a cluster's set within a zone.
type heldSet struct {
	name   record.Name
	typ    record.Type
	holder record.Object
}

// removalRecord is what the judge notes about one publisher.
type removalRecord struct {
	// wantedAt has the last of the leader's views in which it evidently wanted a set. A reason from
	// an earlier view does not excuse the set's removal.
	wantedAt map[heldSet]int
	// busySince is the view in which the publisher's unbroken run of calls began, or -1. Its
	// waiting write was decided in that view or a later one.
	busySince int
	// inLedger are the views in which the publisher last used the ledger. Before a write it fetches
	// the changes, waits for its rate limit, and then looks whether the zone is paused.
	inLedger [2]int
	sweeps   sweepRecord
}

func newRemovalRecord() removalRecord {
	return removalRecord{wantedAt: map[heldSet]int{}, busySince: -1, sweeps: sweepRecord{largest: map[string]size{}}}
}

// write is who made a write, and what they knew.
type write struct {
	cluster  *cluster
	run      *zoneRun
	views    []view
	at       time.Time
	wantedAt map[heldSet]int
	outdated map[storedSet]situation
	// decidedFrom is the first view in which the write may have been decided.
	decidedFrom int
	// edits is the history's count of them.
	edits int
	world world
}

func newWrite(l *leader, run *zoneRun) write {
	return write{l.cluster, run, l.views, time.Now(), maps.Clone(run.removals.wantedAt), maps.Clone(l.history.judge.outdated), run.removals.busySince, l.history.edits, l.history.world}
}

// reason is why a set may go. The zero reason is none.
type reason struct {
	why situation
	// explained says that the leader watched the edit that caused it.
	explained bool
	since     time.Time
}

// checkRemovals judges each of the writer's sets that a write has taken from a name or from its holder.
func (j *judge) checkRemovals(w write, name record.Name, before, after nameContents) {
	owner := w.cluster.ownerID
	for _, was := range before.holdings {
		// After an incomplete read, a marker can be removed as a leftover. The record stays.
		onlyUnmarked := slices.Contains(w.run.missed, name) && slices.ContainsFunc(after.unmarked, func(t target) bool { return t.typ == was.typ })
		if was.owner == owner && len(was.targets) > 0 && !after.heldBy(was.sameSet) && !onlyUnmarked {
			j.checkRemoval(w, heldSet{name, was.typ, was.holder}, was, after)
		}
	}
}

// noteCreations notes that the writer wanted each of the sets that its write has made.
func (j *judge) noteCreations(w write, late bool, name record.Name, before, after nameContents) {
	for _, is := range after.holdings {
		if set := (heldSet{name, is.typ, is.holder}); is.owner == w.cluster.ownerID && !before.heldBy(is.sameSet) {
			w.run.removals.wantedAt[set] = max(w.run.removals.wantedAt[set], w.decidedFrom)
			if late {
				j.outdated[storedSet{w.run.server, set}] = writtenLate
			} else if w.cluster.rules.domainOf(name) != w.run.domain {
				j.outdated[storedSet{w.run.server, set}] = outdatedByMove
			} else if w.overtakenAt(name) {
				j.outdated[storedSet{w.run.server, set}] = overtaken
			} else {
				delete(j.outdated, storedSet{w.run.server, set})
			}
		}
	}
}

// overtakenAt reports whether the leader has heard of an edit that concerns a name since it decided on the write.
func (w write) overtakenAt(name record.Name) bool {
	for i := max(1, w.decidedFrom+1); i < len(w.views); i++ {
		v, before := &w.views[i], &w.views[i-1]
		if v.rules != before.rules || v.specOrNone(v.edited).asks(name) || before.specOrNone(v.edited).asks(name) {
			return true
		}
	}
	return false
}

func (h holding) sameSet(o holding) bool {
	return h.owner == o.owner && h.typ == o.typ && h.holder == o.holder
}

func (j *judge) checkRemoval(w write, set heldSet, was holding, after nameContents) {
	targets, shared := was.targets, was.shared
	ours := func(matches func(holding) bool) bool {
		return after.heldBy(func(h holding) bool { return h.owner == w.cluster.ownerID && matches(h) })
	}
	replaced := ours(func(h holding) bool { return h.typ == set.typ || displaces(h.typ, set.typ) })
	inSlot := func(h holding) bool { return slotOf(h.typ) == slotOf(set.typ) }
	var r reason
	for _, contributor := range j.contributors(w, set.holder, targets) {
		if its := w.reasonFor(heldSet{set.name, set.typ, contributor}, targets); r.why == "" || r.why == offered && its.why != "" || its.explained {
			r = its
		}
	}
	r.explained = r.explained || w.leftToOthers(set)
	outdated := cmp.Or(j.outdated[storedSet{w.run.server, set}], w.outdated[storedSet{w.run.server, set}])
	if set.name.Within(childDomain) && !w.cluster.objects[set.holder].asks(set.name) {
		// An earlier leader may have seen the holder leave, and have stored its successor in the parent's status.
		outdated = cmp.Or(outdated, outdatedByMove)
	}
	r.why = cmp.Or(r.why, outdated)
	for i := range w.views {
		r.explained = r.explained || outdated != "" && w.successorLeft(i, set)
	}
	if j.history.takeOver && !j.inherited.Has(set) && w.sawOtherNamespace(set) {
		r.why = cmp.Or(r.why, nameIsOthers)
	}
	if !slices.ContainsFunc(targets, func(t target) bool { return slices.Contains(j.askers[t], set.holder) }) {
		// Whether the objects that did ask for these targets may lose them is for their rights to say.
		r.why = cmp.Or(r.why, notHolders)
	}
	changesNamespace := ours(func(h holding) bool { return h.holder.Namespace != set.holder.Namespace })
	// A name that has passed on during a pause is stored as a handover, as a transfer is.
	passedWhilePaused := j.history.pauses && r.why == dropped
	handedOver := (outdated != "" || j.history.transfers || passedWhilePaused) && (w.run.refused.Has(set.name) || changesNamespace)
	mayDelete := func(v view) bool { return !v.rules.of(w.run.domain).upsertOnly }
	decides := func(v view) bool { return v.rules.domainOf(set.name) == w.run.domain }

	switch recent := w.views[w.decidedFrom:]; {
	case ours(func(h holding) bool {
		return h.typ == set.typ && (shared || h.shared || j.history.merge) && j.stillBrings(set.holder, targets, h)
	}):
		// A pool has passed to another member, and answers for this one as before.
	case r.why == "" && slices.Contains(w.run.missed, set.name):
		// After an incomplete read, the leader may have given the name to another before it saw the set.
	case r.why == "":
		j.fail(errNoReason, "%s removed %s %v, which %s asks for and the rules allow", w.cluster, set.name, targets, set.holder)
	case !slices.ContainsFunc(recent, decides):
		j.fail(errNoReason, "%s removed %s %v from the parent, while the name lies in the child zone", w.cluster, set.name, targets)
	case r.why == offered:
		j.checkTransfer(w, set, after)
	case replaced:
		j.note(setReplaced)
	case !slices.ContainsFunc(recent, mayDelete):
		j.fail(errNoReason, "%s removed %s %v from an UpsertOnly zone", w.cluster, set.name, targets)
	case r.explained || handedOver:
		j.note(r.why)
	case ours(func(h holding) bool { return inSlot(h) && (h.holder != set.holder || r.why == dropped) }):
		// The name still has an address, of another family. That is an update, and updates go on.
		j.note(setReplaced)
	default:
		j.note(r.why)
		j.checkSweep(w, set, r)
	}
}

// stillBrings reports whether a holding has all the targets that were there, or a later one of the same object's.
func (j *judge) stillBrings(object record.Object, targets []target, h holding) bool {
	return !slices.ContainsFunc(targets, func(t target) bool { return !slices.Contains(h.targets, t) }) ||
		slices.ContainsFunc(h.targets, func(t target) bool { return slices.Contains(j.askers[t], object) })
}

// leftToOthers reports whether a set's holder, or an object to which the set may have passed, has had to
// leave the slot to other clusters. The brake does not hold that, since the name goes on answering.
func (w write) leftToOthers(set heldSet) bool {
	theirs := func(h holding) bool { return h.owner != w.cluster.ownerID && slotOf(h.typ) == slotOf(set.typ) }
	for i := min(w.wantedAt[set], len(w.views)-1); i < len(w.views); i++ {
		v := &w.views[i]
		if v.lastRead(w.run.domain)[set.name].hasShare(theirs) && slices.ContainsFunc(objects, func(o record.Object) bool {
			return v.surroundings(w.cluster, w.world, set.name).cannotPool(o, set.name, set.typ)
		}) {
			return true
		}
	}
	return false
}

// sawOtherNamespace reports whether the writer knew of another namespace's records at a set's name.
func (w write) sawOtherNamespace(set heldSet) bool {
	return w.views[len(w.views)-1].lastRead(w.run.domain)[set.name].heldBy(func(h holding) bool { return h.holder.Namespace != set.holder.Namespace })
}

// contributors returns a set's holder, and the members of its pool if the targets may all be theirs.
func (j *judge) contributors(w write, holder record.Object, targets []target) (members []record.Object) {
	for _, t := range targets {
		members = append(members, j.askers[t]...)
	}
	if _, known := w.views[len(w.views)-1].spec(holder); known && slices.Contains(members, holder) {
		return []record.Object{holder}
	}
	return append(members, holder)
}

// reasonFor returns the best reason for a set's removal in any view since the leader last wanted the set.
func (w write) reasonFor(set heldSet, targets []target) (found reason) {
	for i := min(w.wantedAt[set], len(w.views)-1); i < len(w.views) && !found.explained; i++ {
		// The leader keeps the last good target, which it may not have written yet.
		if it, asked := w.views[i].specOrNone(set.holder).item(set.typ); asked && !slices.Contains(targets, it.target) {
			targets = append(slices.Clip(targets), it.target)
		}
		switch r := w.reasonIn(i, set, targets); {
		case found.why == "", found.why == offered && r.why != "":
			found = r
		case r.explained, r.why == dropped:
			found.why, found.explained = r.why, r.explained
		}
		found.explained = found.explained || found.why != "" && found.why != offered && w.successorLeft(i, set)
	}
	return found
}

// reasonIn returns the reason that one view gives. The set may have any of the targets.
func (w write) reasonIn(i int, set heldSet, targets []target) reason {
	v := &w.views[i]
	s, known := v.spec(set.holder)
	it, listed := s.item(set.typ)
	denied := func(t target) bool { return !v.rules.allow(set.holder.Namespace, set.name, t) }
	rule := v.surroundings(w.cluster, w.world, set.name).against(set.holder, set.name, set.typ)
	watched := func(was func(spec) bool) bool {
		return slices.ContainsFunc(w.views[:i], func(earlier view) bool {
			before := earlier.specOrNone(set.holder)
			// A paused object keeps what it no longer asks for, so its resumption is the edit.
			return before.asks(set.name) && was(before) || before.paused
		})
	}
	hadType := func(before spec) bool {
		mayHoldAddress := len(before.items) == 0 && slotOf(set.typ) == record.A
		return mayHoldAddress || before.has(func(it item) bool { return it.typ == set.typ || it.mistake == unknownType })
	}
	hadSlot := func(before spec) bool { return before.hasSlot(slotOf(set.typ)) }
	// An address that cannot be read may have been meant to replace one of another type.
	unreadable := len(s.targetsIn(slotOf(set.typ))) == 0 && s.has(func(it item) bool {
		return it.mistake != "" && slotOf(it.typ) == slotOf(set.typ) && excludes(it.typ, set.typ)
	})
	addressless := len(s.items) == 0 && slotOf(set.typ) == record.A

	switch {
	case known && !s.asks(set.name):
		return reason{dropped, watched(func(spec) bool { return true }), v.at}
	case known && !addressless && !listed && !unreadable:
		return reason{dropped, watched(hadType) || watched(hadSlot) && !s.hasSlot(slotOf(set.typ)), v.at}
	case known && addressless && w.holdEnded(i, set):
		return reason{addressLost, watched(hadSlot), v.at}
	case listed && it.mistake == "" && denied(it.target):
		return reason{grantWithdrawn, watched(func(before spec) bool { return !slices.Contains(before.items, it) }), v.at}
	case slices.ContainsFunc(targets, denied):
		return reason{grantWithdrawn, false, v.at}
	case rule != "":
		// The rule may have come to apply because the holder stopped sharing.
		return reason{situation(rule), !s.shared && watched(func(before spec) bool { return before.shared }), v.at}
	case s.contradictory():
		return reason{contradicted, false, v.at}
	case s.transfers:
		return reason{offered, false, v.at}
	}
	return reason{}
}

// holdEnded reports whether the holder had been without targets for long enough by the end of a view.
func (w write) holdEnded(i int, set heldSet) bool {
	end := w.at
	if i+1 < len(w.views) {
		end = w.views[i+1].at
	}
	for ; i > 0; i-- {
		if s := w.views[i-1].specOrNone(set.holder); !s.asks(set.name) || len(s.targetsIn(slotOf(set.typ))) > 0 {
			break
		}
	}
	return end.Sub(w.views[i].at) >= addressHold
}

// successorLeft reports whether a view came of an edit by an object to which the set may have
// passed, although the zone does not say so yet.
func (w write) successorLeft(i int, set heldSet) bool {
	v := &w.views[i]
	if i == 0 || v.edited == set.holder {
		return false
	}
	before := w.views[i-1].specOrNone(v.edited)
	// With several types, the refusal may be of another one.
	turnedAway := len(before.items) < 2 && slices.ContainsFunc(v.editedWasTold, func(told claim.Verdict) bool {
		return told.Name == set.name && (told.Cause == v1alpha1.CauseNameTaken || told.Cause == v1alpha1.CauseNameReserved)
	})
	inItsPlace := before.hasSlot(slotOf(set.typ)) || before.has(func(it item) bool { return it.mistake == unknownType || displaces(it.typ, set.typ) })
	return before.asks(set.name) && inItsPlace && (!turnedAway || w.world.merge || v.edited.Namespace == set.holder.Namespace)
}

// noteCalls notes which publishers have a call waiting.
func (j *judge) noteCalls() {
	for _, c := range j.history.clusters {
		if c.leader == nil {
			continue
		}
		for _, run := range c.leader.runs {
			if run.connection.waiting == nil {
				run.removals.busySince = -1
			} else if run.removals.busySince < 0 {
				run.removals.busySince = run.removals.inLedger[0]
			}
		}
	}
}

// noteWanted finds the sets that a leader evidently wants: their holders ask for just those
// records, and either are told that they are published, or nothing keeps the leader from removing them.
func (j *judge) noteWanted(l *leader, run *zoneRun) {
	if !run.idle() {
		return
	}
	v := l.view()
	var queued int
	l.engine.View(func(book ledger.Reader) { queued = book.ZoneCounts(string(run.domain)).Queued })
	unhindered := queued == 0 && len(v.listed) == len(kinds) && !v.rules.of(run.domain).upsertOnly && run.status.BrakedDeletions == nil && !run.restoring() && !v.rules.paused
	for name, there := range run.contents() {
		if run.unaware.Has(name) || v.rules.domainOf(name) != run.domain {
			continue
		}
		for _, h := range there.holdings {
			it, _ := v.specOrNone(h.holder).item(h.typ)
			if h.owner != l.cluster.ownerID || it.mistake != "" || !slices.Contains(h.targets, it.target) {
				continue
			}
			if verdict, told := l.verdict(h.holder, name); told && (verdict.None() || unhindered && verdict.Outcome() == v1alpha1.Refused) {
				set := heldSet{name, h.typ, h.holder}
				run.removals.wantedAt[set] = len(l.views) - 1
				delete(j.outdated, storedSet{run.server, set})
			}
		}
	}
}
