package ledger

import (
	"cmp"
	"slices"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// reservation keeps a freed name for the namespace that held it.
type reservation struct {
	namespace string
	// since is zero until Settle has seen the reservation.
	since time.Time
	// released says that an admin has ended it. It is dropped once the name's holders have been
	// looked for, since a search that finds nobody would begin it again.
	released bool
}

// wholeSeconds rounds a time up as the API will store it. Rounding down would shorten a reservation.
func wholeSeconds(t time.Time) time.Time { return t.Add(time.Second - 1).Truncate(time.Second) }

// Reservation is a freed name that other namespaces must wait for, until the zone's
// ReserveFor has passed.
type Reservation struct {
	Name      record.Name
	Namespace string
	// Since has whole seconds.
	Since time.Time
}

// Reservations returns, newest first, those of a zone that are to be stored.
func (l *Ledger) Reservations(zone string) (reservations []Reservation) {
	if z := l.zones[zone]; z != nil {
		for e := range z.reserved {
			reservations = append(reservations, Reservation{e.name, e.reservation.namespace, wholeSeconds(e.reservation.since)})
		}
	}
	slices.SortFunc(reservations, func(a, b Reservation) int { return cmp.Or(b.Since.Compare(a.Since), cmp.Compare(a.Name, b.Name)) })
	return reservations
}

// Reserve gives a zone a reservation of an earlier ledger. It does nothing once the zone
// has been read.
func (l *Ledger) Reserve(zone string, r Reservation) {
	if e := l.unreadEntry(zone, r.Name); e != nil && (e.reservation == nil || e.reservation.since.Before(r.Since)) {
		e.reservation = &reservation{namespace: r.Namespace, since: r.Since}
		l.markDirty(e)
	}
}

// Release ends one of a zone's Reservations. It leaves a later one of the same name alone.
func (l *Ledger) Release(zone string, r Reservation) {
	z := l.zones[zone]
	if z == nil {
		return
	}
	if z = l.zoneFor(z.View, r.Name); z == nil {
		return
	}
	if e := z.entries[r.Name]; e != nil && e.reservation != nil && e.reservation.namespace == r.Namespace && !e.reservation.since.After(r.Since) {
		e.reservation.released = true
		l.markDirty(e)
	}
}

// storesReservation reports whether the entry has a reservation that is to be stored. While the
// name has records, a new ledger would find the reservation in the backend and begin it again.
// That matters only to an object that has been told when it ends.
func (e *entry) storesReservation() bool {
	if _, ends := e.reservedUntil(); !ends || e.reservation.released {
		return false
	}
	if !e.live() {
		return true
	}
	for b := range e.bindings() {
		if b.problem.Cause == v1alpha1.CauseNameReserved && !b.slot.awaited() {
			return true
		}
	}
	return false
}

func (l *Ledger) reviewReservation(e *entry) {
	// Kept records keep their name for their namespace, whatever became of its reservation in a child
	// zone or under another policy. If several namespaces have kept records, the name stays
	// reserved for the namespace of its last holder.
	kept := e.zone.UpsertOnly && e.firstHolder == nil && e.live() && l.governs(e) && !slices.ContainsFunc(e.slots, (*slot).searching)
	if kept && (e.reservation == nil || !e.hasRecordsOf(e.reservation.namespace)) {
		e.reservation = &reservation{namespace: e.storedNamespace()}
	}
	// A namespace that lost the race for a name must not keep out the one that shares it.
	if e.reservation != nil && !allOf(e.reservation.namespace, e.theirShares()) {
		e.reservation = nil
	}
	if r := e.reservation; r != nil && r.released && e.zone.read && !slices.ContainsFunc(e.slots, (*slot).searching) {
		e.reservation = nil
	}
	if r := e.reservation; r != nil && r.since.IsZero() {
		r.since = l.now
	}
}

// reservedUntil returns when the reservation ends. There is no end while an
// UpsertOnly zone keeps the records.
func (e *entry) reservedUntil() (_ time.Time, ends bool) {
	if e.reservation == nil || e.zone.UpsertOnly && e.live() {
		return time.Time{}, false
	}
	return e.reservation.since.Add(e.zone.ReserveFor), true
}

// notReserved keeps other namespaces out of a name that has been freed.
func notReserved(_ *Ledger, b *binding) claim.Problem {
	e := b.entry()
	if !b.reservedForAnother() {
		return claim.Problem{}
	}
	if _, ends := e.reservedUntil(); !ends {
		return keptForAnother(b)
	}
	// A later leader knows only the stored time, and must not word this differently.
	until := wholeSeconds(wholeSeconds(e.reservation.since).Add(e.zone.ReserveFor))
	return conflict(v1alpha1.CauseNameReserved, b,
		"another namespace has freed it and may take it back until %s; wait, choose another name, or have an admin run `zonesmith release %s`",
		until.UTC().Format(time.RFC3339), e.name)
}

func (b *binding) reservedForAnother() bool {
	e := b.entry()
	// Even the namespace that the name is reserved for must not replace the kept records of another.
	keptOfAnother := e.zone.UpsertOnly && b.slot.live() && !b.published()
	return e.reservation != nil && (e.reservation.namespace != b.namespace() || keptOfAnother) && !e.zone.MergeAlways &&
		!e.handedTo(b.namespace()) && !b.takesOverMarked() && !b.isDerivedPTR()
}

func keptForAnother(b *binding) claim.Problem {
	return conflict(v1alpha1.CauseNameReserved, b, "its records are kept for another namespace; choose another name")
}

// vacated keeps a name from passing to another namespace while the last one's records of other types
// are still there. The binding's write would not replace them, and the name would have two namespaces.
func vacated(_ *Ledger, b *binding) claim.Problem {
	e := b.entry()
	if len(e.slots) == 1 || b.moved != nil || e.movedIn && b.holding || b.stored() || e.publishedFor(b) {
		return claim.Problem{}
	}
	for _, s := range e.slots {
		switch left := s.protected(); {
		case s == b.slot || s.holder() != nil || s.goesWithHandover(b):
		case len(left) > 0:
			return waitForDeletion(e, left[0].Type)
		case e.zone.UpsertOnly && s.live() && !b.holding:
			return keptForAnother(b)
		}
	}
	return claim.Problem{}
}
