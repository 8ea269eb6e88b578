package ledger

import (
	"slices"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// departure says whether a watched edit or deletion of its holder is why a name
// was freed. If not, deleting its records is for the brake to judge.
type departure bool

const (
	explained   departure = true
	unexplained departure = false
)

// reservation keeps a freed name for the namespace that held it.
type reservation struct {
	namespace string
	// since is zero until Settle has seen the reservation.
	since time.Time
}

// review brings an entry's seats up to date, and has its other asks judged again.
// It gives the name to nobody new, unless the backend says that they have it.
func (l *Ledger) review(e *entry) {
	e.inReview = false
	l.toCompose.Insert(e)
	if l.governs(e) {
		l.recover(e)
		for _, a := range slices.Clone(e.holders) {
			l.checkHolding(a)
		}
	}
	for i, a := range e.holders {
		a.rank = i
	}
	// A namespace that lost the race for a name must not keep out the one that shares it.
	if e.reservation != nil && !allOf(e.reservation.namespace, e.theirShares()) {
		e.reservation = nil
	}
	if r := e.reservation; r != nil && r.since.IsZero() {
		r.since = l.now
	}
	l.reviewRestore(e)
	l.scheduleDeadline(e)
	l.charge(e)
	for _, a := range e.bindings {
		l.queueAdmission(a.by)
	}
}

// checkHolding has a seated ask follow its request, or takes its seat away.
func (l *Ledger) checkHolding(a *binding) {
	e := a.at
	a.problem = unusable(a)
	usable := a.problem.None() && len(e.fitting(a.request.Sets)) > 0
	if a.problem.None() {
		a.problem = collision(a)
	}

	if !usable && len(e.fitting(a.sets)) == 0 && e.storedFor(a.by.Object) {
		// Its last sets lost a race with a foreign record, so those before them still stand.
		a.sets = lastSets(a, e.ours())
	}

	switch {
	case usable:
		delegated := has(a.sets, record.NS)
		a.sets, a.holdUntil, a.lapse = a.request.Sets, time.Time{}, explained
		if has(a.sets, record.NS) != delegated {
			l.markDirtyWithDependents(e)
		}
	case !a.mayKeepLastSets():
		l.release(a, unexplained)
	case !a.problem.None():
		a.holdUntil = time.Time{}
	default:
		l.holdAddress(a)
	}

	if a.holding && !firstProblem(l, a, stayRules).None() {
		// To leave a name to other clusters deletes nothing that the brake is there to save.
		l.release(a, departure(!clustersAgree(l, a).None()))
	}
}

// mayKeepLastSets reports whether there are any, and the zone still admits them.
func (a *binding) mayKeepLastSets() bool {
	_, denial := a.at.zone.AdmitHeld(a.by.ns.Namespace, a.at.name, a.sets)
	return denial == nil && len(a.at.fitting(a.sets)) > 0
}

func (l *Ledger) holdAddress(a *binding) {
	if a.holdUntil.IsZero() {
		a.holdUntil = l.now.Add(l.addressHold)
	}
	if !l.now.Before(a.holdUntil) {
		l.release(a, a.lapse)
		return
	}
	a.problem = claim.Problemf(v1alpha1.CauseAddressHeld,
		"hostname %q has lost its address; the last one is held for up to %s", a.at.name, l.addressHold)
}

func (l *Ledger) acquire(a *binding, sets []record.Set) {
	e := a.at
	a.holding, a.sets, a.problem = true, sets, claim.Problem{}
	e.holders = append(e.holders, a)
	e.reservation, e.recovery, e.departure = nil, recovered, unexplained
	l.markDirtyWithDependents(e)
}

// release takes an ask's seat away. A holder is succeeded by a sharer, one of its
// own namespace if possible; with none, the name is freed.
func (l *Ledger) release(a *binding, why departure) {
	if !a.holding {
		return
	}
	e, namespace := a.at, a.by.Object.Namespace
	held := e.holder() == a
	a.vacate()
	e.holders = slices.DeleteFunc(e.holders, func(b *binding) bool { return b == a })
	switch {
	case len(e.holders) == 0:
		e.reservation, e.departure = &reservation{namespace: namespace}, why
	case held:
		if i := slices.IndexFunc(e.holders, func(b *binding) bool { return b.by.Object.Namespace == namespace }); i > 0 {
			e.holders[0], e.holders[i] = e.holders[i], e.holders[0]
		}
	}
	l.markDirtyWithDependents(e)
}

func (a *binding) vacate() {
	a.holding, a.sets, a.holdUntil, a.lapse = false, nil, time.Time{}, unexplained
}

// reservedUntil returns when the reservation ends. There is no end while an
// UpsertOnly zone keeps the records.
func (e *entry) reservedUntil() (time.Time, bool) {
	if e.reservation == nil || e.zone.UpsertOnly && e.live() {
		return time.Time{}, false
	}
	return e.reservation.since.Add(e.zone.ReserveFor), true
}

// scheduleDeadline sees to it that the entry is reviewed at its next deadline.
func (l *Ledger) scheduleDeadline(e *entry) {
	at, _ := e.reservedUntil()
	hasten := func(deadline time.Time) {
		// One that is past has outlived a review, as in a zone that is gone or has to be
		// read again. To ring for it would go on for ever.
		if deadline.After(l.now) && (at.IsZero() || deadline.Before(at)) {
			at = deadline
		}
	}
	if e.awaited() {
		hasten(e.zone.restoredBy())
	}
	for _, a := range e.holders {
		hasten(a.holdUntil)
	}
	// An earlier alarm will do: it sets the next one when it rings.
	if !at.IsZero() && (e.alarm.IsZero() || at.Before(e.alarm)) {
		e.alarm = at
		l.deadlines.push(alarm{at, e})
	}
}

func (l *Ledger) expire(a alarm) {
	e := a.entry
	if !e.alarm.Equal(a.at) {
		return
	}
	e.alarm = time.Time{}
	if until, ends := e.reservedUntil(); ends && !until.After(l.now) {
		e.reservation = nil
	}
	l.markDirtyWithDependents(e)
}
