package ledger

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

type claimant struct {
	claim.Claim
	ns *namespace
	// asks are in the order of the requests, but for derived ones, which come last.
	bindings []*binding
	// unbound are the requests that no zone admits.
	unbound []stray
	toAdmit bool
	// written says that a backend has taken a change to one of its names.
	written bool
	// counted is its part of the census.
	counted []classCount
}

type stray struct {
	request *claim.Request
	problem claim.Problem
}

// ask is one request in one zone whose rules admit it.
type binding struct {
	by      *claimant
	request *claim.Request
	at      *entry
	// parent is the ask that a derived one depends on.
	parent *binding
	quota  policy.Quota

	// rank is its place among the seats at the last review.
	rank    int
	problem claim.Problem
	// sets are what a seated ask publishes: the request's, or the last usable ones.
	sets []record.Set
	// holdUntil is set while the last address is held, and lapse is the departure
	// that its end will be.
	holdUntil time.Time
	lapse     departure
	holding   bool
	// moved is the seat that the claimant had in another zone, until it has one here.
	moved *formerHolding
}

type formerHolding struct {
	// rank is 0 for the holder's.
	rank int
	sets []record.Set
}

func byAge(a, b *claimant) int {
	return cmp.Or(a.Created.Compare(b.Created), a.Object.Compare(b.Object))
}

// SetClaim adds an object's claim or replaces it. One that says nothing removes it.
func (l *Ledger) SetClaim(next claim.Claim) { l.setClaim(next, explained) }

// SetClaimUnexplained is SetClaim for a change that no watched edit of the object
// explains. The brake judges the deletions that follow from it.
func (l *Ledger) SetClaimUnexplained(next claim.Claim) { l.setClaim(next, unexplained) }

func (l *Ledger) setClaim(next claim.Claim, why departure) {
	if len(next.Requests)+len(next.Warnings) == 0 && next.Refusal.None() {
		l.removeClaim(next.Object, why)
		return
	}
	c := l.claimants[next.Object]
	if c == nil {
		c = &claimant{ns: l.namespace(next.Object.Namespace)}
		l.claimants[next.Object] = c
		c.ns.claimants.Insert(c)
	} else if reflect.DeepEqual(c.Claim, next) {
		return
	}
	l.retracePools(c)
	c.Claim = next
	l.place(c, why)
}

// RemoveClaim says that an object is gone, or asks for nothing.
func (l *Ledger) RemoveClaim(object record.Object) { l.removeClaim(object, explained) }

func (l *Ledger) removeClaim(object record.Object, why departure) {
	c := l.claimants[object]
	if c == nil {
		return
	}
	l.retracePools(c)
	c.Requests, c.Refusal = nil, claim.Problem{}
	l.place(c, why)
	l.uncount(c)
	delete(l.claimants, object)
	c.ns.claimants.Delete(c)
	c.ns.withUnpublished.Delete(c)
	if !c.ns.known {
		l.retryFrozen()
	}
	l.forgetIfEmpty(c.ns)
}

// place finds the zones of each of a claimant's names, and withdraws it from the
// names that it no longer asks for or is no longer allowed.
func (l *Ledger) place(c *claimant, why departure) {
	l.steps++
	p := placement{l: l, c: c, why: why, old: make(map[*entry]*binding, len(c.bindings)), placed: map[spot]*binding{}}
	for _, a := range c.bindings {
		p.old[a.at] = a
	}
	before := c.bindings
	c.bindings, c.unbound = nil, nil
	if c.ns.known {
		p.views = slices.Sorted(maps.Keys(l.views))
		for _, derived := range []bool{false, true} {
			for i := range c.Requests {
				if r := &c.Requests[i]; (r.Origin == claim.Derived) == derived {
					p.place(r)
				}
			}
		}
	}
	for _, a := range before {
		if p.old[a.at] == a {
			l.withdraw(a, why)
		}
	}

	l.unplaced.Delete(c)
	if len(c.unbound) > 0 || p.passedOver {
		l.unplaced.Insert(c)
	}
	l.queueAdmission(c)
	l.touch(c)
}

// placement is the scratch space of one call to place.
type placement struct {
	l     *Ledger
	c     *claimant
	why   departure
	views []string
	// old are the former asks that have not been made again.
	old    map[*entry]*binding
	placed map[spot]*binding
	// seats are those of old, by where they are. It is made on first use.
	holders map[spot]*formerHolding
	// passedOver says that a request got neither an ask nor a stray.
	passedOver bool
	// allowed caches the list of allowed domains in a refusal.
	allowed string
}

type spot struct {
	view string
	name record.Name
}

func (p *placement) place(r *claim.Request) {
	c := p.c
	if r.Name == "" {
		c.unbound = append(c.unbound, stray{r, r.Refusal})
		return
	}

	var inZone, admitted bool
	var denial, elsewhere *policy.Denial
	for _, view := range p.views {
		z := p.l.zoneFor(view, r.Name)
		parent := p.placed[spot{view, r.Parent}]
		if z == nil || r.Origin == claim.Derived && parent == nil || len(r.Views) > 0 && !slices.Contains(r.Views, view) {
			continue
		}
		inZone = true
		if len(c.Views) > 0 && !slices.Contains(c.Views, view) {
			continue
		}
		if r.HostedZoneID != "" && z.HostedZoneID != "" && r.HostedZoneID != z.HostedZoneID {
			elsewhere = &policy.Denial{Detail: fmt.Sprintf("it lies in no hosted zone %q; correct aws-hosted-zone-id", r.HostedZoneID)}
			continue
		}
		judged := r.Sets
		if r.StandIn {
			judged = nil
		}
		quota, denied := p.admit(z, r.Name, judged)
		switch {
		case denied != nil:
			if denial == nil || denial.Detail == "" {
				denial = denied
			}
		case !r.Unroutable.None():
			admitted = true
		case c.Refusal.None() || p.has(z.entries[r.Name]):
			admitted = true
			p.binding(z, r, parent, quota)
		}
	}

	switch {
	case !r.Unroutable.None() && admitted, r.Unroutable.Outcome() == v1alpha1.Skipped && inZone:
		c.unbound = append(c.unbound, stray{r, r.Unroutable})
	case admitted:
	case !c.Refusal.None(), !inZone && r.Origin != claim.Asked:
		p.passedOver = true
	case !inZone && !c.AllOrNothing:
		c.unbound = append(c.unbound, stray{r, claim.Problemf(v1alpha1.CauseNoZone,
			"hostname %q was skipped: it lies in no DNS zone", r.Name)})
	default:
		c.unbound = append(c.unbound, stray{r, p.notAllowed(r.Name, cmp.Or(denial, elsewhere), inZone)})
	}
}

// has reports whether the claimant has a name already, in memory or in the backend.
func (p *placement) has(e *entry) bool {
	a := p.old[e]
	return a != nil && a.holding || e != nil && e.storedFor(p.c.Object)
}

func (p *placement) binding(z *zone, r *claim.Request, parent *binding, quota policy.Quota) {
	if p.placed[spot{z.View, r.Name}] != nil {
		return
	}
	e := z.entry(r.Name)
	a := p.old[e]
	delete(p.old, e)
	if a == nil {
		a = &binding{by: p.c, at: e}
		a.moved = p.formerHolding(z.View, r.Name)
		e.bindings = append(e.bindings, a)
	}
	if a.holding && len(a.request.Sets) > 0 && len(r.Sets) == 0 {
		// What took the address away is what ends the name, once the hold is over.
		a.lapse = p.why
	}
	a.request, a.parent, a.quota = r, parent, quota
	p.c.bindings = append(p.c.bindings, a)
	p.placed[spot{z.View, r.Name}] = a
	p.l.retrySearch(a)
	p.l.markDirtyWithDependents(e)
}

// formerHolding returns the seat that the claimant has at a name in another zone of the view.
func (p *placement) formerHolding(view string, name record.Name) *formerHolding {
	if p.holders == nil {
		p.holders = map[spot]*formerHolding{}
		for e, a := range p.old {
			seat := a.moved
			if a.holding {
				seat = &formerHolding{rank: a.rank, sets: a.sets}
			}
			p.holders[spot{e.zone.View, e.name}] = seat
		}
	}
	return p.holders[spot{view, name}]
}

func (l *Ledger) withdraw(a *binding, why departure) {
	l.release(a, why)
	a.at.bindings = slices.DeleteFunc(a.at.bindings, func(b *binding) bool { return b == a })
	if q := a.at.zone.quotas[a.by.Object.Namespace]; q != nil {
		q.waiting.Delete(a.by)
	}
	l.markDirtyWithDependents(a.at)
}

func (p *placement) notAllowed(name record.Name, denial *policy.Denial, inZone bool) claim.Problem {
	if denial != nil && denial.OfRecords {
		return claim.Problemf(v1alpha1.CauseNotAllowed, "hostname %q may not %s", name, denial.Detail)
	}
	if p.allowed == "" {
		p.allowed = listDomains(allowedDomains(p.l.grants(p.c.ns)))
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
		"hostname %q does not match any allowed DNS domain in the namespace (%s)%s", name, p.allowed, detail)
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
