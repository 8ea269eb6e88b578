package nameserver

import (
	"net/netip"

	"github.com/miekg/dns"
)

// maxUDPSize fits the smallest IPv6 packet that is never fragmented.
const maxUDPSize = 1232

// Reply returns what a client at that address is told. A Server sends the same,
// if it fits. The records are shared, and must not be modified.
func (c *Catalog) Reply(query *dns.Msg, client netip.Addr) *dns.Msg {
	reply := new(dns.Msg).SetReply(query)
	reply.Compress = true
	if reply.Rcode = screen(query); reply.Rcode == dns.RcodeSuccess {
		// A socket for both families shows IPv4 clients as IPv6 addresses.
		c.current.Load().answer(reply, query.Question[0], client.Unmap().WithZone(""))
	}
	if opt := query.IsEdns0(); opt != nil {
		reply.SetEdns0(maxUDPSize, opt.Do())
	}
	return reply
}

// screen returns the code that turns a query away whatever the zones hold, or
// NOERROR.
func screen(query *dns.Msg) int {
	opts := 0
	for _, rr := range query.Extra {
		if rr.Header().Rrtype == dns.TypeOPT {
			opts++
		}
	}
	switch {
	case opts > 1:
		return dns.RcodeFormatError
	case opts == 1 && query.IsEdns0().Version() != 0:
		return dns.RcodeBadVers
	case query.Opcode != dns.OpcodeQuery:
		return dns.RcodeNotImplemented
	case len(query.Question) != 1:
		return dns.RcodeFormatError
	}
	if q := query.Question[0]; q.Qclass != dns.ClassINET || q.Qtype == dns.TypeAXFR || q.Qtype == dns.TypeIXFR {
		return dns.RcodeRefused
	}
	return dns.RcodeSuccess
}

// udpLimit is the size of the largest datagram that the client and we both take.
func udpLimit(query *dns.Msg) int {
	if opt := query.IsEdns0(); opt != nil {
		return min(max(int(opt.UDPSize()), dns.MinMsgSize), maxUDPSize)
	}
	return dns.MinMsgSize
}

// pack returns a reply in at most limit bytes. One that is too long loses all its
// records, so that no client takes part of a set for the whole.
func pack(reply *dns.Msg, limit int) ([]byte, error) {
	wire, err := reply.Pack()
	if err != nil || len(wire) <= limit {
		return wire, err
	}
	truncated := dns.Msg{MsgHdr: reply.MsgHdr, Question: reply.Question}
	truncated.Truncated = true
	if opt := reply.IsEdns0(); opt != nil {
		truncated.Extra = []dns.RR{opt}
	}
	return truncated.Pack()
}
