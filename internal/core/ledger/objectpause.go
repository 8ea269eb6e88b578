package ledger

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// A paused claimant goes on holding what it has, with the sets that it has, and gets nothing new.
// For a slot that it no longer asks for it has a kept binding, whose request is empty. A pause stops
// only the claimant's own edits: the zone's rules and the keepRules judge its sets as any others.

// PausedObjects counts the claimants that are paused.
func (l *Ledger) PausedObjects() int { return len(l.paused) }

// keepHeld gives a paused claimant a kept binding for each slot that it held and has not asked for again.
func (p *binder) keepHeld(before []*binding) {
	for _, b := range before {
		e := b.entry()
		switch z := p.l.zoneFor(e.zone.View, e.name); {
		case z == nil || !p.c.ns.known || p.old[b.slot] != b:
		case b.holding:
			p.keep(z, e.name, b.slot.group, b.sets)
		case b.moved != nil:
			p.keep(z, e.name, b.slot.group, b.moved.sets)
		}
	}
}

// keep makes a kept binding, if the zone's rules admit any of the sets that it is to keep.
func (p *binder) keep(z *zone, name record.Name, g group, held []record.Set) {
	c := p.c
	grant := p.grant(z, &claim.Request{Name: name, Sets: held})
	if grant.denial != nil {
		return
	}
	asked := len(c.bindings)
	p.bindSlot(z.entry(name).slot(g), 0, &claim.Request{Name: name, Origin: claim.Implied}, nil, grant.quotaOf(g))
	c.bindings, c.kept = c.bindings[:asked], append(c.kept, c.bindings[asked:]...)
}

// keepForPaused makes the kept bindings that only the markers can tell of, as after a restart.
func (l *Ledger) keepForPaused(e *entry) {
	if len(l.paused) == 0 {
		return
	}
	for _, s := range e.slots {
		if !s.live() || s.givenUp() || s.holder() != nil && !s.searching() {
			continue
		}
		c := l.claimants[s.storedOwner().Holder]
		if c != nil && c.Paused && c.ns.known && !slices.ContainsFunc(s.bindings, func(b *binding) bool { return b.claimant == c }) {
			p := binder{l: l, c: c, made: map[slotKey]*binding{}}
			p.keep(e.zone, e.name, s.group, (&binding{request: &claim.Request{}}).asRequested(s.ours()))
		}
	}
}

// pausedSets returns what a paused holder goes on publishing, given what it could publish of its
// request, and its problem. Sets that may not stay give way to the request, as without a pause.
func (l *Ledger) pausedSets(b *binding, usable []record.Set, problem claim.Problem) ([]record.Set, claim.Problem) {
	s := b.slot
	last := l.lastGoodSets(b, nil)
	if mayNotStay := len(last) < len(b.sets) || len(b.sets) == 0 && b.moved != nil; mayNotStay && len(usable) > 0 {
		last = usable
	}
	if b.stored() && sameValues(last, s.ours()) {
		last = b.asRequested(s.ours())
	}

	// A set with no TTL would follow the request's.
	last = slices.Clone(last)
	for i, set := range last {
		for _, published := range slices.Concat(s.entry.desired, s.ours()) {
			if requestedKey(published) == requestedKey(set) {
				last[i].TTL = cmp.Or(last[i].TTL, published.TTL)
			}
		}
	}
	if b.differs(usable, last) {
		problem = cmp.Or(problem, objectPaused(s.entry))
	}
	return last, problem
}

func sameValues(a, b []record.Set) bool { return covers(a, b) && covers(b, a) }

// differs reports whether a holder asks for other records than those that it has. Of the providers'
// settings it compares those that steer traffic, since a backend drops or fills in the rest.
func (b *binding) differs(asked, held []record.Set) bool {
	e := b.entry()
	fit := func(all []record.Set) (fitted []record.Set) {
		for _, set := range all {
			fitted = append(fitted, e.fit(set))
		}
		return fitted
	}
	asked, held = fit(asked), fit(held)
	return !sameValues(asked, held) || slices.ContainsFunc(asked, func(set record.Set) bool {
		i := slices.IndexFunc(held, func(other record.Set) bool { return requestedKey(other) == requestedKey(set) })
		if i < 0 {
			return true
		}
		want, have := set.Settings.Get(), held[i].Settings.Get()
		decidesTTL := b.slot.holder() == b && !held[i].Alias && have.Proxied != record.On && held[i].TTL != 0
		return decidesTTL && held[i].TTL != cmp.Or(set.TTL, b.ttl()) ||
			set.ID != "" && want.Routing != have.Routing ||
			want.Proxied != record.Unset && have.Proxied != record.Unset && want.Proxied != have.Proxied
	})
}

// frozen reports whether the slot's stored sets are just those of a paused holder. No write touches them.
func (s *slot) frozen() bool {
	holder := s.holder()
	if holder == nil || !holder.claimant.Paused || !holder.stored() {
		return false
	}
	stored := s.ours()
	// A share lists targets that someone may have removed from the records, and that only a write brings back.
	return sameValues(holder.sets, stored) && !slices.ContainsFunc(stored, record.Set.Shared) &&
		!slices.ContainsFunc(s.holders, func(b *binding) bool { return !covers(stored, b.sets) })
}

// frozenAlone returns the paused holders that have a frozen slot to themselves. When someone edits
// those records by hand, the edit stands.
func (e *entry) frozenAlone() (holders []*binding) {
	for _, s := range e.slots {
		if len(s.holders) == 1 && s.frozen() {
			holders = append(holders, s.holder())
		}
	}
	return holders
}

// ownStoredSets returns the records of a paused binding that it has lost its hold on, but that are
// still there and may stay.
func (l *Ledger) ownStoredSets(b *binding) []record.Set {
	if s := b.slot; !b.claimant.Paused || s.holder() != nil || s.givenUp() || !b.stored() {
		return nil
	}
	unheld := *b
	unheld.sets = nil
	return l.lastGoodSets(&unheld, nil)
}

// notPaused gives a paused claimant a slot only if that changes no record: its own are there, or
// the holder has just its targets.
func notPaused(l *Ledger, b *binding) claim.Problem {
	holder := b.slot.holder()
	if !b.claimant.Paused || len(l.ownStoredSets(b)) > 0 || holder != nil && !b.succeeds() && sameTargets(holder.sets, b.sets) {
		return claim.Problem{}
	}
	return objectPaused(b.entry())
}

func objectPaused(e *entry) claim.Problem {
	return claim.Problemf(v1alpha1.CausePaused, "hostname %q has a change that waits while the object is paused; remove %s to resume",
		e.name, v1alpha1.AnnotationPaused)
}

// keptEntries returns, sorted, the names at which a resume would delete records of the claimant.
func (c *claimant) keptEntries() []*entry {
	if len(c.kept) == 0 {
		return nil
	}
	var entries sets.Set[*entry]
	for _, b := range c.kept {
		if b.holding {
			insert(&entries, b.entry())
		}
	}
	return slices.SortedFunc(maps.Keys(entries), func(a, b *entry) int {
		return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.zone.Name, b.zone.Name))
	})
}

// withKept adds the verdicts on the claimant's kept names to those on its requests.
func (c *claimant) withKept(verdicts []claim.Verdict) []claim.Verdict {
	if len(c.kept) == 0 {
		return verdicts
	}
	places := map[record.Name]int{}
	for i, v := range verdicts {
		places[v.Name] = i
	}
	for _, e := range c.keptEntries() {
		if i, asked := places[e.name]; !asked {
			places[e.name], verdicts = len(verdicts), append(verdicts, claim.Verdict{Name: e.name, Problem: objectPaused(e)})
		} else if verdicts[i].None() {
			verdicts[i].Problem = objectPaused(e)
		}
	}
	return verdicts
}
