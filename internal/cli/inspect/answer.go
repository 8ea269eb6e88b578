package inspect

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/backend/open"
	"github.com/zonesmith/zonesmith/internal/backend/rfc2136"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
)

const answerTimeout = 3 * time.Second

// Answer is what a DNS server says of a name.
type Answer struct {
	Server string `json:"server"`
	// Status is the response code, or why there is none.
	Status  string   `json:"status"`
	Records []string `json:"records,omitempty"`

	replied bool
	sets    []record.Set
}

// serverOf returns a server that should have the zone, or "" if none is known.
func serverOf(ctx context.Context, z zoneset.Zone, sets []record.Set) string {
	if spec := open.InputsOf(z.Object.Spec, z.Zone).Backend.RFC2136; spec != nil && spec.TLS == nil {
		return cmp.Or(spec.Servers...)
	}
	if served, ok := open.InputsOf(z.Object.Spec, z.Zone).Builtin().Served(); ok {
		return string(cmp.Or(served.NameServers...))
	}
	if i := slices.IndexFunc(sets, func(s record.Set) bool { return s.Name == z.Domain && s.Type == record.NS }); i >= 0 {
		return cmp.Or(sets[i].Values()...)
	}
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	if servers, err := net.DefaultResolver.LookupNS(ctx, z.Domain.FQDN()); err == nil && len(servers) > 0 {
		return servers[0].Host
	}
	return ""
}

func ask(ctx context.Context, server string, client netip.Addr, name record.Name, types []record.Type) Answer {
	if server == "" {
		return Answer{}
	}
	addresses, err := rfc2136.Addresses([]string{server}, false)
	if err != nil {
		return Answer{Server: server, Status: err.Error()}
	}
	a := Answer{Server: addresses[0], replied: true}
	var rrs []dns.RR
	for _, t := range types {
		question := new(dns.Msg).SetQuestion(name.FQDN(), dns.StringToType[string(t)])
		setClientSubnet(question, client)
		reply, _, err := (&dns.Client{Timeout: answerTimeout}).ExchangeContext(ctx, question, a.Server)
		if err == nil && reply.Truncated {
			reply, _, err = (&dns.Client{Timeout: answerTimeout, Net: "tcp"}).ExchangeContext(ctx, question, a.Server)
		}
		if err != nil {
			return Answer{Server: a.Server, Status: "no reply: " + err.Error()}
		}
		if a.Status, rrs = dns.RcodeToString[reply.Rcode], append(rrs, reply.Answer...); reply.Rcode == dns.RcodeSuccess && len(rrs) == 0 {
			a.Status = "NODATA"
		}
		if referral := referralOf(reply); len(referral) > 0 {
			a.Status, rrs = "REFERRAL", append(rrs, referral...)
		}
	}
	a.sets = record.FromRRs(rrs)
	for _, s := range a.sets {
		a.Records = append(a.Records, s.String())
	}
	return a
}

// referralOf returns the NS records and the glue of a reply that sends the client to other servers.
func referralOf(reply *dns.Msg) []dns.RR {
	if reply.Rcode != dns.RcodeSuccess || reply.Authoritative || len(reply.Answer) > 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Concat(reply.Ns, reply.Extra), func(rr dns.RR) bool {
		t := rr.Header().Rrtype
		return t != dns.TypeNS && t != dns.TypeA && t != dns.TypeAAAA
	})
}

// Replied reports whether the server has answered at all.
func (a Answer) Replied() bool { return a.replied }

// Confirms reports whether the answer has some of each set. A provider may answer with
// addresses for a host name, and with any of the sets of a routing policy.
func (a Answer) Confirms(published []plan.Records) bool {
	for _, r := range published {
		if !slices.ContainsFunc(a.sets, func(s record.Set) bool {
			loose := r.SetIdentifier != "" || r.Settings != "" || r.Type == record.CNAME && s.Type != record.CNAME
			return loose || s.Type == r.Type && slices.ContainsFunc(r.Values, s.Has)
		}) {
			return false
		}
	}
	return true
}
