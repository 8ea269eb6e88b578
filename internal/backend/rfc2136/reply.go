package rfc2136

import (
	"encoding/binary"
	"encoding/hex"
	"slices"

	"github.com/miekg/dns"
)

// The layout of a message (RFC 1035, section 4.1).
const (
	questionCountAt   = 4
	answerCountAt     = 6
	authorityCountAt  = 8
	additionalCountAt = 10
	headerSize        = 12

	questionFieldsSize = 4
	recordFieldsSize   = 10
)

// reply is as much of a server's message as we need.
type reply struct {
	dns.MsgHdr
	answers []dns.RR
	tsig    *dns.TSIG
	// covered is the message as it was before it was signed.
	covered []byte
}

// parseReply reads a message record by record, where the DNS library would give
// up on all of it for one whose data it does not accept.
func parseReply(wire []byte) (reply, error) {
	var header dns.Msg
	if len(wire) < headerSize || header.Unpack(wire[:headerSize]) != nil || !header.Response {
		return reply{}, errGarbled
	}
	count := func(at int) int { return int(binary.BigEndian.Uint16(wire[at:])) }
	r := reply{MsgHdr: header.MsgHdr, covered: wire}

	at := headerSize
	for range count(questionCountAt) {
		_, end, err := dns.UnpackDomainName(wire, at)
		if err != nil {
			return reply{}, errGarbled
		}
		at = end + questionFieldsSize
	}
	records := count(answerCountAt) + count(authorityCountAt) + count(additionalCountAt)
	for i := range records {
		rr, end, ok := parseRecord(wire, at)
		if !ok {
			return reply{}, errGarbled
		}
		if tsig, ok := rr.(*dns.TSIG); ok && i == records-1 && count(additionalCountAt) > 0 {
			r.tsig, r.covered = tsig, slices.Clone(wire[:at])
			binary.BigEndian.PutUint16(r.covered, tsig.OrigId)
			addToCount(r.covered[additionalCountAt:], -1)
		} else if i < count(answerCountAt) {
			r.answers = append(r.answers, rr)
		}
		at = end
	}
	return r, nil
}

// parseRecord keeps data that the library cannot parse as opaque bytes.
func parseRecord(wire []byte, at int) (rr dns.RR, end int, ok bool) {
	name, at, err := dns.UnpackDomainName(wire, at)
	if err != nil || at+recordFieldsSize > len(wire) {
		return nil, 0, false
	}
	header := dns.RR_Header{
		Name:     name,
		Rrtype:   binary.BigEndian.Uint16(wire[at:]),
		Class:    binary.BigEndian.Uint16(wire[at+2:]),
		Ttl:      binary.BigEndian.Uint32(wire[at+4:]),
		Rdlength: binary.BigEndian.Uint16(wire[at+8:]),
	}
	at += recordFieldsSize
	if end = at + int(header.Rdlength); end > len(wire) {
		return nil, 0, false
	}
	if rr, _, err = dns.UnpackRRWithHeader(header, wire[:end], at); err != nil {
		rr = &dns.RFC3597{Hdr: header, Rdata: hex.EncodeToString(wire[at:end])}
	}
	return rr, end, true
}

// failed reports whether the server turned the request down.
func (r reply) failed() bool {
	return r.Rcode != dns.RcodeSuccess || r.tsig != nil && r.tsig.Error != dns.RcodeSuccess
}

// code names the reply's result as the server's log would.
func (r reply) code() string { return dns.RcodeToString[r.Rcode] }
