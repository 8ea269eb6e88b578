package ledger

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// A claimant gets a further binding for the PTR record of each assigned address that one of its names
// leads to. That binding's parent is the forward name's. It has no verdict: what goes wrong with it
// is a warning, and nothing waits for it.

// derivedPTR is a PTR record that a claimant is to have a binding for.
type derivedPTR struct {
	zone    *zone
	name    record.Name
	forward *binding
	quota   policy.Quota
	// ready says that the backend has the forward record.
	ready bool
}

func (l *Ledger) hasReverseZones() bool { return len(l.zonesUnder["arpa"]) > 0 }

func (b *binding) isDerivedPTR() bool { return b.parent != nil && b.slot.group == group(record.PTR) }

// assignedTo returns the addresses in the status of a claimant's object, or of what its names follow.
func (l *Ledger) assignedTo(c *claimant) []string {
	addresses := append(l.addresses.of(c.Object), c.Followed...)
	slices.Sort(addresses)
	return slices.Compact(addresses)
}

func (l *Ledger) derivedPTRs(c *claimant) (derived []derivedPTR) {
	if !l.hasReverseZones() || c.PTR == claim.PTRUnwanted {
		return nil
	}
	for _, address := range l.assignedTo(c) {
		addr, err := netip.ParseAddr(address)
		if err != nil {
			continue // It is a balancer's host name.
		}
		for _, view := range slices.Sorted(maps.Keys(l.views)) {
			z, name := l.reverseZone(view, addr)
			if z == nil || !z.DerivePTR && c.PTR != claim.PTRWanted {
				continue
			}
			forward := c.forwardBinding(view, address)
			if forward == nil {
				continue
			}
			d := derivedPTR{zone: z, name: name, forward: forward}
			var denial *policy.Denial
			if d.quota, denial = z.Admit(c.ns.Namespace, name, d.sets()); denial == nil {
				d.ready = forward.holding && slices.ContainsFunc(forward.slot.ours(), func(set record.Set) bool { return set.Has(address) })
				derived = append(derived, d)
			}
		}
	}
	return derived
}

func (d derivedPTR) sets() []record.Set {
	return []record.Set{{Name: d.name, Type: record.PTR, Targets: []record.Target{record.HostTarget(d.forward.entry().name)}}}
}

// reverseZone returns the zone of a view that has an address's PTR record, or nil, and the record's name.
func (l *Ledger) reverseZone(view string, addr netip.Addr) (*zone, record.Name) {
	name := record.ReverseName(addr)
	for _, z := range l.zonesWithin(name.Parent()) {
		if classless, ok := record.ClasslessName(z.Domain, addr); ok && z.View == view {
			return z, classless
		}
	}
	return l.zoneFor(view, name), name
}

// forwardBinding returns the one whose name an address's PTR record gives: the first that leads to the
// address and is held, or may turn out to be. With no such one it returns the first that leads there, or nil.
func (c *claimant) forwardBinding(view, addr string) (first *binding) {
	for _, b := range c.bindings {
		if b.parent != nil || b.slot.group != address || b.zone().View != view || b.entry().name.IsWildcard() ||
			!slices.ContainsFunc(b.request.Sets, func(set record.Set) bool { return set.Has(addr) }) {
			continue
		}
		if b.holding || !b.zone().read || b.slot.search == searchWaiting {
			return b
		}
		first = cmp.Or(first, b)
	}
	return first
}

// bindPTRs follows the bindings of the claimant's own requests.
func (p *binder) bindPTRs() {
	for _, d := range p.l.derivedPTRs(p.c) {
		r := &claim.Request{Name: d.name, Origin: claim.Derived, Parent: d.forward.entry().name, TTL: d.forward.request.TTL}
		if d.ready {
			r.Sets = d.sets()
		} else {
			// A refused request takes no slot, and keeps the record that it has.
			r.Refusal = claim.Problem{Cause: v1alpha1.CauseWriting}
		}
		s := d.zone.entry(d.name).slot(group(record.PTR))
		cameFirst := p.old[s] != nil && p.old[s].hasAddressItself() && p.old[s].faultless() && !p.l.paused.Has(p.c)
		p.bindSlot(s, d.forward.index, r, d.forward, d.quota)
		if b := p.made[slotKey{d.zone.View, d.name, s.group}]; b.hasAddressItself() {
			// These come first in the slot, so that onePTR need not read a thousand Ingresses' bindings.
			i := slices.Index(s.bindings, b)
			copy(s.bindings[1:], s.bindings[:i])
			s.bindings[0] = b
			// While it alone has the name, the others are refused whether or not it comes first.
			alone := b.holding && len(s.holders) == 1 && len(s.entry.slots) == 1
			if comesFirst := d.ready && !p.c.Paused; comesFirst != cameFirst && !alone {
				p.l.markAllButBystandersDirty(s.entry)
			}
		}
		if holder := s.holder(); holder != nil && holder.keepsPTR() {
			p.l.markBindingDirty(holder)
		}
	}
}

// hasAddressItself reports whether the binding is for the PTR record of a Service's or a Node's address.
// Other kinds may have only a proxy's address, which many share.
func (b *binding) hasAddressItself() bool {
	return b.isDerivedPTR() && (b.object().Kind == kindService || b.object().Kind == kindNode)
}

// followForwardNames binds again the claimants whose PTR records are to change, because a forward
// name was written or lost, or an address was assigned.
func (l *Ledger) followForwardNames() {
	objects := l.toDerive
	if l.toDerive = nil; !l.hasReverseZones() {
		return
	}
	outdated := sets.New[*claimant]()
	for _, object := range slices.AppendSeq(objects, maps.Keys(l.effects.Objects)) {
		c := l.claimants[object]
		if c == nil {
			continue
		}
		bound := slices.DeleteFunc(slices.Clone(c.bindings), func(b *binding) bool { return !b.isDerivedPTR() })
		if !slices.EqualFunc(bound, l.derivedPTRs(c), func(b *binding, d derivedPTR) bool {
			return b.zone() == d.zone && b.entry().name == d.name && b.parent == d.forward && b.faultless() == d.ready
		}) {
			outdated.Insert(c)
		}
	}
	l.rebind(outdated)
}

// reverseZoneChanged has every claimant's PTR records worked out again.
func (l *Ledger) reverseZoneChanged(z *zone) {
	if z.Domain.IsReverse() && len(l.addresses.scopes) > 0 {
		l.toDerive = slices.AppendSeq(l.toDerive, maps.Keys(l.claimants))
	}
}

// onePTR gives an address one PTR record. The Service or Node that has the address comes before any
// object that borrows it, and before what another namespace has written by hand.
func onePTR(l *Ledger, b *binding) claim.Problem {
	s := b.entry().findSlot(group(record.PTR))
	if s == nil {
		return claim.Problem{}
	}
	for _, first := range s.bindings {
		if !first.hasAddressItself() || b.hasAddressItself() {
			break
		}
		if first.faultless() && !first.claimant.Paused && (b.isDerivedPTR() || b.namespace() != first.namespace()) {
			return taken(b, "it is the reverse name of an address that belongs to %s; ask for the PTR record from that object", describe(first.object(), b))
		}
	}
	if b.keepsPTR() && !l.hasAddressOf(b) && slices.ContainsFunc(s.bindings, func(next *binding) bool {
		return next.isDerivedPTR() && next.faultless() && !next.claimant.Paused && !next.claimant.KeepsRecords && next.namespace() != b.namespace()
	}) {
		return taken(b, "it is the reverse name of an address that has passed to another namespace")
	}
	if holder := s.holder(); b.isDerivedPTR() && holder != nil && holder != b {
		return taken(b, "the address has a PTR record from %s, and can have only one; remove that one to use this one", describe(holder.object(), b))
	}
	return claim.Problem{}
}

// keepsPTR reports whether the binding has a PTR record only because its object's records stay as they are.
// That must not keep the record from whoever gets the address next.
func (b *binding) keepsPTR() bool {
	c := b.claimant
	return b.slot.group == group(record.PTR) && (c.Paused && b.addressless() || c.KeepsRecords && b.isDerivedPTR())
}

// hasAddressOf reports whether the binding's object is known to have the address whose reverse name it is for.
func (l *Ledger) hasAddressOf(b *binding) bool {
	addresses := l.assignedTo(b.claimant)
	if b.claimant.KeepsRecords {
		addresses = l.addresses.of(b.object()) // What it follows is as of its last good claim.
	}
	return slices.ContainsFunc(addresses, func(address string) bool {
		addr, err := netip.ParseAddr(address)
		if err != nil {
			return false
		}
		_, name := l.reverseZone(b.zone().View, addr)
		return name == b.entry().name
	})
}

// reviewKeptPTRs follows a change to the addresses of a claimant, which may be nil.
func (l *Ledger) reviewKeptPTRs(c *claimant) {
	if c == nil {
		return
	}
	for _, b := range c.kept {
		if b.keepsPTR() {
			l.markBindingDirty(b)
		}
	}
}

// ptrWarning says why the binding's PTR record is not published. It is none while work is under way,
// and if the address has a PTR record from another object that it was assigned to.
func (b *binding) ptrWarning() claim.Problem {
	if !b.isDerivedPTR() || !b.faultless() || !b.holding && b.slot.holder() != nil && b.slot.holder().isDerivedPTR() {
		return claim.Problem{}
	}
	problem := b.verdict()
	if problem.None() || problem.InProgress() || problem.Cause == v1alpha1.CausePaused {
		return claim.Problem{}
	}
	return claim.Problemf(v1alpha1.CausePTRNotPublished, "the PTR record for %q is not published: %s", b.parent.entry().name, problem.Message)
}

// missingPTRWarning is for an object that asks for a PTR record, has a published name, and can have none.
func (c *claimant) missingPTRWarning() claim.Problem {
	if c.PTR != claim.PTRWanted || slices.ContainsFunc(c.bindings, (*binding).isDerivedPTR) ||
		!slices.ContainsFunc(c.bindings, func(b *binding) bool { return b.holding && len(b.request.Sets) > 0 }) {
		return claim.Problem{}
	}
	return claim.Problemf(v1alpha1.CausePTRNotPublished,
		"%s gives no PTR record; that takes a name for an IP address in the object's status, and a reverse DNSZone of the same view that allows the namespace PTR records",
		v1alpha1.AnnotationRecordType)
}
