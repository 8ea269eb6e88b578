package authz

import (
	"fmt"
	"slices"
	"time"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/nameserver"
	"github.com/zonesmith/zonesmith/internal/nameserver/tsig"
	"github.com/zonesmith/zonesmith/internal/nameserver/wire"
)

// exchange is one request and the replies to it.
type exchange struct {
	nameserver.Request
	send func([]byte) error
	// signature is the request's, or nil. key is zero unless it has been verified.
	signature *dns.TSIG
	key       tsig.Key
	tsigError uint16
	// lastMAC is the signature of the last reply, which the next one's covers.
	lastMAC string
}

func (x *exchange) newReply(rcode int) *dns.Msg {
	reply := new(dns.Msg).SetRcode(x.Message, rcode)
	reply.Compress = true
	if opt := x.Message.IsEdns0(); opt != nil {
		reply.SetEdns0(wire.MaxUDPSize, opt.Do())
	}
	return reply
}

func (x *exchange) answer(rrs []dns.RR) error {
	reply := x.newReply(dns.RcodeSuccess)
	reply.Authoritative, reply.Answer = true, rrs
	return x.reply(reply)
}

// reply sends a message, signed if the request was. One that is too long loses its records.
func (x *exchange) reply(reply *dns.Msg) error {
	packed, mac, err := x.pack(*reply)
	if err == nil && len(packed) > x.limit() {
		truncated := x.newReply(reply.Rcode)
		truncated.Authoritative, truncated.Truncated = reply.Authoritative, true
		packed, mac, err = x.pack(*truncated)
	}
	if err != nil {
		return fmt.Errorf("pack a reply: %w", err)
	}
	x.lastMAC = mac
	return x.send(packed)
}

func (x *exchange) limit() int {
	if x.TCP {
		return dns.MaxMsgSize
	}
	if opt := x.Message.IsEdns0(); opt != nil {
		return min(max(int(opt.UDPSize()), dns.MinMsgSize), wire.MaxUDPSize)
	}
	return dns.MinMsgSize
}

// pack follows RFC 8945, section 5.3. The library leaves BADKEY and BADSIG unsigned.
func (x *exchange) pack(reply dns.Msg) (packed []byte, mac string, err error) {
	if x.signature == nil {
		packed, err = reply.Pack()
		return packed, "", err
	}
	// The records may be the catalog's, so an append must copy them.
	reply.Extra = slices.Clip(reply.Extra)
	stamp := x.key.Stamp(&reply)
	stamp.Hdr.Name, stamp.Algorithm, stamp.Error = x.signature.Hdr.Name, x.signature.Algorithm, x.tsigError
	if x.tsigError == dns.RcodeBadTime {
		// The client can check the reply by its own clock, and learns ours.
		stamp.TimeSigned, stamp.OtherLen, stamp.OtherData = x.signature.TimeSigned, 6, fmt.Sprintf("%012x", time.Now().Unix())
	}
	if x.lastMAC != "" {
		return dns.TsigGenerateWithProvider(&reply, x.key, x.lastMAC, true)
	}
	return dns.TsigGenerateWithProvider(&reply, x.key, x.signature.MAC, false)
}
