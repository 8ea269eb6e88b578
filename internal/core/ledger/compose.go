package ledger

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// compose works out what the backend should hold at an entry, and queues a write if that, or
// what the backend does hold, has changed.
func (l *Ledger) compose(e *entry) {
	desired, untouched, swept := []record.Set(nil), e.observedParts, []record.Set(nil)
	for _, s := range e.slots {
		l.steer(s)
	}
	if l.governs(e) {
		desired, untouched, swept = e.desiredSets()
	}
	l.setSwept(e, swept)
	if e.outdated || !record.Equal(desired, e.desired) || !record.Equal(untouched, e.untouched) {
		l.noteTrigger(e, desired)
		e.desired, e.untouched, e.outdated = desired, untouched, false
		l.queueWrite(e)
	}
	for _, s := range e.slots {
		s.forgetDeleted()
		l.noteCutPool(s)
		l.reportTargets(s)
	}
	// Sets that the backend has refused are not there, though no write is pending.
	if e.pendingWrite == nil && e.refusals == nil {
		l.confirm(e, false)
		e.forgetTrigger()
	} else {
		e.confirmUnchanged()
	}
}

func (l *Ledger) queueWrite(e *entry) {
	w := &Write{Name: e.name, Stored: e.observed, Kept: e.untouched, Sets: e.desired, Since: e.waitingSince(l.now), made: l.now}
	w.Trigger = ptr.Deref(e.trigger, claim.Trigger{})
	for _, s := range e.slots {
		if s.shared && s.holder() != nil {
			w.shared = append(w.shared, s.group)
			if s.steering != nil {
				w.ranks, w.liveness = s.steering.ranks, e.zone.liveness
			}
		}
	}
	e.leaveOutRefused(w)
	// An earlier write may be in flight, so even one that does nothing must replace it.
	if len(w.Sets) == 0 && len(w.Kept) == len(e.observedParts) && e.pendingWrite == nil {
		if e.skipTurn() {
			l.queueWrite(e)
		}
		return
	}
	if w.Namespace, _ = e.namespace(); e.pendingWrite != nil && e.pendingWrite.Namespace != w.Namespace {
		// The name has passed, and must not wait behind the writes of its last namespace.
		e.zone.writes.Remove(e)
	}
	if e.pendingWrite = w; !e.zone.writes.Has(e) {
		e.zone.writes.Push(w.Namespace, e)
	}
	l.effects.Zones.Insert(e.zone.Name)
}

// desiredSets returns the sets that we want at an entry, the stored sets that are to be left
// alone, and those of either that would go if the brake allowed it.
//
// This is the one place where a live set of ours can be left out, and so deleted. That takes a
// desired set that replaces it, or an entry in its slot's deletable list.
func (e *entry) desiredSets() (desired, untouched, swept []record.Set) {
	z := e.zone
	var pooled []record.Set
	for _, s := range e.slots {
		pooled = append(pooled, s.pool()...)
		s.keepDesired(pooled)
	}

	var retained []record.Set
	for _, set := range e.observedParts {
		s := e.findSlot(groupOf(set.Type))
		switch {
		case z.manages(set) && (s.search == searchWaiting && s.holder() == nil || s.frozen()):
			untouched = append(untouched, set)
		case !set.Live():
			// A leftover marker goes, unless it is all that keeps the name for someone.
			if e.firstHolder == nil && (z.UpsertOnly || set.Owner.ID != z.OwnerID) {
				untouched = append(untouched, set)
			}
		case !z.manages(set) && !s.takesOver(set):
			untouched = append(untouched, set)
		case slices.ContainsFunc(pooled, func(next record.Set) bool { return e.replaces(next, set) }):
		case !z.manages(set):
			untouched = append(untouched, set)
		case s.sweepable(set) && (s.mayDelete(set) || s.changesNamespace(set)):
		default:
			if s.holder() != nil {
				retained = append(retained, set)
			} else {
				untouched = append(untouched, set)
			}
			if s.sweepable(set) && s.search != searchWaiting {
				swept = append(swept, set)
			}
		}
	}

	pooled = append(pooled, retained...)
	for _, s := range e.slots {
		if s.holder() != nil && !s.frozen() {
			desired = append(desired, s.mark(filter(pooled, s.group.contains))...)
		}
	}
	return record.Sort(desired), untouched, swept
}

// changesNamespace reports whether a stored set is left over from the namespace that had the
// slot before. It goes with the handover, or the new holder's name would lead to it.
func (s *slot) changesNamespace(set record.Set) bool {
	return s.holder() != nil && !s.holder().trusts(set.Owner.Holder.Namespace) && !s.entry.firstHolder.trusts(set.Owner.Holder.Namespace)
}

// pool merges the sets of all who hold the slot, and the targets that are kept for unknown
// objects. The first to bring a set decides its TTL and settings.
func (s *slot) pool() []record.Set {
	e := s.entry
	var sets []record.Set
	merged := false
	add := func(set record.Set) {
		if i := indexOf(sets, set.Key()); i >= 0 {
			if !merged {
				sets[i].Targets, merged = slices.Grow(sets[i].Targets, len(s.holders)), true
			}
			sets[i].Targets = append(sets[i].Targets, set.Targets...)
			return
		}
		// The claim's slice is shared: an append must copy it.
		set.Targets = slices.Clip(set.Targets)
		sets = append(sets, set)
	}

	if s.search == searchWaiting {
		// The holder is among the unknown objects, so the stored TTL stays.
		for _, set := range s.unaccounted {
			add(set)
		}
	}
	s.eachOffered(add)
	for _, set := range s.unaccounted {
		if !slices.ContainsFunc(sets, func(next record.Set) bool {
			poolable := next.Key() == set.Key() && !hasOneTarget(next) && !hasOneTarget(set)
			return !poolable && e.replaces(e.fit(next), set)
		}) {
			add(set)
		}
	}

	for i, set := range sets {
		if merged {
			set.Targets = record.SortTargets(slices.Clone(set.Targets))
		}
		sets[i] = e.fit(set)
		s.overfull = s.overfull || merged && len(sets[i].Targets) < len(set.Targets)
	}
	return sets
}

// eachOffered calls add for the sets that a slot's holders bring to its pool.
func (s *slot) eachOffered(add func(record.Set)) {
	if s.steering != nil {
		s.eachChosen(add)
		return
	}
	var first []record.Set
	for i, b := range s.holders {
		brought := b.setsLessWithdrawn()
		if i == 0 {
			first = brought
		} else if sameTargets(brought, first) {
			continue
		}
		for _, set := range brought {
			set.TTL = cmp.Or(set.TTL, b.ttl())
			add(set)
		}
	}
}

// noteCutPool tells those members of an overfull pool whose targets another member's change has
// pushed out or let in.
func (l *Ledger) noteCutPool(s *slot) {
	if s.overfull || s.wasOverfull {
		for _, b := range s.holders {
			cutAt := 0
			for _, set := range b.sets {
				if kept, cut := s.cut(set); cut {
					cutAt += kept + 1
				}
			}
			if cutAt != b.cutAt {
				b.cutAt = cutAt
				b.awaitWrite()
				l.touch(b.claimant)
			}
		}
	}
	s.wasOverfull, s.overfull = s.overfull, false
}

// mark gives a held slot's desired sets their owner, and decides whether they are shares.
func (s *slot) mark(desired []record.Set) []record.Set {
	owner := record.Owner{ID: s.entry.zone.OwnerID}
	var optedIn bool
	if stored := s.ours(); s.search == searchWaiting && len(stored) > 0 {
		owner.Holder, optedIn = s.storedOwner().Holder, slices.ContainsFunc(stored, record.Set.Shared)
	} else {
		named := s.markerHolder(desired)
		owner.Holder, optedIn = named.object(), named.claimant.Shared
	}
	for i := range desired {
		desired[i].Owner, desired[i].Shares = owner, nil
	}
	targets := countTargets(desired)
	desired, shared := s.share(desired, optedIn)
	s.overfull = s.overfull || countTargets(desired) < targets
	s.entry.outdated, s.shared = s.entry.outdated || shared != s.shared, shared
	if s.steering != nil {
		s.rank(desired)
	}
	return desired
}

// markerHolder returns the binding that a held slot's markers name. That is its holder, with two
// exceptions. A guest from a trusted namespace is marked with a holder of the name's own, so
// that the markers always say which namespace has the name. And a pool that was marked with one
// holder for all its types keeps those markers, for as long as the targets stay the same.
func (s *slot) markerHolder(desired []record.Set) *binding {
	e, holder := s.entry, s.holder()
	if len(e.slots) == 1 || holder.stored() {
		return holder
	}
	guest := holder.namespace() != e.firstHolder.namespace() && !e.zone.MergeAlways
	named := e.findHolding(func(b *binding) bool { return b.slot != s && s.storedFor(b.object()) })
	switch {
	case named != nil && guest && named.namespace() == e.firstHolder.namespace():
		return named
	case guest:
		return e.firstHolder
	case named != nil && named.pools() && holder.pools() && named.trusts(holder.namespace()) && covers(desired, s.ours()) && covers(s.ours(), desired):
		return named
	}
	return holder
}

// waitingSince returns the Since of the entry's next write.
func (e *entry) waitingSince(now time.Time) time.Time {
	switch w := e.pendingWrite; {
	case w == nil:
		return now
	case !record.Equal(w.Stored, e.observed):
		// The backend has taken an earlier write, and only the later change still waits.
		return w.made
	default:
		return w.Since
	}
}
