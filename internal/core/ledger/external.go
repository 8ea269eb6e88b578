package ledger

import (
	"maps"
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// admit asks a zone's rules about a request. A namespace whose external grant is
// unknown keeps the names that it has, and gets no more.
func (p *placement) admit(z *zone, name record.Name, sets []record.Set) (policy.Quota, *policy.Denial) {
	ns := p.c.ns.Namespace
	if !ns.External.Known && z.FollowsExternalGrants() && p.namespaceMayHave(z, name) {
		return z.AdmitHeld(ns, name, sets)
	}
	return z.Admit(ns, name, sets)
}

// namespaceMayHave is true of any name in an unread zone, where an ask only waits.
func (p *placement) namespaceMayHave(z *zone, name record.Name) bool {
	e := z.entries[name]
	return !z.read || p.has(e) ||
		e != nil && slices.ContainsFunc(e.ours(), func(s record.Set) bool { return s.Owner.Holder.Namespace == p.c.ns.Name })
}

// placeUngranted follows a zone's first read, which shows what those namespaces have.
func (l *Ledger) placeUngranted(z *zone) {
	if !z.FollowsExternalGrants() {
		return
	}
	for _, ns := range l.namespaces {
		if !ns.External.Known {
			for _, c := range slices.SortedFunc(maps.Keys(ns.claimants), byAge) {
				l.place(c, unexplained)
			}
		}
	}
}

// AllowedDomains returns the domains that a namespace may use. It has no answer
// while the namespace's external grant is unknown.
func (l *Ledger) AllowedDomains(namespace string) (_ []string, ok bool) {
	ns := l.namespaces[namespace]
	if ns == nil || ns.removed || !ns.External.Known {
		return nil, false
	}
	return allowedDomains(l.grants(ns)), true
}
