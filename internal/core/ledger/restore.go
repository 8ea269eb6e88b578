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
// namespace's labels, its Gateway or its address. For the zone's ReserveFor, such a name
// is awaited: it goes only to an heir, and the brake does not let it be swept.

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
	awaited sets.Set[*entry]
}

// ExpectRestore says that a zone has inherited whatever records of ours it will be found
// to hold. It does nothing once the zone has been read.
func (l *Ledger) ExpectRestore(zone string, wait Wait) {
	if z := l.zones[zone]; z != nil && !z.read && z.restoration == nil {
		z.restoration = &restoration{Wait: wait, awaited: sets.New[*entry]()}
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
	r := Restore{Wait: Wait{z.restoration.Since, true}, Until: z.restoredBy(), Awaited: len(z.restoration.awaited)}
	for e := range z.restoration.awaited {
		if r.First == "" || e.name < r.First {
			r.First = e.name
		}
		r.PreviousOnly = r.PreviousOnly && z.storedOwner(e.observedParts).ID != z.OwnerID
	}
	return r, true
}

// SweepAwaits reports whether a name in the zone's Sweep is awaited.
func (o Outbox) SweepAwaits() bool {
	for e := range o.z.sweep {
		if e.awaited() {
			return true
		}
	}
	return false
}

func (z *zone) restoredBy() time.Time { return z.restoration.Since.Add(z.ReserveFor) }

func (e *entry) awaited() bool { return e.zone.restoration != nil && e.zone.restoration.awaited.Has(e) }

// awaitsNamespace reports whether an awaited name is kept even from another namespace
// that has its targets. The marker is believed, unless ExternalDNS may have written it.
func (e *entry) awaitsNamespace() bool {
	z := e.zone
	return e.awaited() && z.ReserveFor > 0 && !z.ExternalDNSNaming && !z.MergeAlways
}

// storedOwner returns the owner of the records that are ours to change, if there are any.
func (z *zone) storedOwner(stored []record.Set) record.Owner {
	if i := slices.IndexFunc(stored, func(s record.Set) bool { return s.Live() && z.manages(s) }); i >= 0 {
		return stored[i].Owner
	}
	return record.Owner{}
}

// inherit awaits the holder of sets that are about to be stored at an entry.
func (l *Ledger) inherit(e *entry, next []record.Set) {
	z, r := e.zone, e.zone.restoration
	if r == nil || e.counted || e.departure == explained {
		return
	}
	// After the first read, records become ours when their holder's CRD is restored or their
	// owner is listed. Those of a private backend are objects, and may be restored themselves.
	if late := z.abilities.Private || record.Equal(next, e.observed); r.begun && (!late || !l.now.Before(z.restoredBy())) {
		return
	}
	owner := z.storedOwner(record.Split(next))
	if owner.ID == "" || r.PreviousOnly && owner.ID == z.OwnerID {
		return
	}
	r.awaited.Insert(e)
	if !slices.ContainsFunc(e.holders, func(a *binding) bool { return a.by.Object == owner.Holder }) {
		for _, a := range slices.Clone(e.holders) {
			l.release(a, unexplained)
		}
	}
}

// reviewRestore ends the wait for a name that has a holder with an address, has been
// given up, or is out of time.
func (l *Ledger) reviewRestore(e *entry) {
	z, r := e.zone, e.zone.restoration
	if r == nil || !z.read {
		return
	}
	if r.begun = true; r.Since.IsZero() {
		r.Since = l.now
	}
	if !e.awaited() {
		return
	}
	back := slices.ContainsFunc(e.holders, func(a *binding) bool { return a.holdUntil.IsZero() })
	over := !l.now.Before(z.restoredBy())
	if over && e.reservation != nil {
		// The wait was its reservation. A later leader's would outlast the records.
		e.reservation.since = r.Since
	}
	if over && e.recovery == abandoned {
		// A member of its pool may be there with another address, and has had to wait.
		e.recovery = found
		l.markDirty(e)
	}
	if back || over || !e.live() || e.departure == explained {
		r.awaited.Delete(e)
		z.sweepVersion++
		l.effects.Zones.Insert(z.Name)
	}
}

// notAwaited keeps a name for its stored holder, even from that holder's own namespace.
func notAwaited(_ *Ledger, a *binding) claim.Problem {
	e := a.at
	if !e.awaited() || e.holder() != nil || e.storedFor(a.by.Object) {
		return claim.Problem{}
	}
	return conflict(v1alpha1.CauseNameReserved, a, "its records are kept for %s, which may yet be restored, until %s; wait, or choose another name",
		describe(e.zone.storedOwner(e.observedParts).Holder, a), e.zone.restoredBy().UTC().Format(time.RFC3339))
}
