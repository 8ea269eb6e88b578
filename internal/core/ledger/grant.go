package ledger

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// grant is what one zone's rules say of a request.
type grant struct {
	// denial is set if the rules admit nothing of the request.
	denial *policy.Denial
	// sets are the admitted ones, and denied the others.
	sets   []record.Set
	denied []deniedSet
	// quota is that of every group that is not in quotas.
	quota  policy.Quota
	quotas map[group]policy.Quota
}

type deniedSet struct {
	key    record.Key
	denial *policy.Denial
}

func (g grant) denies(key record.Key) bool {
	return slices.ContainsFunc(g.denied, func(d deniedSet) bool { return d.key == key })
}

func (g grant) quotaOf(of group) policy.Quota {
	if quota, own := g.quotas[of]; own {
		return quota
	}
	return g.quota
}

// grant asks a zone's rules about each set of a request. Different rules may admit them.
func (p *binder) grant(z *zone, r *claim.Request) grant {
	ns := p.c.ns.Namespace
	if !ns.External.Known && z.FollowsExternalGrants() && p.namespaceMayHave(z, r.Name) {
		// A namespace whose external grant is unknown keeps the names that it has, and gets no more.
		ns = ns.Holding()
	}
	admit := func(sets []record.Set) (policy.Quota, *policy.Denial) {
		return p.rules.Admit(&z.Zone, ns, r.Name, sets)
	}
	judged := r.Sets
	if r.StandIn {
		judged = nil
	}
	g := grant{sets: r.Sets}
	if g.quota, g.denial = admit(judged); g.denial == nil || !g.denial.OfRecords {
		return g
	}

	g.sets, g.quota, g.quotas = nil, policy.NoQuota, map[group]policy.Quota{}
	for i, set := range r.Sets {
		if quota, denial := admit(r.Sets[i : i+1]); denial != nil {
			g.denied = append(g.denied, deniedSet{set.Key(), denial})
		} else {
			g.sets, g.quotas[groupOf(set.Type)] = append(g.sets, set), min(quota, g.quotaOf(groupOf(set.Type)))
		}
	}
	if len(g.sets)+len(r.Malformed) > 0 {
		g.denial = nil
		g.quota, _ = admit(nil) // Only the records were denied.
	}
	return g
}

// namespaceMayHave reports whether the claimant's namespace has a name already. That is
// assumed of any name in an unread zone, where a binding only waits.
func (p *binder) namespaceMayHave(z *zone, name record.Name) bool {
	e := z.entries[name]
	return !z.read || len(p.heldSets(e)) > 0 ||
		e != nil && slices.ContainsFunc(e.ours(), func(set record.Set) bool { return set.Owner.Holder.Namespace == p.c.ns.Name })
}

// rebindAfterRead binds again the claimants whose bindings depend on what they hold
// already, which only a read of the zone shows.
func (l *Ledger) rebindAfterRead(z *zone, first bool) {
	affected := sets.New[*claimant]()
	for c := range l.partlyBound {
		if !c.Refusal.None() || slices.ContainsFunc(c.Requests, claim.Request.HasUnknownType) {
			affected.Insert(c)
		}
	}
	if first && z.FollowsExternalGrants() {
		for _, ns := range l.namespaces {
			if !ns.External.Known {
				maps.Copy(affected, ns.claimants)
			}
		}
	}
	l.rebind(affected)
}

func (p *binder) notAllowed(name record.Name, denial *policy.Denial, inZone bool) claim.Problem {
	if denial != nil && denial.OfRecords {
		return claim.Problemf(v1alpha1.CauseNotAllowed, "hostname %q may not %s", name, denial.Detail)
	}
	ns := p.c.ns
	if ns.allowed == "" || ns.allowedAsOf != p.l.zonesVersion {
		ns.allowed, ns.allowedAsOf = listDomains(allowedDomains(p.l.grants(ns))), p.l.zonesVersion
	}
	var detail string
	switch {
	case denial != nil && denial.Detail != "":
		detail = ": " + denial.Detail
	case denial == nil && inZone:
		detail = fmt.Sprintf(": it lies in no zone of the view %s", claim.Quote(strings.Join(p.c.Views, ",")))
	case p.c.ns.External.Fault != "":
		detail = ": " + p.c.ns.External.Fault
	}
	return claim.Problemf(v1alpha1.CauseNotAllowed,
		"hostname %q does not match any allowed DNS domain in the namespace (%s)%s", name, ns.allowed, detail)
}

func listDomains(domains []string) string {
	const most = 10
	switch {
	case len(domains) == 0:
		return "none is allowed; an admin can grant one in a DNSZone"
	case len(domains) > most:
		return fmt.Sprintf("allowed: %s and %d more in DNSAccess default", strings.Join(domains[:most], ", "), len(domains)-most)
	}
	return "allowed: " + strings.Join(domains, ", ")
}
