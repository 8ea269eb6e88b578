package ledger

import (
	"cmp"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// compose works out what the backend should hold at an entry, and queues a want
// if that, or what it does hold, has changed.
func (l *Ledger) compose(e *entry) {
	l.countPeerWait(e)
	wanted, kept := l.desiredSets(e)
	wanted, shared := e.share(wanted)
	if !e.outdated && shared == e.shared && record.Equal(wanted, e.desired) && record.Equal(kept, e.untouched) {
		return
	}
	e.desired, e.untouched, e.shared, e.outdated = wanted, kept, shared, false
	// A want that is out may be in flight, so even one to do nothing must replace it.
	if len(wanted) == 0 && len(kept) == len(e.observedParts) && e.pendingWrite == nil {
		return
	}

	e.pendingWrite, e.refusal = &Write{Name: e.name, Stored: e.observed, Kept: kept, Sets: wanted, Shared: shared, Since: e.waitingSince(l.now), made: l.now}, ""
	deletes := len(wanted) == 0 && len(filter(kept, record.Set.Live)) < len(filter(e.observedParts, record.Set.Live))
	if deletes && e.departure == unexplained {
		e.zone.toSweep(e)
	} else {
		e.zone.toWrite(e)
	}
	l.effects.Zones.Insert(e.zone.Name)
}

// desiredSets returns the sets that we want at an entry, and the stored sets that are to
// be left alone.
func (l *Ledger) desiredSets(e *entry) (wanted, kept []record.Set) {
	z := e.zone
	switch {
	case !l.governs(e) || l.frozen.Has(e):
		return nil, e.observedParts
	case e.holder() == nil && z.UpsertOnly:
		// Should the policy change, that is what would delete these records.
		e.departure = unexplained
		return nil, e.observedParts
	case e.holder() == nil:
		// A previous owner's records are never swept.
		return nil, filter(e.observedParts, func(s record.Set) bool { return s.Owner.ID != z.OwnerID || !z.manages(s) })
	}

	wanted = e.pool()
	if z.UpsertOnly {
		// Only a set that a wanted one replaces may go.
		for _, s := range e.ours() {
			if s.Live() && !slices.ContainsFunc(wanted, func(w record.Set) bool { return replaces(w, s) }) {
				wanted = append(wanted, s)
			}
		}
	}
	for i := range wanted {
		wanted[i].Owner, wanted[i].Shares = record.Owner{ID: z.OwnerID, Holder: e.holder().by.Object}, nil
	}
	return record.Sort(wanted), filter(e.foreign(), record.Set.Live)
}

func replaces(wanted, stored record.Set) bool {
	// An alias stands for the addresses of both families.
	addresses := func(s record.Set) bool { return slot(s) == record.A || slot(s) == record.AAAA }
	return collides(wanted, stored) || collides(stored, wanted) ||
		(wanted.Alias || stored.Alias) && addresses(wanted) && addresses(stored) && !sideBySide(wanted, stored)
}

// pool merges the sets of all who are seated. The first to bring a set decides
// its TTL and settings.
func (e *entry) pool() []record.Set {
	var sets []record.Set
	for _, a := range e.holders {
		for _, s := range e.fitting(a.sets) {
			if i := slices.IndexFunc(sets, func(t record.Set) bool { return record.Compare(s, t) == 0 }); i >= 0 {
				sets[i].Targets = append(sets[i].Targets, s.Targets...)
				continue
			}
			s.TTL = cmp.Or(s.TTL, ptr.Deref(a.request.TTL, e.zone.DefaultTTL))
			// The claim's slice is shared: an append must copy it.
			s.Targets = slices.Clip(s.Targets)
			sets = append(sets, s)
		}
	}
	for i, s := range sets {
		if len(e.holders) > 1 {
			s.Targets = record.SortTargets(slices.Clone(s.Targets))
		}
		sets[i] = e.fit(s)
	}
	return sets
}

// fit returns a set as the entry can hold it: a CNAME is an alias at the apex and
// where the backend prefers one, and of too many targets the first in sort order stay.
func (e *entry) fit(s record.Set) record.Set {
	can := e.zone.abilities
	s.Alias = can.StoresAsAlias(s, e.parent == nil)
	allowed, _ := s.Settings.Get().Limit(can.Privileges)
	s.Settings = allowed.Ref()
	if can.MaxTargets > 0 && len(s.Targets) > can.MaxTargets {
		s.Targets = s.Targets[:can.MaxTargets]
	}
	return s.WithinMessage()
}
