package ledger

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// A zone that is new to a cluster, and has records of ours already, has inherited them:
// the cluster was rebuilt, or the zone is taken over. Objects are restored in no
// particular order, so a holder that is not there may be on its way, and so may its
// namespace's labels, its Gateway or its address. For the zone's ReserveFor, such a slot
// is awaited: only the search can give it away, and the brake does not let it be swept.

// Wait is what a leader has to pass on of a zone's wait. The zero value is one that has
// yet to begin.
type Wait struct {
	Since time.Time
	// PreviousOnly says that only previous owners' names are left, which are never swept.
	PreviousOnly bool
}

// restoration is a zone's wait for the holders of the records that it has inherited.
type restoration struct {
	Wait
	// begun says that Settle has seen the zone's first read.
	begun   bool
	awaited sets.Set[*slot]
}

// ExpectRestore says that a zone has inherited whatever records of ours it will be found
// to hold. It does nothing once the zone has been read.
func (l *Ledger) ExpectRestore(zone string, wait Wait) {
	if z := l.zones[zone]; z != nil && !z.read && z.restoration == nil {
		z.restoration = &restoration{Wait: wait, awaited: sets.New[*slot]()}
	}
}

// Restore is how far a zone's inherited names have got their holders back.
type Restore struct {
	Wait
	Until time.Time
	// Awaited counts those that have not, and First is the first of them by name.
	Awaited int
	First   record.Name
}

// Restore reports false if no name is awaited.
func (l *Ledger) Restore(zone string) (Restore, bool) {
	z := l.zones[zone]
	if z == nil || z.restoration == nil || len(z.restoration.awaited) == 0 {
		return Restore{}, false
	}
	r, names := Restore{Wait: Wait{z.restoration.Since, true}, Until: z.restoredBy()}, sets.New[record.Name]()
	for s := range z.restoration.awaited {
		names.Insert(s.entry.name)
		r.PreviousOnly = r.PreviousOnly && s.storedOwner().ID != z.OwnerID
	}
	r.Awaited, r.First = len(names), slices.Min(names.UnsortedList())
	return r, true
}

func (z *zone) restoredBy() time.Time { return z.restoration.Since.Add(z.ReserveFor) }

func (s *slot) awaited() bool {
	r := s.entry.zone.restoration
	return r != nil && r.awaited.Has(s)
}

// awaitsNamespace reports whether an awaited slot is kept even from another namespace
// that has its targets. The marker is believed, unless ExternalDNS may have written it.
func (s *slot) awaitsNamespace() bool {
	z := s.entry.zone
	return s.awaited() && z.ReserveFor > 0 && !z.ExternalDNSNaming && !z.MergeAlways
}

// inherit awaits the holder of records that have just become ours in a slot. Unchanged says
// that the records themselves were there before.
func (l *Ledger) inherit(s *slot, unchanged bool) {
	z, r := s.entry.zone, s.entry.zone.restoration
	if r == nil || s.givenUp() {
		return
	}
	// After the first read, records become ours when their holder's CRD is restored or their
	// owner is listed. Those of a private backend are objects, and may be restored themselves.
	if late := z.abilities.Private || unchanged; r.begun && (!late || !l.now.Before(z.restoredBy())) {
		return
	}
	owner := s.storedOwner()
	if r.PreviousOnly && owner.ID == z.OwnerID {
		return
	}
	r.awaited.Insert(s)
	if !slices.ContainsFunc(s.holders, func(b *binding) bool { return b.object() == owner.Holder }) {
		for _, b := range slices.Clone(s.holders) {
			l.release(b, unexplained)
		}
	}
}

// reviewRestore ends the wait for each slot that has a holder with an address, has been
// given up, or is out of time.
func (l *Ledger) reviewRestore(e *entry) {
	z, r := e.zone, e.zone.restoration
	if r == nil || !z.read {
		return
	}
	if r.begun = true; r.Since.IsZero() {
		r.Since = l.now
	}
	over := !l.now.Before(z.restoredBy())
	for _, s := range e.slots {
		if !s.awaited() {
			continue
		}
		if over && e.reservation != nil {
			// The wait counts as the reservation. One that a later leader began would outlast the records.
			e.reservation.since = r.Since
		}
		if over {
			// A member of the slot's pool may be there with another address, and has had to wait.
			s.on(restoreEnded)
			l.markDirty(e)
		}
		back := slices.ContainsFunc(s.holders, func(b *binding) bool { return b.holdUntil.IsZero() })
		if back || over || !s.live() || s.givenUp() {
			r.awaited.Delete(s)
			z.sweepVersion++
			l.effects.Zones.Insert(z.Name)
		}
	}
}

// notAwaited keeps a slot for its stored holder, even from that holder's own namespace.
func notAwaited(_ *Ledger, b *binding) claim.Problem {
	s := b.slot
	if !s.awaited() || s.holder() != nil || b.stored() {
		return claim.Problem{}
	}
	return conflict(v1alpha1.CauseNameReserved, b, "its records are kept for %s, which may yet be restored, until %s; wait, or choose another name",
		describe(s.storedOwner().Holder, b), b.zone().restoredBy().UTC().Format(time.RFC3339))
}
