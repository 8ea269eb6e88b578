package policy

import (
	"fmt"
	"math"
	"net/netip"
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Quota is how many names a namespace may hold in a zone.
type Quota int

// NoQuota is more than any quota.
const NoQuota Quota = math.MaxInt

// Denial says why no rule admits a name.
type Denial struct {
	// OfRecords means that the name is granted, but its types or targets are not.
	OfRecords bool
	// Detail is empty if the name lies outside everything granted.
	Detail string
}

// question is the input of the checks: who asks for which name and records.
type question struct {
	ns   Namespace
	name record.Name
	// base is the name that the rules judge: the base name of an underscore name, or else name.
	base   record.Name
	atApex bool
	sets   []record.Set
	judge  *Judge
}

// checks are what a rule must pass, in order.
var checks = []func(*Rule, question) *Denial{
	withinSubdomains, apexGranted, wildcardGranted, typesGranted, targetsGranted,
}

// Admit judges a name that lies in the zone. With no sets it judges the name
// alone. It returns the largest quota among the rules that admit the name, or
// the denial of the rule that came closest.
func (z *Zone) Admit(ns Namespace, name record.Name, sets []record.Set) (Quota, *Denial) {
	return new(Judge).Admit(z, ns, name, sets)
}

// Judge remembers what the rules have said of long lists of targets. An object's names mostly have
// the very same list, which is then read once and not for each name. The zero value is ready for
// use, and is good for as long as the zones stay as they are.
type Judge struct {
	denials map[judgedTargets]*Denial
}

// judgedTargets identifies a list by where it is in memory, since targets are never modified.
type judgedTargets struct {
	rule  *Rule
	first *record.Target
	count int
}

// Admit is [Zone.Admit].
func (j *Judge) Admit(z *Zone, ns Namespace, name record.Name, sets []record.Set) (Quota, *Denial) {
	base := name.Base(z.Domain)
	q := question{ns: ns, name: name, base: base, atApex: base == z.Domain, sets: sets, judge: j}

	quota, closest, furthest := Quota(-1), &Denial{}, 0
	for i := range z.Rules {
		rule := &z.Rules[i]
		if !rule.appliesTo(ns) {
			continue
		}
		switch passed, denial := rule.judge(q); {
		case denial == nil:
			quota = max(quota, rule.quota)
		case passed > furthest:
			closest, furthest = denial, passed
		}
	}
	if quota < 0 && closest.Detail == "" && ns.Name != "" && ns.External.Equal(ExternalGrant{}) && z.FollowsExternalGrants() {
		closest = &Denial{Detail: "the zone has a rule with nsxGrants, but Zonesmith runs without --nsx-grants"}
	}
	if quota < 0 {
		return 0, closest
	}
	return quota, nil
}

func (r *Rule) judge(q question) (passed int, _ *Denial) {
	for i, check := range checks {
		if denial := check(r, q); denial != nil {
			return i, denial
		}
	}
	return len(checks), nil
}

func withinSubdomains(r *Rule, q question) *Denial {
	if slices.ContainsFunc(r.subdomainsFor(q.ns), q.base.Within) {
		return nil
	}
	return &Denial{}
}

func apexGranted(r *Rule, q question) *Denial {
	switch {
	case !q.atApex || r.apex:
		return nil
	case q.name != q.base:
		return &Denial{Detail: "its base name is the zone's apex, which needs a rule with apex: true"}
	}
	return &Denial{Detail: "the zone's apex needs a rule with apex: true"}
}

func wildcardGranted(r *Rule, q question) *Denial {
	if !q.name.IsWildcard() || r.wildcards {
		return nil
	}
	return &Denial{Detail: "a wildcard needs a rule with wildcards: true"}
}

func typesGranted(r *Rule, q question) *Denial {
	for _, s := range q.sets {
		if !slices.Contains(r.types, s.Type) {
			return &Denial{OfRecords: true, Detail: fmt.Sprintf("have %s records; the allowed types are %v", s.Type, r.types)}
		}
	}
	return nil
}

func targetsGranted(r *Rule, q question) *Denial {
	if len(r.targetCIDRs) == 0 && len(r.targetDomains) == 0 {
		return nil
	}
	// Shorter lists are cheaper to read again than to remember.
	const long = 8
	for _, s := range q.sets {
		var denial *Denial
		if len(s.Targets) < long || s.Type == record.SRV {
			denial = r.judgeTargets(q, s)
		} else {
			key := judgedTargets{r, &s.Targets[0], len(s.Targets)}
			var known bool
			if denial, known = q.judge.denials[key]; !known {
				if denial = r.judgeTargets(q, s); q.judge.denials == nil {
					q.judge.denials = map[judgedTargets]*Denial{}
				}
				q.judge.denials[key] = denial
			}
		}
		if denial != nil {
			return denial
		}
	}
	return nil
}

// judgeTargets depends on the name only for SRV records.
func (r *Rule) judgeTargets(q question, s record.Set) *Denial {
	addrs, hosts := s.Destinations()
	for _, addr := range addrs {
		if !addr.IsValid() {
			return &Denial{OfRecords: true, Detail: fmt.Sprintf(
				"have a %s record whose target cannot be checked against targetCIDRs and targetDomains; give a host name in place of a regexp", s.Type)}
		}
		if !slices.ContainsFunc(r.targetCIDRs, func(p netip.Prefix) bool { return p.Contains(addr) }) {
			return r.denyTarget(addr.String())
		}
	}
	for _, host := range hosts {
		// An SRV record may point at or below its own base name, whose targets are judged in turn.
		ownBase := s.Type == record.SRV && host.Within(q.base) && !q.atApex
		if !ownBase && !slices.ContainsFunc(r.targetDomains, host.Within) {
			return r.denyTarget(string(host))
		}
	}
	return nil
}

func (r *Rule) denyTarget(target string) *Denial {
	var allowed []string
	for _, prefix := range r.targetCIDRs {
		allowed = append(allowed, prefix.String())
	}
	for _, domain := range r.targetDomains {
		allowed = append(allowed, string(domain))
	}
	return &Denial{OfRecords: true, Detail: fmt.Sprintf("point at %s; targets must lie within %v", target, allowed)}
}
