package ledger

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// An NS record below the apex hands its name, and all below it, to other servers. A DNAME
// does the same for the names below it. Both are delegations here.

func (g group) delegates() bool { return g == group(record.NS) || g == group(record.DNAME) }

// markDelegationsDirty marks the delegations that are asked for at an entry. For an apex it also
// marks those above it in the parent zones, which would hide its whole zone.
func (l *Ledger) markDelegationsDirty(e *entry) {
	asksToDelegate := func(s *slot) bool { return s.group.delegates() && len(s.bindings) > 0 }
	for above := e; above != nil; above = l.entryAbove(above) {
		if slices.ContainsFunc(above.slots, asksToDelegate) {
			l.markDirty(above)
		}
		if !e.isApex() {
			return
		}
	}
}

// markGlueDirty marks the names below a delegation that these NS sets have as servers.
func (l *Ledger) markGlueDirty(cut *entry, servers []record.Set) {
	for _, set := range servers {
		for _, target := range set.Targets {
			if e := cut.zone.entries[record.StoredName(target.Value)]; e != nil && e.name.Within(cut.name) {
				l.markDirty(e)
			}
		}
	}
}

// entryAbove returns the nearest entry above e. Above an apex that is one of the parent zone.
func (l *Ledger) entryAbove(e *entry) *entry {
	if !e.isApex() {
		return e.parent
	}
	parent := l.parentZone(e.zone)
	if parent == nil {
		return nil
	}
	above, _ := record.Longest(parent.entries, e.name.Parent())
	return above
}

// hasType reports whether the name has records of a type, or a holder who is about to write them.
func (e *entry) hasType(t record.Type) bool {
	s := e.findSlot(groupOf(t))
	return has(e.observedParts, t) || s != nil && s.holder() != nil
}

// nameServers returns the NS sets of our own delegation at the entry, if that is to stay.
func (e *entry) nameServers() (sets []record.Set) {
	s := e.findSlot(group(record.NS))
	if s == nil || e.isApex() {
		return nil
	}
	if s.holder() == nil {
		return filter(s.ours(), func(set record.Set) bool { return set.Live() && !s.mayDelete(set) })
	}
	for _, b := range s.holders {
		sets = append(sets, b.sets...)
	}
	return sets
}

func (e *entry) hasOurDelegation() bool { return len(e.nameServers()) > 0 }

// standsAtCut reports whether a set may have the very name of a delegation: its DS records,
// or the address of a server that has this name.
func standsAtCut(set, delegation record.Set) bool {
	return set.Type == record.DS || isPlainAddress(set.Type) && !set.Alias && delegation.Has(set.Name.FQDN())
}

// notDelegated keeps a binding out of a name that other servers answer for, unless it is glue.
func notDelegated(_ *Ledger, b *binding) claim.Problem {
	e := b.entry()
	if !e.isApex() && slices.ContainsFunc(e.foreign(), func(set record.Set) bool { return set.Type == record.NS && set.Live() && !b.passesWith(set) }) {
		if b.slot.group == group(record.NS) {
			return taken(b, "it is delegated to other name servers; ask an admin to give that delegation to this object with `zonesmith adopt`")
		}
		return taken(b, "it is delegated to other name servers; publish it on those servers, or choose another name")
	}
	for cut := e.parent; cut != nil; cut = cut.parent {
		switch {
		case !cut.shown.delegates:
		case !cut.hasType(record.NS) && !cut.hasType(record.DNAME):
			// The delegation has just gone, and its entry has yet to be reviewed.
		case cut.shown.redirects:
			return taken(b, "it lies under %s, which a DNAME record redirects with all the names below it; ask for the name under the DNAME's target, or choose another name", cut.name)
		case b.slot.group != address:
			return taken(b, "it lies under %s, which is delegated to other name servers; remove its %s records", cut.name, b.slot.group)
		case !b.isGlueFor(cut):
			return taken(b, "it lies under %s, which is delegated to other name servers; publish it on those servers, or choose another name", cut.name)
		}
	}
	return claim.Problem{}
}

// isGlueFor reports whether the binding is for the address of one of a delegation's own
// servers. Glue decides who answers for all the delegated names, so only the namespace that
// has the delegation may give it.
func (b *binding) isGlueFor(cut *entry) bool {
	s := cut.findSlot(group(record.NS))
	if s == nil {
		return false
	}
	servers := cut.nameServers()
	if s.holder() == nil {
		// The address outlives a delegation that is on its way out.
		servers = filter(s.ours(), record.Set.Live)
	}
	if b.slot.group != address || !hasTarget(servers, "", record.HostTarget(b.entry().name)) {
		return false
	}
	if holder := s.holder(); holder != nil {
		// After a take-over the name of the delegation can be another namespace's.
		return holder.trusts(b.namespace()) || cut.admits(holder.namespace()) && cut.admits(b.namespace())
	}
	return servers[0].Owner.Holder.Namespace == b.namespace()
}

// fitsDelegation refuses glue that is not a plain address, and DS records with no delegation.
func fitsDelegation(b *binding, set record.Set) claim.Problem {
	e := b.entry()
	if set.Type == record.DS && !e.hasOurDelegation() && !has(e.foreign(), record.NS) {
		return claim.Problemf(v1alpha1.CauseNoAddress, "hostname %q has DS records, which wait for a delegation; give it NS records too", e.name)
	}
	for cut := e.parent; cut != nil && !isPlainAddress(set.Type); cut = cut.parent {
		if cut.shown.delegates && b.isGlueFor(cut) {
			return invalid(e, fmt.Sprintf("is a name server under the delegation %s, so it can have only A and AAAA records", cut.name))
		}
	}
	return claim.Problem{}
}

// hidesNobody refuses a new delegation above names that are not its namespace's, whether they
// lie in this zone or in a child zone.
func (l *Ledger) hidesNobody(b *binding, set record.Set) claim.Problem {
	top, z := b.entry(), b.zone()
	if !b.slot.group.delegates() || b.holding && has(b.sets, set.Type) {
		return claim.Problem{}
	}
	if b.slot.holder() != nil && covers(b.slot.ours(), []record.Set{set}) {
		return claim.Problem{} // It shares a delegation that is there already.
	}
	// A delegation that an admin has given to the object hides nothing in this zone that was not hidden before.
	given := slices.ContainsFunc(top.foreign(), func(stored record.Set) bool { return stored.Type == set.Type && b.isGiven(stored) })
	hidden := !given && top.hasOthersBelow(b.namespace())
	var unread claim.Problem
	for _, child := range l.zonesWithin(top.name) {
		if child != z && child.View == z.View {
			apex := child.entries[child.Domain]
			hidden = hidden || !child.OnlyFor(b.namespace()) || apex.shown.occupant.isOtherThan(b.namespace()) || apex.hasOthersBelow(b.namespace())
			unread = cmp.Or(unread, waitForZone(top.name, child))
		}
	}
	if hidden {
		return taken(b, "a delegation here would hide other people's names below it; delegate a name that has none below it")
	}
	return unread
}

// wouldHideHolders reports whether the binding is for a delegation above stored records whose holder
// is there, and of another namespace. It does not rely on the search having reached those names.
func (b *binding) wouldHideHolders() bool {
	if !b.slot.group.delegates() {
		return false
	}
	for below := range b.entry().subtree() {
		for other := range below.bindings() {
			if below != b.entry() && other.stored() && !b.trusts(other.namespace()) {
				return true
			}
		}
	}
	return false
}

func (e *entry) hasOthersBelow(namespace string) bool {
	for o := range e.occupantsBelow() {
		if o.isOtherThan(namespace) {
			return true
		}
	}
	return false
}
