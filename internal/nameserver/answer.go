package nameserver

import (
	"net/netip"
	"slices"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/record"
)

// maxChain is the most CNAMEs in one answer. A resolver follows the rest itself.
const maxChain = 16

// answer fills in the reply to a question (RFC 1034, section 4.3.2).
func (s *snapshot) answer(reply *dns.Msg, question dns.Question, client netip.Addr) {
	if !s.loaded {
		reply.Rcode = dns.RcodeServerFailure
		return
	}
	z := s.zoneFor(record.StoredName(question.Name), client)
	if z == nil {
		reply.Rcode = dns.RcodeRefused
		return
	}
	l := lookup{snapshot: s, client: client, zone: z, contents: s.contentsOf(z.contentsKey), reply: reply}
	reply.Authoritative = true
	for owner := question.Name; owner != ""; {
		owner = l.step(owner, question.Qtype)
	}
}

// lookup is one question's way through one zone.
type lookup struct {
	snapshot *snapshot
	client   netip.Addr
	zone     *zone
	contents contents
	reply    *dns.Msg
}

// step adds what the zone says about one name to the reply. It returns the name
// to go on with, if that was a CNAME worth following.
func (l *lookup) step(owner string, qtype uint16) (next string) {
	name := record.StoredName(owner)
	if ns := l.referral(name, qtype); ns != nil {
		l.refer(ns)
		return ""
	}
	n, exists := l.match(name)
	if !exists {
		// After a CNAME too, the code speaks of the last name (RFC 6604).
		l.reply.Rcode = dns.RcodeNameError
	}
	cname := n.get(dns.TypeCNAME)
	switch {
	case cname != nil:
		l.add(owner, cname)
		if alias, ok := cname[0].(*dns.CNAME); ok && l.follows(alias.Target, qtype) {
			return alias.Target
		}
	case qtype == dns.TypeANY && len(n) > 0:
		// One set is answer enough (RFC 8482).
		l.add(owner, n[0])
	case n.get(qtype) != nil:
		l.add(owner, n.get(qtype))
	default:
		l.reply.Ns = []dns.RR{l.soa()}
	}
	return ""
}

// match returns the sets that answer for a name: its own if it exists, or else
// those of the wildcard at its closest encloser (RFC 4592).
func (l *lookup) match(name record.Name) (n node, exists bool) {
	if name == l.zone.domain {
		return append(node{{l.soa()}, l.zone.ns}, l.contents.node(name)...), true
	}
	if l.exists(name) {
		return l.contents.node(name), true
	}
	encloser := name.Parent()
	for !l.exists(encloser) {
		encloser = encloser.Parent()
	}
	wildcard := "*." + encloser
	return l.contents.node(wildcard), l.exists(wildcard)
}

// exists is true of a name with no records but something below it, be that only
// another of our zones: NXDOMAIN would deny the whole subtree (RFC 8020). So it is
// always true of the apex.
func (l *lookup) exists(name record.Name) bool {
	return l.contents.hasNameWithin(name) || l.snapshot.hasZoneWithin(name, l.client)
}

// follows reports whether the answer goes on at a CNAME's target: only within the
// zone, and only once round a loop.
func (l *lookup) follows(target string, qtype uint16) bool {
	if qtype == dns.TypeCNAME || qtype == dns.TypeANY || len(l.reply.Answer) >= maxChain {
		return false
	}
	name := record.StoredName(target)
	visited := slices.ContainsFunc(l.reply.Answer, func(rr dns.RR) bool { return record.StoredName(rr.Header().Name) == name })
	return !visited && l.snapshot.zoneFor(name, l.client) == l.zone
}

// referral returns the NS records of whoever the question is for, if not us.
func (l *lookup) referral(name record.Name, qtype uint16) []dns.RR {
	if qtype == dns.TypeDS {
		// A DS record lives on the parent's side of the cut (RFC 4035, section 3.1.4.1).
		name = name.Parent()
	}
	return l.contents.delegation(name)
}

// refer points at a delegation's name servers, with the addresses that the zone
// has for them.
func (l *lookup) refer(ns []dns.RR) {
	l.reply.Authoritative = len(l.reply.Answer) > 0
	l.reply.Ns = ns
	for _, rr := range ns {
		if server, ok := rr.(*dns.NS); ok {
			glue := l.contents.node(record.StoredName(server.Ns))
			l.reply.Extra = slices.Concat(l.reply.Extra, glue.get(dns.TypeA), glue.get(dns.TypeAAAA))
		}
	}
}

// add answers with records under the name as it was asked, which keeps the
// question's letter case and expands a wildcard.
func (l *lookup) add(owner string, rrs []dns.RR) {
	for _, rr := range rrs {
		if rr.Header().Name != owner {
			rr = dns.Copy(rr)
			rr.Header().Name = owner
		}
		l.reply.Answer = append(l.reply.Answer, rr)
	}
}

func (l *lookup) soa() dns.RR {
	soa := l.zone.soa
	soa.Serial = l.contents.serial
	return &soa
}
