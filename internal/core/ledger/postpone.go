package ledger

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/roundrobin"
)

// Every other tenant waits while a step runs, and a Service can bring tens of thousands of derived
// names at once. So one step makes only so many new bindings for it, and later steps make the rest.
//
// A name is postponed only if its zone has been read and has no entry for it, so no record is taken
// for an orphan. It is bound as soon as a rival asks for it, and the two are then judged as if they had
// asked together. A change to the rules postpones nothing.

// postponements are the claimants with derived names that are not bound yet.
type postponements struct {
	// limit is 0 if nothing is postponed.
	limit int
	// waiting has the claimants by namespace, and triggers the edits that have led to their names.
	waiting  roundrobin.Queue[*claimant]
	triggers map[*claimant]claim.Trigger
	// byParent finds the claimants by the parents of their postponed names. It may still list one that has none left.
	byParent map[record.Name][]*claimant
	// contested are those that may have postponed a name for which a rival has asked in this step.
	contested sets.Set[*claimant]
}

// LimitNewBindings has a claimant's further derived names postponed once it has this many new bindings in
// one step. The caller must then call BindPostponed for as long as Effects.Postponed says so.
func (l *Ledger) LimitNewBindings(limit int) {
	l.postponed = postponements{
		limit: limit, triggers: map[*claimant]claim.Trigger{}, byParent: map[record.Name][]*claimant{}, contested: sets.New[*claimant](),
	}
}

// BindPostponed binds the next names of one claimant. Namespaces take turns.
func (l *Ledger) BindPostponed() {
	if l.postponed.waiting.Len() > 0 {
		c := l.postponed.waiting.Pop()
		l.Because(l.postponed.triggers[c])
		l.bind(c, unexplained, new(c.Claim))
	}
}

// postpone reports whether a derived request is left for a later step.
func (p *binder) postpone(index int) bool {
	l, c, r, all := p.l, p.c, &p.c.Requests[index], &p.l.postponed
	if all.limit == 0 || p.added < all.limit && !all.contested.Has(c) || r.Name == "" || c.Paused {
		return false
	}
	for _, view := range p.views {
		if z := l.zoneFor(view, r.Name); z != nil && (!z.read || z.entries[r.Name] != nil) {
			return false
		}
	}
	if p.postponedBelow == "" {
		// One verdict is enough to keep the object from being reported as ready.
		c.unbound = append(c.unbound, unbound{index, waitsForBackend(r.Name)})
	}
	if p.postponedBelow != r.Parent && !slices.Contains(all.byParent[r.Parent], c) {
		all.byParent[r.Parent] = append(all.byParent[r.Parent], c)
	}
	p.postponedBelow = r.Parent
	return true
}

// notePostponed keeps the claimant in the queue for as long as it has postponed names.
func (p *binder) notePostponed() {
	c, all := p.c, &p.l.postponed
	if p.postponedBelow == "" {
		all.waiting.Remove(c)
		if delete(all.triggers, c); len(all.triggers) == 0 {
			clear(all.byParent)
		}
		return
	}
	if !all.waiting.Has(c) {
		all.waiting.Push(c.Object.Namespace, c)
	}
	if !all.contested.Has(c) {
		all.triggers[c] = p.l.trigger
	}
}

// noteRival marks as contested the other claimants that may have postponed a name which this one asks for.
func (p *binder) noteRival(name record.Name) {
	all := &p.l.postponed
	for _, c := range all.byParent[name.Parent()] {
		if c != p.c && all.waiting.Has(c) {
			all.contested.Insert(c)
		}
	}
}

// bindContested binds those of the postponed names that have come to have an entry, and no others.
func (l *Ledger) bindContested() {
	for _, c := range slices.SortedFunc(maps.Keys(l.postponed.contested), byAge) {
		if l.postponed.waiting.Has(c) {
			l.bind(c, unexplained, new(c.Claim))
		}
		l.postponed.contested.Delete(c)
	}
}
