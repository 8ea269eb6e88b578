package audit

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/miekg/dns"
	"golang.org/x/net/publicsuffix"

	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
)

// parallelQueries is how many questions may be on their way at once.
const parallelQueries = 16

// Resolver is the recursive DNS server that is asked about names outside our zones.
type Resolver struct {
	Address netip.AddrPort
	Timeout time.Duration
}

// verdict is a finding without its record. The zero value is none.
type verdict struct {
	problem Problem
	risk    Risk
	detail  string
}

// question is about a host, or about a delegation in the zone parent.
type question struct{ name, parent record.Name }

// Outside checks the targets that our zones do not answer for, and the zones' delegations.
func (r Resolver) Outside(ctx context.Context, zones []zoneset.Zone, snapshots plan.Snapshots) (findings []Finding) {
	askedBy := questions(zones, snapshots)
	var mu sync.Mutex
	var workers sync.WaitGroup
	queue := make(chan question)
	for range parallelQueries {
		workers.Go(func() {
			for q := range queue {
				v := r.check(ctx, q)
				mu.Lock()
				for _, f := range askedBy[q] {
					if f.Problem, f.Risk, f.Detail = v.problem, v.risk, v.detail; f.Problem != "" {
						findings = append(findings, f)
					}
				}
				mu.Unlock()
			}
		})
	}
	for q := range askedBy {
		queue <- q
	}
	close(queue)
	workers.Wait()
	return findings
}

// questions returns what there is to ask, each with the records that it is about.
func questions(zones []zoneset.Zone, snapshots plan.Snapshots) map[question][]Finding {
	// ours says, by view, whether we answer for the names at and below an apex or a delegation.
	ours := map[string]map[record.Name]bool{}
	for _, z := range zones {
		if ours[z.View] == nil {
			ours[z.View] = map[record.Name]bool{}
		}
		for _, set := range snapshots[z.Name].Sets {
			if _, known := ours[z.View][set.Name]; set.Type == record.NS && set.Live() && !known {
				ours[z.View][set.Name] = false
			}
		}
		if z.Invalid == nil {
			ours[z.View][z.Domain] = true
		}
	}

	askedBy := map[question][]Finding{}
	for _, z := range zones {
		for _, set := range snapshots[z.Name].Sets {
			if set.Type == record.NS && set.Name != z.Domain && set.Live() {
				q := question{set.Name, z.Domain}
				askedBy[q] = append(askedBy[q], newFinding(z.Name, set, ""))
			}
			if !set.Alias && !slices.Contains([]record.Type{record.CNAME, record.MX, record.SRV, record.NS}, set.Type) {
				continue
			}
			_, hosts := set.Destinations()
			slices.Sort(hosts)
			for _, host := range slices.Compact(hosts) {
				if inside, _ := record.Longest(ours[z.View], host); !inside {
					q := question{name: host}
					askedBy[q] = append(askedBy[q], newFinding(z.Name, set, string(host)))
				}
			}
		}
	}
	return askedBy
}

func (r Resolver) check(ctx context.Context, q question) verdict {
	if q.parent != "" {
		return r.checkDelegation(ctx, q.name, q.parent)
	}
	return r.checkHost(ctx, q.name)
}

func unknown(err error) verdict { return verdict{problem: Unknown, detail: err.Error()} }

func (r Resolver) checkHost(ctx context.Context, host record.Name) verdict {
	reply, err := r.ask(ctx, host, dns.TypeA)
	switch {
	case err != nil:
		return unknown(err)
	case reply.Rcode == dns.RcodeSuccess:
		return verdict{}
	case reply.Rcode != dns.RcodeNameError:
		return unknown(unexpected(reply))
	}
	// NXDOMAIN is about the last name of a chain of CNAMEs (RFC 6604).
	missing, what := host, "it does not exist"
	for _, rr := range reply.Answer {
		if cname, ok := rr.(*dns.CNAME); ok && record.StoredName(cname.Hdr.Name) == missing {
			missing = record.StoredName(cname.Target)
			what = fmt.Sprintf("it leads to %s, which does not exist", missing)
		}
	}
	risk, why := riskOf(missing)
	if domain, ok := registeredDomain(missing); ok && risk == Medium {
		if reply, err := r.ask(ctx, domain, dns.TypeSOA); err == nil && reply.Rcode == dns.RcodeNameError && len(reply.Answer) == 0 {
			risk, why = High, fmt.Sprintf("the domain %s may be free to register", domain)
		}
	}
	return verdict{Missing, risk, what + ", and " + why}
}

// registeredDomain returns the part of a name that a registrar sells, if its top-level domain is public.
func registeredDomain(name record.Name) (_ record.Name, ok bool) {
	_, icann := publicsuffix.PublicSuffix(string(name))
	domain, err := publicsuffix.EffectiveTLDPlusOne(string(name))
	return record.Name(domain), icann && err == nil
}

func (r Resolver) checkDelegation(ctx context.Context, name, parent record.Name) verdict {
	reply, err := r.ask(ctx, name, dns.TypeSOA)
	switch {
	case err != nil:
		return unknown(err)
	case hasSOA(reply, name):
		return verdict{}
	case reply.Rcode != dns.RcodeServerFailure:
		return verdict{problem: Unknown, detail: "the resolver does not follow this delegation; ask one that sees the zone"}
	}
	// A resolver that is cut off fails for every name.
	if reply, err = r.ask(ctx, parent, dns.TypeSOA); err != nil || !hasSOA(reply, parent) {
		return verdict{problem: Unknown, detail: fmt.Sprintf("the resolver fails for %s too; ask one that sees the zone", parent)}
	}
	return verdict{Lame, High, "none of its servers answers for it, and another customer of their provider may be able to make that zone"}
}

func hasSOA(reply *dns.Msg, zone record.Name) bool {
	return slices.ContainsFunc(reply.Answer, func(rr dns.RR) bool {
		return rr.Header().Rrtype == dns.TypeSOA && record.StoredName(rr.Header().Name) == zone
	})
}

func unexpected(reply *dns.Msg) error {
	return fmt.Errorf("the resolver answers %s", dns.RcodeToString[reply.Rcode])
}

// ask returns only replies that say something of the name: a referral from a server that does not recurse is an error.
func (r Resolver) ask(ctx context.Context, name record.Name, qtype uint16) (*dns.Msg, error) {
	query := new(dns.Msg).SetQuestion(name.FQDN(), qtype)
	query.CheckingDisabled = true // A bad signature is another problem than a lame server.
	reply, _, err := (&dns.Client{Timeout: r.Timeout}).ExchangeContext(ctx, query, r.Address.String())
	if err == nil && reply.Truncated {
		reply, _, err = (&dns.Client{Timeout: r.Timeout, Net: "tcp"}).ExchangeContext(ctx, query, r.Address.String())
	}
	switch netErr, isNet := errors.AsType[net.Error](err); {
	case isNet && netErr.Timeout():
		return nil, fmt.Errorf("the resolver gave no answer within %s", r.Timeout)
	case err != nil:
		return nil, fmt.Errorf("cannot ask the resolver: %w", err)
	case !reply.RecursionAvailable && !reply.Authoritative:
		return nil, errors.New("the server does not recurse; give --resolve a resolver")
	}
	return reply, nil
}
