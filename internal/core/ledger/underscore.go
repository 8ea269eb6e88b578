package ledger

import (
	"cmp"
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// An underscore name such as _acme-challenge.shop speaks for its base name, shop. A base name
// and its underscore names belong to one namespace: whichever got one of them first.

// baseAgrees leaves an underscore name to whoever has its base name.
func baseAgrees(_ *Ledger, b *binding) claim.Problem {
	base := b.entry().base
	if base == nil {
		return claim.Problem{}
	}
	foreign := !base.live() && slices.ContainsFunc(base.observedParts, func(set record.Set) bool {
		return base.zone.takesName(set) && (!b.published() || !b.givenToNamespace(set))
	})
	if theirs := base.theirShares(); len(theirs) > 0 && base.firstHolder == nil {
		foreign = foreign || !b.claimant.Shared || !allOf(b.namespace(), theirs)
	}
	if foreign && !b.mayServeForeignBase() {
		return taken(b, "it is an underscore name of %s, which someone else made; ask an admin to adopt that name for this namespace, or choose another name", base.name)
	}
	if base.firstHolder != nil && !base.admits(b.namespace()) && !b.takenOverBesideBase() {
		return taken(b, "it is an underscore name of %s, which is held by another namespace; ask for it from that namespace", base.name)
	}
	return claim.Problem{}
}

// markUnderscoreNamesDirty follows a change in who has a base name, or in whom they trust.
func (l *Ledger) markUnderscoreNamesDirty(base *entry) {
	names := base.underscoreNames
	if base.agreesToAllOccupants() {
		names = base.crowd.unsettledUnderscore
	}
	for e := range names {
		l.steps++
		if !l.unaffectedByBase(e) {
			l.markDirty(e)
		}
	}
}

// agreesToAllOccupants reports whether baseAgrees passes the first holder of every underscore name.
func (e *entry) agreesToAllOccupants() bool {
	if !e.live() && slices.ContainsFunc(e.observedParts, e.zone.takesName) || e.firstHolder == nil && len(e.theirShares()) > 0 {
		return false
	}
	for o := range e.crowd.underscore {
		if o.taken && e.firstHolder != nil && !e.admits(o.namespace) {
			return false
		}
	}
	return true
}

// noteIfUnsettled keeps the base name's unsettledUnderscore current for one underscore name.
func (e *entry) noteIfUnsettled() {
	holder := e.firstHolder
	if len(e.slots) == 1 && len(e.slots[0].bindings) == 1 && holder != nil && holder.problem.None() && holder.claimant.TransferTo == "" {
		e.base.crowd.unsettledUnderscore.Delete(e)
	} else {
		insert(&e.base.crowd.unsettledUnderscore, e)
	}
}

// unaffectedByBase reports whether every binding of an underscore name holds it, with no problem, and may go on doing so.
func (l *Ledger) unaffectedByBase(e *entry) bool {
	for b := range e.bindings() {
		if !b.holding || !b.problem.None() || !baseAgrees(l, b).None() {
			return false
		}
	}
	return e.firstHolder != nil && e.recipient() == ""
}

// mayServeForeignBase reports whether the binding may have an underscore name though someone
// else made the base name. Mail and services often run apart from the web site. Any other
// underscore name could prove control of the base name to a certificate authority.
func (b *binding) mayServeForeignBase() bool {
	e := b.entry()
	return b.forServiceOrMail() && (b.holding || b.published() || e.zone.ListsBase(b.claimant.ns.Namespace, e.name, b.sets))
}

// takenOverBesideBase reports whether the binding has service or mail records that ExternalDNS may
// have made. ExternalDNS lets one namespace have those, and another the base name.
func (b *binding) takenOverBesideBase() bool {
	return b.zone().ExternalDNSNaming && b.forServiceOrMail() && b.published()
}

// published reports whether the binding's slot has records of its namespace, or of any in a zone that merges.
func (b *binding) published() bool {
	return b.slot.live() && (b.slot.storedOwner().Holder.Namespace == b.namespace() || b.zone().MergeAlways)
}

func (b *binding) forServiceOrMail() bool {
	return b.slot.group == group(record.SRV) || isServiceOrMailName(b.entry().name, b.entry().base.name)
}

// isServiceOrMailName goes by the label next to the base name, as RFC 8552 does.
func isServiceOrMailName(name, base record.Name) bool {
	for name.Parent() != base {
		name = name.Parent()
	}
	switch label, _ := name.Cut(); label {
	case "_tcp", "_udp", "_sctp", "_dccp", "_tls",
		"_domainkey", "_dmarc", "_spf", "_mta-sts", "_bimi", "_openpgpkey", "_smimecert":
		return true
	}
	return false
}

// underscoreNamesAgree keeps a newcomer away from a base name that has no holder, and from its
// underscore names, if another namespace has one of them.
func underscoreNamesAgree(_ *Ledger, b *binding) claim.Problem {
	own := b.entry()
	base := cmp.Or(own.base, own)
	if base.firstHolder != nil || len(base.underscoreNames) == 0 || own.zone.MergeAlways {
		return claim.Problem{}
	}
	isStranger := func(o occupant) bool {
		return o.taken && o.namespace != b.namespace() && (own != base || !b.trusts(o.namespace) && !b.isLeftBaseBy(o.namespace)) &&
			!b.takesOverFrom(o.namespace)
	}
	if own != base && isStranger(base.shown.occupant) {
		return taken(b, "it is an underscore name of %s, which is kept for another namespace; wait, or ask for it from that namespace", base.name)
	}
	for o, names := range base.crowd.underscore {
		if onlyOwn := own != base && names == 1 && o == own.shown.occupant; isStranger(o) && !onlyOwn {
			return taken(b, "another namespace has an underscore name of %s; choose another name", base.name)
		}
	}
	return claim.Problem{}
}

// isLeftBaseBy reports whether a namespace has handed the binding's base name over, and the holders
// of all its underscore names agree. Those go when the base name passes, as other types would.
func (b *binding) isLeftBaseBy(namespace string) bool {
	base := b.entry()
	if !base.handedTo(b.namespace()) || base.zone.handovers[base].From != namespace {
		return false
	}
	for e := range base.underscoreNames {
		if has, taken := e.namespace(); taken && has == namespace && (e.firstHolder == nil && e.reservation == nil ||
			e.findHolding(func(holder *binding) bool { return !holder.trusts(b.namespace()) || holder.claimant.Paused }) != nil) {
			return false
		}
	}
	return true
}
