package nameserver

import (
	"net/netip"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/nameserver/ratelimit"
	"github.com/zonesmith/zonesmith/internal/nameserver/wire"
)

// Reply returns what a client at that address is told over TCP, but for cookies,
// which are a Server's.
func (c *Catalog) Reply(message *dns.Msg, client netip.Addr) *dns.Msg {
	query, l := wire.QueryOf(message), new(lookup)
	l.reply.Start(nil, &query, dns.MaxMsgSize, nil)
	l.run(c.current.Load(), &query, client.Unmap().WithZone(""))
	reply := new(dns.Msg)
	if reply.Unpack(l.reply.Finish()) != nil {
		return new(dns.Msg).SetRcode(message, dns.RcodeServerFailure)
	}
	reply.Compress = true
	return reply
}

// run fills in the reply to any query.
func (l *lookup) run(s *snapshot, query *wire.Query, client netip.Addr) {
	l.topic = ratelimit.Topic{}
	if l.reply.Code = precheck(query); l.reply.Code == dns.RcodeSuccess && query.Name != nil {
		l.answer(s, query, client)
	}
}

// precheck returns the code that turns a query away whatever the zones hold, or
// NOERROR.
func precheck(query *wire.Query) int {
	switch {
	case query.Version != 0:
		return dns.RcodeBadVers
	case query.Malformed:
		return dns.RcodeFormatError
	case query.Opcode() != dns.OpcodeQuery:
		return dns.RcodeNotImplemented
	case query.Name == nil && query.Cookie != nil:
		// It asks only for a cookie (RFC 7873, section 5.4).
		return dns.RcodeSuccess
	case query.Name == nil, query.Type == dns.TypeOPT, query.Type == dns.TypeTSIG:
		return dns.RcodeFormatError
	case query.Class != dns.ClassINET, query.Type == dns.TypeAXFR, query.Type == dns.TypeIXFR:
		return dns.RcodeRefused
	case query.Type == dns.TypeMAILA, query.Type == dns.TypeMAILB, query.Type == dns.TypeTKEY:
		return dns.RcodeNotImplemented
	}
	return dns.RcodeSuccess
}

// udpLimit is the size of the largest datagram that the client and we both take.
func udpLimit(query *wire.Query) int {
	return min(max(int(query.UDPSize), dns.MinMsgSize), wire.MaxUDPSize)
}
