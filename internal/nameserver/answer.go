package nameserver

import (
	"bytes"
	"net/netip"
	"slices"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/nameserver/ratelimit"
	"github.com/zonesmith/zonesmith/internal/nameserver/wire"
)

const (
	// maxChain is the most CNAMEs in one answer. A resolver follows the rest itself.
	maxChain = 16
	// maxHosts is the most MX, SRV or NS records whose targets' addresses are offered.
	maxHosts = 16
)

// lookup is one question's way through one zone (RFC 1034, section 4.3.2). It has
// all the memory that this takes, and serves for one question after another.
type lookup struct {
	reply wire.Reply
	// topic is what the reply is about. All the names under a wildcard or a
	// delegation have one, and so have all the names that a zone lacks.
	topic ratelimit.Topic

	zones    *zoneIndex
	near     *nearIndex
	client   netip.Addr
	subnet   wire.Subnet
	qtype    uint16
	apex     *apex
	contents contents
	// chain has the names that were answered with a CNAME, in lower case.
	chain   []wire.Name
	buffers struct {
		chain          [maxChain]wire.Name
		names          [maxChain][wire.MaxName]byte
		cnames         [maxChain][wire.MaxCNAME]byte
		wildcard, host [wire.MaxName]byte
		soa            [2*wire.MaxName + 30]byte
	}
}

// answer fills in a reply that has been started.
func (l *lookup) answer(s *snapshot, query *wire.Query, client netip.Addr) {
	if !s.loaded {
		l.reply.Code = dns.RcodeServerFailure
		return
	}
	l.zones, l.client, l.qtype, l.chain = &s.zones, client, query.Type, l.buffers.chain[:0]
	l.near, l.subnet = &s.near, query.Subnet
	name := query.Name.Lower(&l.buffers.names[0])
	if l.apex = l.zoneFor(name); l.apex == nil {
		l.reply.Code = dns.RcodeRefused
		return
	}
	l.contents = s.contentsOf(l.apex.contentsKey)
	l.reply.Authoritative = true
	for owner := query.Name; ; {
		if owner = l.step(owner, name); owner == nil || len(l.chain) == maxChain {
			return
		}
		// The answer goes on only within the zone, and only once round a loop.
		name = owner.Lower(&l.buffers.names[len(l.chain)])
		if l.zoneFor(name) != l.apex || slices.ContainsFunc(l.chain, func(n wire.Name) bool { return bytes.Equal(n, name) }) {
			return
		}
	}
}

// zoneFor returns the zone that answers for a name. A DS record lives on the parent's
// side of a cut (RFC 4035, section 3.1.4.1).
func (l *lookup) zoneFor(name wire.Name) *apex {
	if l.qtype == dns.TypeDS {
		if parent := l.zones.around(name.Parent(), l.client); parent != nil {
			return parent
		}
	}
	return l.zones.around(name, l.client)
}

// step adds what the zone says about one name to the reply. The owner is that name as
// it was spelled. It returns the target, if that was a CNAME to follow.
func (l *lookup) step(owner, name wire.Name) (target wire.Name) {
	closest, n, exists := l.match(name)
	if n.below == redirected && len(closest) < len(name) {
		return l.redirect(owner, name, closest, n.records.Set(dns.TypeDNAME))
	}
	if n.below == delegated && (len(closest) < len(name) || l.qtype != dns.TypeDS) {
		l.about(closest, dns.TypeNS)
		l.refer(owner.Suffix(closest), n.records.Set(dns.TypeNS))
		return nil
	}
	if !exists {
		// After a CNAME too, the code speaks of the last name (RFC 6604).
		l.reply.Code, closest = dns.RcodeNameError, l.apex.name
	}
	set := l.choose(name, n)
	l.about(closest, set.Type())
	if len(set) == 0 {
		l.reply.Add(wire.Authority, owner.Suffix(l.apex.name), l.withSerial(l.apex.denial))
		return nil
	}
	if n.hasParts {
		set = l.part(closest, name, set)
	}
	l.reply.Add(wire.Answer, owner, set)
	if set.Type() == dns.TypeCNAME && l.qtype != dns.TypeCNAME && l.qtype != dns.TypeANY {
		l.chain = append(l.chain, name)
		return wire.Record(set).Target()
	}
	l.offerAddresses(set)
	return nil
}

// redirect answers for a name below a DNAME, with the DNAME and the CNAME that follows from
// it (RFC 6672, section 3.2). It returns the CNAME's target, if that is to be followed.
func (l *lookup) redirect(owner, name, at wire.Name, dname wire.Records) (target wire.Name) {
	l.about(at, dns.TypeDNAME)
	// A chain can come by the same DNAME again, and the answer has it only once.
	if !slices.ContainsFunc(l.chain, func(earlier wire.Name) bool { return len(earlier) > len(at) && earlier.Within(at) }) {
		l.reply.Add(wire.Answer, owner.Suffix(at), dname)
	}
	cname := wire.Record(dname).Synthesize(&l.buffers.cnames[len(l.chain)], owner[:len(owner)-len(at)])
	if cname == nil {
		l.reply.Code = dns.RcodeYXDomain
		return nil
	}
	l.reply.Add(wire.Answer, owner, wire.Records(cname))
	if l.qtype == dns.TypeCNAME || l.qtype == dns.TypeANY {
		return nil
	}
	l.chain = append(l.chain, name)
	return cname.Target()
}

// match returns the node that answers for a name: a delegation at or above it, a DNAME above
// it, its own, or else that of the wildcard at its closest encloser (RFC 4592).
func (l *lookup) match(name wire.Name) (closest wire.Name, n node, exists bool) {
	if closest, n = l.descend(name); n.below != thisZone || len(closest) == len(name) {
		return closest, n, true
	}
	n, exists = l.node(closest.Wildcard(&l.buffers.wildcard))
	return closest, n, exists
}

// descend goes from the apex towards a name, and stops at a delegation, at a DNAME or at
// the last name that exists. The apex's node is read only if it is the goal or has a DNAME.
func (l *lookup) descend(name wire.Name) (closest wire.Name, n node) {
	if len(name) == len(l.apex.name) {
		n, _ = l.contents.names.Get(name)
		return name, n
	}
	parent := name.Parent()
	if closest = parent; len(parent) > len(l.apex.name) || l.contents.apexRedirected {
		if closest, n = l.descend(parent); n.below != thisZone || len(closest) < len(parent) {
			return closest, n
		}
	}
	if child, exists := l.node(name); exists {
		return name, child
	}
	return closest, n
}

// node also finds an empty non-terminal, even if only another of our zones lies
// below it: NXDOMAIN would deny the whole subtree (RFC 8020).
func (l *lookup) node(name wire.Name) (n node, exists bool) {
	n, exists = l.contents.names.Get(name)
	return n, exists || l.zones.anyWithin(name, l.client)
}

// choose returns the set that answers the question at a node.
func (l *lookup) choose(name wire.Name, n node) wire.Records {
	switch atApex := len(name) == len(l.apex.name); {
	case atApex && (l.qtype == dns.TypeSOA || l.qtype == dns.TypeANY):
		return l.withSerial(l.apex.soa)
	case atApex && l.qtype == dns.TypeNS:
		return l.apex.ns
	}
	if cname := n.records.Set(dns.TypeCNAME); len(cname) > 0 {
		return cname
	}
	if l.qtype == dns.TypeANY {
		// One set is enough to answer ANY (RFC 8482).
		return n.records.Set(n.records.Type())
	}
	return n.records.Set(l.qtype)
}

// refer points at a delegation's name servers, with all the addresses that the zone
// has for them, or else with TC (RFC 9471).
func (l *lookup) refer(cut wire.Name, ns wire.Records) {
	l.reply.Authoritative = len(l.chain) > 0
	l.reply.Add(wire.Authority, cut, ns)
	for len(ns) > 0 {
		var server wire.Record
		server, ns = ns.Cut()
		glue, _ := l.contents.names.Get(server.Target().Lower(&l.buffers.host))
		l.reply.Add(wire.Additional, server.Target(), glue.records.Set(dns.TypeA))
		l.reply.Add(wire.Additional, server.Target(), glue.records.Set(dns.TypeAAAA))
	}
}

// offerAddresses saves the client from asking for the hosts that a set points at, as
// far as they are this zone's to answer for and there is room.
func (l *lookup) offerAddresses(set wire.Records) {
	if typ := set.Type(); typ != dns.TypeMX && typ != dns.TypeSRV && typ != dns.TypeNS {
		return
	}
	offered := make([]wire.Name, 0, maxHosts)
	for i := 0; i < maxHosts && len(set) > 0; i++ {
		var record wire.Record
		record, set = set.Cut()
		host := record.Target()
		name := host.Lower(&l.buffers.host)
		if l.zoneFor(name) != l.apex || slices.ContainsFunc(offered, func(n wire.Name) bool { return bytes.Equal(n, host) }) {
			continue
		}
		offered = append(offered, host)
		if closest, n, _ := l.match(name); n.below == thisZone || n.below == redirected && len(closest) == len(name) {
			l.offerHost(host, closest, name, n)
		}
	}
}

// about sets the topic, which the first name of a chain decides.
func (l *lookup) about(name wire.Name, typ uint16) {
	if len(l.chain) == 0 {
		l.topic = ratelimit.Topic{Name: name, Type: typ}
	}
}

func (l *lookup) withSerial(soa wire.Records) wire.Records {
	return soa.WithSerial(l.buffers.soa[:0], l.contents.serial)
}
