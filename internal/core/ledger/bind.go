package ledger

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// binder is the scratch space of one call to bind.
type binder struct {
	l     *Ledger
	c     *claimant
	why   reason
	views []string
	// previous are the requests that an edit has replaced, and sameTerms says that the rest of
	// the claim is as it was.
	previous  []claim.Request
	sameTerms bool
	// keepingChanged says that the edit has set or cleared the claim's KeepsRecords.
	keepingChanged bool
	// rules remembers the verdicts on targets, which an object's names mostly have in common.
	rules policy.Judge
	// former are the claimant's bindings until now, and next is the position after the last that was made again.
	former []*binding
	next   int
	// old are the former bindings that have not been made again. made lacks those that reuseDerived has reused.
	old  map[*slot]*binding
	made map[slotKey]*binding
	// holdings are those of old. The map is made on first use.
	holdings map[slotKey]*formerHolding
	// passedOver says that a request got neither a binding nor a verdict.
	passedOver bool
	// added counts the new bindings. postponedBelow is the parent of the last name that was postponed, if any.
	added          int
	postponedBelow record.Name
}

// slotKey identifies a slot in whichever zone of a view has its name.
type slotKey struct {
	view  string
	name  record.Name
	group group
}

// bind links a claimant to the slots that it asks for and is allowed, and unlinks it from
// all others.
func (l *Ledger) bind(c *claimant, why reason, previous *claim.Claim) {
	l.steps++
	p := binder{l: l, c: c, why: why, former: c.bindings, old: make(map[*slot]*binding, len(c.bindings)), made: map[slotKey]*binding{}}
	if previous != nil {
		p.previous, p.keepingChanged = previous.Requests, previous.KeepsRecords != c.KeepsRecords
		p.sameTerms = previous.Shared == c.Shared && slices.Equal(previous.SharedWith, c.SharedWith) && previous.Created.Equal(c.Created) &&
			previous.AllOrNothing == c.AllOrNothing && previous.OwnAddresses == c.OwnAddresses && previous.TransferTo == c.TransferTo &&
			ptr.Equal(previous.Steering, c.Steering) && previous.LiteralTargets == c.LiteralTargets && !previous.Paused && !c.Paused
	}
	before := append(slices.Clip(c.bindings), c.kept...)
	for _, b := range before {
		p.old[b.slot] = b
	}
	c.bindings, c.kept, c.unbound = make([]*binding, 0, len(c.bindings)), nil, nil

	if c.ns.known {
		p.views = slices.Sorted(maps.Keys(l.views))
		for i := range c.Requests {
			if c.Requests[i].Origin != claim.Derived {
				p.bindRequest(i)
			}
		}
		p.bindDerived(previous)
		p.bindPTRs()
	}
	if l.paused.Delete(c); c.Paused {
		l.paused.Insert(c)
		p.keepHeld(before)
	}
	for _, b := range before {
		if p.old[b.slot] == b {
			l.unbind(b, why)
		}
	}

	p.notePostponed()
	l.partlyBound.Delete(c)
	if len(c.unbound) > 0 || p.passedOver {
		l.partlyBound.Insert(c)
	}
	l.queueClaimant(c)
	l.touch(c)
}

// bindRequest binds one name in each view, and gives a verdict to what no view admits.
func (p *binder) bindRequest(index int) {
	c, asked := p.c, &p.c.Requests[index]
	refuse := func(problem claim.Problem) { c.unbound = append(c.unbound, unbound{index, problem}) }
	if asked.Name == "" {
		refuse(asked.Refusal)
		return
	}

	var inZone, unselected, admitted bool
	var denial, elsewhere *policy.Denial
	var unroutable claim.Problem
	// denied are the sets that no view has admitted so far.
	var denied []deniedSet
	for _, view := range p.views {
		z := p.l.zoneFor(view, asked.Name)
		if z == nil {
			continue
		}
		r := asked.In(z.Name)
		if r == nil {
			unselected = true
			continue
		}
		parent := p.made[slotKey{view, r.Parent, address}]
		if r.Origin == claim.Derived && parent == nil || len(r.Views) > 0 && !slices.Contains(r.Views, view) {
			continue
		}
		inZone = true
		if r.Unroutable.Outcome() == v1alpha1.Skipped {
			unroutable = cmp.Or(unroutable, r.Unroutable)
			continue
		}
		if len(c.Views) > 0 && !slices.Contains(c.Views, view) {
			continue
		}
		if r.HostedZoneID != "" && z.HostedZoneID != "" && r.HostedZoneID != z.HostedZoneID {
			elsewhere = &policy.Denial{Detail: fmt.Sprintf("it lies in no hosted zone %q; correct aws-hosted-zone-id", r.HostedZoneID)}
			continue
		}
		grant := p.grant(z, r)
		if grant.denial != nil {
			if denial == nil || denial.Detail == "" {
				denial = grant.denial
			}
			continue
		}
		if !r.Unroutable.None() {
			unroutable = r.Unroutable
			continue
		}
		if !admitted {
			denied = slices.Clone(grant.denied)
		}
		denied = slices.DeleteFunc(denied, func(d deniedSet) bool { return !grant.denies(d.key) })
		admitted = p.bindSlots(z, index, r, parent, grant) || admitted
	}

	switch {
	case !admitted && !unroutable.None() && (denial == nil || unroutable.Outcome() != v1alpha1.Skipped):
		refuse(unroutable)
	case !c.Refusal.None():
		p.passedOver = true
	case admitted:
		for _, d := range denied {
			refuse(p.notAllowed(asked.Name, d.denial, inZone))
		}
		for _, m := range asked.Malformed {
			if m.Type == "" {
				refuse(m.Problem)
			}
		}
	case !inZone && (unselected || asked.Origin != claim.Asked):
		p.passedOver = true
	case !inZone && !c.AllOrNothing:
		refuse(claim.Problemf(v1alpha1.CauseNoZone, "hostname %q was skipped: it lies in no DNS zone; check the spelling, or ask an admin for a zone", asked.Name))
	default:
		refuse(p.notAllowed(asked.Name, cmp.Or(denial, elsewhere), inZone))
	}
}

// bindSlots gives each group of a request's admitted sets a binding. It reports false if a
// claim that is refused as a whole holds none of them.
func (p *binder) bindSlots(z *zone, index int, r *claim.Request, parent *binding, grant grant) (admitted bool) {
	malformed := p.malformedTypes(z, r)
	groups := make([]group, 0, 2)
	for _, set := range grant.sets {
		groups = append(groups, groupOf(set.Type))
	}
	for _, m := range malformed {
		groups = append(groups, groupOf(m.Type))
	}
	if len(r.Sets)+len(r.Malformed) == 0 {
		groups = append(groups, address)
	}
	slices.SortFunc(groups, compareGroups)
	groups = slices.Compact(groups)

	admitted = p.c.Refusal.None()
	for _, g := range groups {
		if !p.c.Refusal.None() && !p.mayHold(z, r.Name, g) {
			continue
		}
		part := r
		if len(groups) > 1 || len(grant.denied)+len(r.Malformed) > 0 {
			part = new(*r)
			part.Sets = filter(grant.sets, g.contains)
			part.Malformed = slices.DeleteFunc(slices.Clone(malformed), func(m claim.MalformedSet) bool { return groupOf(m.Type) != g })
		}
		admitted = true
		p.bindSlot(z.entry(r.Name).slot(g), index, part, parent, grant.quotaOf(g))
	}
	return admitted
}

// malformedTypes returns the request's malformed sets, each with a type. A set of an unknown
// type may be any that the claimant has, mistyped. So it stands for each of those that the
// request lacks, unless the previous version of the request had that type beside it.
func (p *binder) malformedTypes(z *zone, r *claim.Request) []claim.MalformedSet {
	unknown := slices.IndexFunc(r.Malformed, claim.MalformedSet.UnknownType)
	if unknown < 0 {
		return r.Malformed
	}
	malformed := slices.DeleteFunc(slices.Clone(r.Malformed), claim.MalformedSet.UnknownType)
	notMistyped := r.Sets
	if i := slices.IndexFunc(p.previous, func(old claim.Request) bool { return old.Name == r.Name }); i >= 0 && !addsUnknownType(p.previous[i], *r) {
		notMistyped = slices.Concat(r.Sets, p.previous[i].Sets)
	}
	for _, set := range slices.Concat(p.heldSets(z.entries[r.Name]), p.mayHavePooled(z.entries[r.Name])) {
		t := requestedKey(set).Type
		if !slices.ContainsFunc(notMistyped, func(other record.Set) bool { return other.Type == t }) {
			malformed = append(malformed, claim.MalformedSet{Type: t, ID: set.ID, Problem: r.Malformed[unknown].Problem})
		}
	}
	return malformed
}

// addsUnknownType reports whether a request has a set of an unknown type that its previous version lacked.
func addsUnknownType(previous, next claim.Request) bool {
	return slices.ContainsFunc(next.Malformed, func(m claim.MalformedSet) bool { return m.UnknownType() && !slices.Contains(previous.Malformed, m) })
}

// heldSets returns what the claimant has at an entry, which may be nil: in memory, or else
// in the backend.
func (p *binder) heldSets(e *entry) (held []record.Set) {
	if e == nil {
		return nil
	}
	for _, s := range e.slots {
		if b := p.old[s]; b != nil && b.holding {
			held = append(held, b.sets...)
			continue
		}
		held = append(held, filter(e.observedParts, func(set record.Set) bool {
			return s.group.contains(set) && e.zone.Owns(set) && set.Owner.Holder == p.c.Object
		})...)
	}
	return held
}

// mayHavePooled returns the stored sets at an entry, which may be nil, to which the claimant may
// have brought targets before this ledger was made. The markers name only the holder of a pool.
func (p *binder) mayHavePooled(e *entry) []record.Set {
	if e == nil || !p.c.Shared && !e.zone.MergeAlways {
		return nil
	}
	return filter(e.ours(), func(set record.Set) bool {
		holder := set.Owner.Holder
		return holder != p.c.Object && (holder.Namespace == p.c.Object.Namespace || e.zone.MergeAlways)
	})
}

// mayHold reports whether a claim that is refused as a whole has a slot, here or in the zone that the name has
// come from. One that keeps its records may also turn out to share a pool whose members are not known yet.
func (p *binder) mayHold(z *zone, name record.Name, g group) bool {
	e := z.entries[name]
	if slices.ContainsFunc(p.heldSets(e), g.contains) || p.formerHolding(slotKey{z.View, name, g}) != nil {
		return true
	}
	if e == nil || !p.c.KeepsRecords {
		return false
	}
	s := e.findSlot(g)
	return p.old[s] != nil && (!z.read || s.searching() && s.live())
}

func (p *binder) bindSlot(s *slot, index int, r *claim.Request, parent *binding, quota policy.Quota) {
	key := slotKey{s.entry.zone.View, r.Name, s.group}
	if p.made[key] != nil {
		return
	}
	p.l.steps++
	b := p.old[s]
	if delete(p.old, s); b != nil {
		p.next = b.position + 1
	}
	unchanged := b != nil && p.sameTerms && b.parent == parent && b.quota == quota &&
		p.previous[b.index].Equal(&p.c.Requests[index]) && (r == &p.c.Requests[index] || b.request.Equal(r))
	switch {
	case b == nil:
		b = &binding{claimant: p.c, slot: s, moved: p.formerHolding(key)}
		s.bindings = append(s.bindings, b)
		p.added++
		if len(s.bindings) == 1 {
			p.noteRival(r.Name)
		}
	case !b.holding || unchanged:
	case len(r.Sets) > 0 && p.why == explained:
		// Those that the binding goes on publishing are taken off the list again.
		s.allowDeletion(b.sets)
	case len(r.Sets) == 0 && len(b.request.Sets) > 0:
		b.addressLoss = p.why
	}
	if b.quota != quota {
		p.l.retrySuccessors(s.entry)
	}
	b.request, b.index, b.position, b.parent, b.quota = r, index, len(p.c.bindings), parent, quota
	p.c.bindings = append(p.c.bindings, b)
	p.made[key] = b
	if parent != nil {
		parent.isParent = true
	}
	if base := s.entry.base; base != nil && !p.sameTerms && len(p.c.SharedWith) > 0 && base.reservation != nil {
		p.l.markDirty(base) // The consent may be what a claimant of the base name waits for.
	}
	if !unchanged {
		p.l.retrySearch(b)
		p.l.markBindingDirty(b)
	} else if p.keepingChanged && s.entry.zone.Dangling != "" {
		p.l.queueReview(s.entry) // The records have stopped following their targets, or follow them again.
	}
}

func (l *Ledger) unbind(b *binding, why reason) {
	l.release(b, why)
	l.retrySuccessors(b.entry())
	b.slot.bindings = slices.DeleteFunc(b.slot.bindings, func(other *binding) bool { return other == b })
	b.unbound = true
	b.stopWaiting()
	b.stopContending()
	l.queueReview(b.entry())
}
