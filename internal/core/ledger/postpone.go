package ledger

import (
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/claim"
)

// Every other tenant waits while a step runs, and a Service can bring tens of thousands of derived
// names at once. So one step makes only so many new bindings for it, and later steps make the rest.
// Only names of which the ledger knows nothing are postponed: no record can be taken for an orphan
// meanwhile, and no rival who waits already can get ahead. A change to the rules postpones nothing,
// since it lets all rivals in at once.

// postponement is a claimant with postponed names, and what has led to them.
type postponement struct {
	claimant *claimant
	trigger  claim.Trigger
}

// LimitNewNames has a claimant's further derived names postponed once it has this many new bindings in
// one step. The caller must then call BindPostponed for as long as Effects.Postponed says so.
func (l *Ledger) LimitNewNames(limit int) { l.newNameLimit = limit }

// BindPostponed goes on with one claimant. They take turns.
func (l *Ledger) BindPostponed() {
	if len(l.postponed) == 0 {
		return
	}
	next := l.postponed[0]
	l.postponed = slices.Delete(l.postponed, 0, 1)
	c := next.claimant
	if c.postponed = false; l.claimants[c.Object] == c {
		l.Because(next.trigger)
		l.bind(c, unexplained, new(c.Claim))
	}
}

// postpone reports whether a derived request is left for a later step.
func (p *binder) postpone(index int) bool {
	l, c, r := p.l, p.c, &p.c.Requests[index]
	if l.newNameLimit == 0 || p.added < l.newNameLimit || r.Name == "" || c.Paused {
		return false
	}
	for _, view := range p.views {
		if z := l.zoneFor(view, r.Name); z != nil && (!z.read || z.entries[r.Name] != nil) {
			return false
		}
	}
	if !p.postponed {
		// One verdict is enough to keep the object from being reported as ready.
		p.postponed = true
		c.unbound = append(c.unbound, unbound{index, waitsForBackend(r.Name)})
	}
	if !c.postponed {
		c.postponed, l.postponed = true, append(l.postponed, postponement{c, l.trigger})
	}
	return true
}
