package ledger

import (
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/claim"
)

// bindDerived binds the names that are made from the claimant's others. A Service can have thousands, of
// which an edit changes one or two, so the zones are asked only about those. Previous is nil unless an
// edit of the claim is the cause.
func (p *binder) bindDerived(previous *claim.Claim) {
	c := p.c
	mayReuse := p.sameTerms && previous.Refusal.None() && c.Refusal.None() && slices.Equal(previous.Views, c.Views) && p.sameParents()
	for i := range c.Requests {
		switch {
		case c.Requests[i].Origin != claim.Derived:
		case mayReuse && p.reuseDerived(i):
		case previous != nil && p.postpone(i):
		default:
			p.bindRequest(i)
		}
	}
}

// sameParents reports whether the names that are not derived, which have been bound, have the bindings that they had.
func (p *binder) sameParents() bool {
	firstDerived := slices.IndexFunc(p.former, func(b *binding) bool { return b.parent != nil })
	return firstDerived >= 0 && slices.Equal(p.former[:firstDerived], p.c.bindings)
}

// reuseDerived gives a request the next of the former bindings, if they are those of an equal request.
func (p *binder) reuseDerived(index int) bool {
	rest, r := p.former[min(p.next, len(p.former)):], &p.c.Requests[index]
	if len(rest) == 0 || rest[0].isDerivedPTR() {
		return false
	}
	formerIndex := rest[0].index
	if end := slices.IndexFunc(rest, func(b *binding) bool { return b.index != formerIndex || b.isDerivedPTR() }); end >= 0 {
		rest = rest[:end]
	}
	// A binding that got only a part of its request, or a zone's own version, points at a copy.
	differs := func(b *binding) bool { return p.old[b.slot] != b || b.request != &p.previous[formerIndex] }
	if slices.ContainsFunc(rest, differs) || !p.previous[formerIndex].Equal(r) {
		return false
	}
	for _, b := range rest {
		delete(p.old, b.slot)
		b.request, b.index, b.position = r, index, len(p.c.bindings)
		p.c.bindings = append(p.c.bindings, b)
	}
	p.next += len(rest)
	return true
}
