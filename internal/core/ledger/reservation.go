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
}

// Reservation is a freed name that other namespaces must wait for, until the zone's
// ReserveFor has passed.
type Reservation struct {
	Name      record.Name
	Namespace string
	Since     time.Time
}

// Reservations returns, newest first, those of a zone that a new ledger could not find in
// the backend, because the names have no records left.
func (l *Ledger) Reservations(zone string) (reservations []Reservation) {
	if z := l.zones[zone]; z != nil {
		for e := range z.reserved {
			reservations = append(reservations, Reservation{e.name, e.reservation.namespace, e.reservation.since})
		}
	}
	slices.SortFunc(reservations, func(a, b Reservation) int { return cmp.Or(b.Since.Compare(a.Since), cmp.Compare(a.Name, b.Name)) })
	return reservations
}

// Reserve gives a zone a reservation of an earlier ledger. It does nothing once the zone
// has been read.
func (l *Ledger) Reserve(zone string, r Reservation) {
	if z := l.zones[zone]; z != nil && !z.read && r.Name.Within(z.Domain) {
		e := z.entry(r.Name)
		e.reservation = &reservation{r.Namespace, r.Since}
		l.markDirty(e)
	}
}

func (l *Ledger) reviewReservation(e *entry) {
	// A namespace that lost the race for a name must not keep out the one that shares it.
	if e.reservation != nil && !allOf(e.reservation.namespace, e.theirShares()) {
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
	if e.reservation == nil || e.reservation.namespace == b.namespace() || e.zone.MergeAlways || e.handedTo(b.namespace()) {
		return claim.Problem{}
	}
	if _, ends := e.reservedUntil(); !ends {
		return keptForAnother(b)
	}
	return conflict(v1alpha1.CauseNameReserved, b,
		"another namespace has freed it and may take it back within %s; wait, or choose another name", e.zone.ReserveFor)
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
