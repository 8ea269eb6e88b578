package ledger

import (
	"slices"

	"github.com/zonesmith/zonesmith/internal/record"
)

// recovery is how far the holder of stored records has been traced.
type recovery uint8

const (
	// recovered: the ledger knows better than the backend who has the name.
	recovered recovery = iota
	// found: the records were just read, and their holder is to be looked for.
	found
	// abandoned: their holder does not ask for them, and nobody has taken them up.
	abandoned
	// revisited: abandoned, but an object has come that may take them up.
	revisited
)

// storedFor reports whether the backend says that an object holds the name.
func (e *entry) storedFor(object record.Object) bool {
	return slices.ContainsFunc(e.stored, func(s record.Set) bool { return s.Owner.Holder == object && e.zone.Owns(s) })
}

// invite reopens the search for a holder when one may have turned up late, as
// after a restore, or when a withdrawn grant comes back before the records went.
func (e *entry) invite(a *ask) {
	switch {
	case e.holder() != nil:
	case e.recovery == abandoned:
		e.recovery = revisited
	case e.recovery == recovered && a.request.Sets != nil && e.storedFor(a.by.Object):
		e.recovery = found
	}
}

// absentee returns a stored holder of whom we cannot tell whether it still asks
// for the name. Such a name is neither deleted nor handed over.
func (l *Ledger) absentee(e *entry) (record.Object, bool) {
	if e.recovery != found {
		return record.Object{}, false
	}
	for _, s := range e.ours() {
		holder := s.Owner.Holder
		c := l.claimants[holder]
		unknown := c == nil && !l.synced[holder.Kind] || c != nil && !c.ns.known
		// A leftover marker of a kind that will never sync protects no record.
		if _, watched := l.synced[holder.Kind]; unknown && (s.Live() || watched) {
			return holder, true
		}
	}
	return record.Object{}, false
}

// recover seats those whom the stored records belong to.
func (l *Ledger) recover(e *entry) {
	if _, absent := l.absentee(e); absent {
		l.frozen.Insert(e)
		return
	}
	l.frozen.Delete(e)
	if e.recovery != found && e.recovery != revisited {
		return
	}
	ours := e.ours()
	if len(ours) == 0 {
		e.recovery = recovered
		return
	}

	namespace := ours[0].Owner.Holder.Namespace
	asks := slices.SortedFunc(slices.Values(e.asks), func(a, b *ask) int { return byAge(a.by, b.by) })
	shows := func(a *ask) bool { return covers(ours, e.fitting(a.request.Sets)) }
	matches := func(a *ask) bool { return shows(a) && covers(a.request.Sets, ours) }
	heir := firstOf(asks,
		func(a *ask) bool { return e.storedFor(a.by.Object) },
		// ExternalDNS does not keep the holder in its markers up to date.
		func(a *ask) bool { return matches(a) && a.by.Object.Namespace == namespace },
		matches,
		// What is left of a pool.
		func(a *ask) bool {
			return shows(a) && a.pools() && a.by.Object.Namespace == namespace
		},
	)
	if heir == nil {
		if e.recovery == found && e.live() {
			e.reservation = &reservation{namespace: namespace}
		}
		e.recovery = abandoned
		l.stir(e)
		return
	}

	l.seat(heir, lastSets(heir, ours))
	l.checkSeat(heir)
	// Only the holder is stored. Those who shared the name show in its targets.
	for _, a := range asks {
		if e.holder() != nil && !a.seated && shows(a) && firstObstacle(l, a, stayRules).None() {
			sets := a.request.Sets
			if !unusable(a).None() {
				// A restart must not let by what was refused before it.
				sets = filter(lastSets(a, ours), func(s record.Set) bool { return covers(sets, []record.Set{s}) })
			}
			if len(sets) > 0 {
				l.seat(a, sets)
			}
		}
	}
}

// firstOf returns the first ask that passes the first test that any passes.
func firstOf(asks []*ask, tests ...func(*ask) bool) *ask {
	for _, test := range tests {
		if i := slices.IndexFunc(asks, test); i >= 0 {
			return asks[i]
		}
	}
	return nil
}

// lastSets returns stored sets as the ask would have requested them: only those of
// its identifiers, if it tells any, and an alias as one CNAME.
func lastSets(a *ask, stored []record.Set) []record.Set {
	sets := filter(stored, record.Set.Live)
	if own := filter(sets, func(s record.Set) bool {
		return slices.ContainsFunc(a.request.Sets, func(r record.Set) bool { return r.ID == s.ID })
	}); len(own) > 0 {
		sets = own
	}
	for i := range sets {
		sets[i].TTL, sets[i].Owner = 0, record.Owner{}
		if sets[i].Alias {
			sets[i].Type = record.CNAME
		}
	}
	return slices.CompactFunc(record.Sort(sets), func(s, t record.Set) bool { return record.Compare(s, t) == 0 })
}

// covers reports whether part has targets, and whole has them all. Types are not
// compared, since a backend may store a CNAME as an alias.
func covers(whole, part []record.Set) bool {
	for _, p := range part {
		for _, target := range p.Targets {
			if !slices.ContainsFunc(whole, func(w record.Set) bool { return w.ID == p.ID && w.Has(target.Value) }) {
				return false
			}
		}
	}
	return slices.ContainsFunc(part, record.Set.Live)
}
