package ledger

import (
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/record"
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
	// revisited: the name is free, but an object has come that they may belong to.
	revisited
)

// storedFor reports whether the backend says that an object holds the name.
func (e *entry) storedFor(object record.Object) bool {
	return slices.ContainsFunc(e.observedParts, func(s record.Set) bool { return s.Owner.Holder == object && e.zone.manages(s) })
}

// retrySearch reopens the search when one who has the name may have turned up late: after a
// restore, with a kind that was slow to list, or with a grant that came back in time.
func (l *Ledger) retrySearch(a *binding) {
	e := a.at
	returns := e.recovery == recovered && a.request.Sets != nil && e.storedFor(a.by.Object)
	switch holder := e.holder(); {
	case holder == nil && (returns || e.recovery == abandoned):
		e.recovery = revisited
	case holder != nil && e.provisional && !a.holding && holder.trusts(a.by.Object.Namespace) && a.shows(e.ours()):
		l.retrace(e)
	}
}

// retracePools comes before a change to a claim. The targets that it takes out of a pool
// may also be those of a member that has not been listed.
func (l *Ledger) retracePools(c *claimant) {
	for _, a := range c.bindings {
		if a.holding && a.pools() {
			l.retrace(a.at)
		}
	}
}

// retrace has a name recovered anew, if its seats are presumed and a kind is still unlisted.
func (l *Ledger) retrace(e *entry) {
	if _, unlisted := l.unlisted(); !unlisted || !e.provisional || !e.storedFor(e.holder().by.Object) {
		return
	}
	for _, a := range e.holders {
		a.vacate()
	}
	e.holders, e.recovery = nil, found
	l.markDirtyWithDependents(e)
}

// unsyncedKind returns a kind that has not been listed yet, and that one who has the
// name may be of. The name is then neither changed nor handed over.
func (l *Ledger) unsyncedKind(e *entry) (record.Kind, bool) {
	if e.recovery != found {
		return "", false
	}
	for _, s := range e.ours() {
		holder := s.Owner.Holder
		synced, watched := l.synced[holder.Kind]
		if c := l.claimants[holder]; c == nil && watched && !synced || c != nil && !c.ns.known {
			return holder.Kind, true
		}
	}
	if kind, unlisted := l.unlisted(); unlisted && e.mayHaveUnseenSharer() {
		return kind, true
	}
	return "", false
}

// unlisted returns the first of the kinds that are watched and not synced.
func (l *Ledger) unlisted() (first record.Kind, found bool) {
	for kind, synced := range l.synced {
		if !synced && (!found || kind < first) {
			first, found = kind, true
		}
	}
	return first, found
}

// mayHaveUnseenSharer reports whether a stored target that nobody brings could be a
// sharer's. Only the holder is stored, so a sharer may be of any kind.
func (e *entry) mayHaveUnseenSharer() bool {
	rest := e.ours()
	for _, a := range e.bindings {
		if e.storedFor(a.by.Object) && !a.pools() {
			return false
		}
		if slices.ContainsFunc(rest, func(s record.Set) bool { return a.trusts(s.Owner.Holder.Namespace) }) {
			rest = without(rest, a.request.Sets)
		}
	}
	return slices.ContainsFunc(rest, record.Set.Live)
}

// recover seats those who had the name before: in another zone, or in the backend.
func (l *Ledger) recover(e *entry) {
	if _, absent := l.unsyncedKind(e); absent {
		l.frozen.Insert(e)
		return
	}
	l.frozen.Delete(e)
	l.restoreMoved(e)
	if e.recovery != found && e.recovery != revisited {
		return
	}
	ours := e.ours()
	if len(ours) == 0 {
		e.recovery = recovered
		return
	}

	bindings := slices.SortedFunc(slices.Values(e.bindings), func(a, b *binding) int { return byAge(a.by, b.by) })
	storedHolder := e.storedHolder(bindings, ours)
	if storedHolder == nil || e.recovery == revisited && storedHolder.metered() && !withinQuota(storedHolder, 0).None() {
		namespace := ours[0].Owner.Holder.Namespace
		if e.recovery == found && e.live() && (e.reservation == nil || e.reservation.namespace != namespace) {
			e.reservation = &reservation{namespace: namespace}
		}
		e.recovery = abandoned
		l.markDirtyWithDependents(e)
		return
	}
	_, e.provisional = l.unlisted()
	l.restoreHolders(storedHolder, bindings, ours)
}

// restoreMoved gives a name that has moved to a child zone, or back to its parent, to
// those who had it there.
func (l *Ledger) restoreMoved(e *entry) {
	var movers []*binding
	for _, a := range e.bindings {
		if a.moved != nil {
			movers = append(movers, a)
		}
	}
	slices.SortFunc(movers, func(a, b *binding) int { return a.moved.rank - b.moved.rank })
	for _, a := range movers {
		l.reacquire(a, a.moved.sets)
		a.moved = nil
	}
}

// reacquire seats an ask with the sets that it last had, if it may stay.
func (l *Ledger) reacquire(a *binding, sets []record.Set) {
	l.acquire(a, sets)
	l.checkHolding(a)
}

// shows reports whether the stored sets have all the targets that the ask brings.
func (a *binding) shows(stored []record.Set) bool {
	return covers(stored, a.at.fitting(a.request.Sets))
}

// addressless reports whether the ask waits for an address, and so may have lost one.
func (a *binding) addressless() bool { return len(a.request.Sets) == 0 && a.request.Refusal.None() }

// storedHolder returns the ask that stored sets belong to, if there is one.
func (e *entry) storedHolder(bindings []*binding, ours []record.Set) *binding {
	z, owner := e.zone, ours[0].Owner
	neighbour := func(a *binding) bool { return a.by.Object.Namespace == owner.Holder.Namespace }
	member := func(a *binding) bool { return neighbour(a) && a.by.Shared && a.request.Refusal.None() }
	matches := func(a *binding) bool { return a.shows(ours) && covers(a.request.Sets, ours) }
	// Anyone can copy an address, so a match crosses namespaces only where the marker
	// is in doubt: ExternalDNS does not keep the holder in its markers up to date.
	inDoubt := owner.ID != z.OwnerID || e.recovery == found && (!z.UpsertOnly || z.ExternalDNSNaming)
	inDoubt = inDoubt && !e.awaitsNamespace() && !slices.ContainsFunc(bindings, member)
	return firstOf(bindings,
		func(a *binding) bool { return e.storedFor(a.by.Object) },
		func(a *binding) bool { return neighbour(a) && matches(a) },
		func(a *binding) bool { return inDoubt && matches(a) },
		// What is left of a pool.
		func(a *binding) bool { return neighbour(a) && a.pools() && a.shows(ours) },
		func(a *binding) bool { return neighbour(a) && a.pools() && a.addressless() },
		// A member whose address changed meanwhile cannot be told from a newcomer.
		func(a *binding) bool { return member(a) && e.recovery == found && !e.awaited() },
	)
}

// restoreHolders seats the holder of stored sets and those who shared them. Only the
// holder is stored, so the others are known by their targets.
func (l *Ledger) restoreHolders(storedHolder *binding, bindings []*binding, ours []record.Set) {
	e := storedHolder.at
	sharers := slices.DeleteFunc(slices.Clone(bindings), func(a *binding) bool { return a == storedHolder || !a.shows(ours) })
	// rest is what may be the last address of one that has another now, or none.
	rest := lastSets(storedHolder, ours)
	for _, a := range sharers {
		if storedHolder.pools() && a.pools() && storedHolder.trusts(a.by.Object.Namespace) {
			rest = without(rest, a.request.Sets)
		}
	}
	if len(rest) > 0 {
		l.reacquire(storedHolder, rest)
	} else {
		l.reacquire(storedHolder, lastSets(storedHolder, ours))
	}
	if !storedHolder.holding {
		return
	}

	if !storedHolder.addressless() {
		rest = without(rest, storedHolder.sets)
	}
	for _, a := range bindings {
		switch {
		case a.holding || e.holder() == nil || !firstProblem(l, a, stayRules).None():
		case slices.Contains(sharers, a):
			l.reacquire(a, filter(lastSets(a, ours), func(s record.Set) bool { return covers(a.request.Sets, []record.Set{s}) }))
		case len(rest) > 0 && a.pools() && a.request.Refusal.None():
			l.reacquire(a, rest)
		}
	}
}

// without returns the sets less the targets that others have.
func without(sets, others []record.Set) []record.Set {
	rest := slices.Clone(sets)
	for i, s := range rest {
		rest[i].Targets = slices.DeleteFunc(slices.Clone(s.Targets), func(t record.Target) bool {
			return covers(others, []record.Set{{ID: s.ID, Targets: []record.Target{t}}})
		})
	}
	return filter(rest, record.Set.Live)
}

// firstOf returns the first ask that passes the first test that any passes.
func firstOf(bindings []*binding, tests ...func(*binding) bool) *binding {
	for _, test := range tests {
		if i := slices.IndexFunc(bindings, test); i >= 0 {
			return bindings[i]
		}
	}
	return nil
}

// lastSets returns stored sets as the ask would have requested them: only those of
// its identifiers, if it tells any, and an alias as one CNAME.
func lastSets(a *binding, stored []record.Set) []record.Set {
	sets := filter(stored, record.Set.Live)
	if own := filter(sets, func(s record.Set) bool {
		return slices.ContainsFunc(a.request.Sets, func(r record.Set) bool { return r.ID == s.ID })
	}); len(own) > 0 {
		sets = own
	}
	for i := range sets {
		sets[i].TTL, sets[i].Owner, sets[i].Shares = 0, record.Owner{}, nil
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
