package wire

import (
	"encoding/binary"
	"encoding/hex"

	"github.com/miekg/dns"
)

const (
	headerSize = 12
	// optSize is that of an OPT record with no options.
	optSize = 1 + fixedSize
	// optionHeaderSize is that of an option's code and length.
	optionHeaderSize = 4
)

// The header's flags.
const (
	flagReply            = 1 << 15
	flagAuthoritative    = 1 << 10
	flagTruncated        = 1 << 9
	flagRecursionDesired = 1 << 8
	flagCheckingDisabled = 1 << 4
	opcodeShift          = 11
	opcodeMask           = 0xf << opcodeShift
	codeMask             = 0xf
	// flagDNSSECOK is in the OPT record.
	flagDNSSECOK = 1 << 15
)

// Query is what the reply to a message depends on.
type Query struct {
	id uint16
	// flags are those that a reply repeats.
	flags uint16

	// Name is as it was asked, or nil if there is no question.
	Name        Name
	Type, Class uint16
	// Malformed says that the message breaks a rule of the format.
	Malformed bool

	// EDNS says that there is an OPT record, which the other fields are from.
	EDNS     bool
	Version  uint8
	UDPSize  uint16
	dnssecOK bool
	// Cookie is nil, or the client's cookie and perhaps a server's.
	Cookie []byte
	// Subnet is nil, or where a resolver says that its client is.
	Subnet Subnet
}

// Opcode says what kind of message it is.
func (q *Query) Opcode() int { return int(q.flags & opcodeMask >> opcodeShift) }

// IsQuery reports whether a message has a whole header, and is not a reply. Two
// servers that answered replies could send each other messages for ever.
func IsQuery(message []byte) bool {
	return len(message) >= headerSize && binary.BigEndian.Uint16(message[2:])&flagReply == 0
}

// Code returns the part of a reply's code that is in the header.
func Code(reply []byte) int {
	if len(reply) < headerSize {
		return dns.RcodeServerFailure
	}
	return int(reply[3] & codeMask)
}

// ParseHeader is for a message that [IsQuery], of which nothing more can be read.
func (q *Query) ParseHeader(message []byte) {
	const repeated = opcodeMask | flagRecursionDesired | flagCheckingDisabled
	*q = Query{id: binary.BigEndian.Uint16(message), flags: binary.BigEndian.Uint16(message[2:]) & repeated, Malformed: true}
}

// ParseCommon reports whether a message that [IsQuery] is the common query: one
// question that asks for no transfer, and perhaps an OPT record with no option but
// a cookie and a client subnet. If so, q is that query, and points into the message.
func (q *Query) ParseCommon(message []byte) bool {
	const oneQuestion, andOPT = 1 << 48, 1<<48 | 1
	q.ParseHeader(message)
	counts := binary.BigEndian.Uint64(message[4:])
	if q.Opcode() != dns.OpcodeQuery || counts != oneQuestion && counts != andOPT {
		return false
	}
	q.Name = nameAt(message[headerSize:])
	rest := message[headerSize+len(q.Name):]
	if q.Name == nil || len(rest) < 4 {
		return false
	}
	q.Type, q.Class = binary.BigEndian.Uint16(rest), binary.BigEndian.Uint16(rest[2:])
	if q.Malformed = q.Class == 0; q.Type == dns.TypeAXFR || q.Type == dns.TypeIXFR {
		return false
	}
	if counts == oneQuestion {
		return len(rest) == 4
	}
	return q.parseOPT(rest[4:])
}

// parseOPT reads the root's name, the type, the UDP size, a byte of code, the
// version, the flags, the options' length and the options.
func (q *Query) parseOPT(opt []byte) bool {
	if len(opt) < optSize || opt[0] != 0 || binary.BigEndian.Uint16(opt[1:]) != dns.TypeOPT ||
		int(binary.BigEndian.Uint16(opt[9:])) != len(opt)-optSize {
		return false
	}
	q.EDNS, q.UDPSize, q.Version = true, binary.BigEndian.Uint16(opt[3:]), opt[6]
	q.dnssecOK = binary.BigEndian.Uint16(opt[7:])&flagDNSSECOK != 0
	for options := opt[optSize:]; len(options) > 0; {
		code, data, rest, ok := cutOption(options)
		switch options = rest; {
		case ok && code == dns.EDNS0COOKIE && q.Cookie == nil:
			q.setCookie(data)
		case ok && code == dns.EDNS0SUBNET && q.Version == 0:
			q.setSubnet(data)
		default:
			return false
		}
	}
	return true
}

// setCookie takes 8 bytes of the client's, and none or 8 to 32 of a server's
// (RFC 7873, section 5.2.2).
func (q *Query) setCookie(cookie []byte) {
	if n := len(cookie); n == 8 || 16 <= n && n <= 40 {
		q.Cookie = cookie
	} else {
		q.Malformed = true
	}
}

// QueryOf takes any message. Options that it does not know are left out.
func QueryOf(message *dns.Msg) Query {
	q := Query{id: message.Id, flags: uint16(message.Opcode<<opcodeShift) & opcodeMask}
	if message.RecursionDesired {
		q.flags |= flagRecursionDesired
	}
	if message.CheckingDisabled {
		q.flags |= flagCheckingDisabled
	}
	if len(message.Question) > 0 {
		question := message.Question[0]
		q.Name, q.Type, q.Class = packName(question.Name), question.Qtype, question.Qclass
		// The library reads a question that is cut short as one of class 0.
		q.Malformed = len(message.Question) > 1 || q.Name == nil || q.Class == 0
	}
	for _, rr := range message.Extra {
		if opt, ok := rr.(*dns.OPT); ok {
			q.Malformed = q.Malformed || q.EDNS || opt.Hdr.Name != "."
			q.setOPT(opt)
		}
	}
	return q
}

func (q *Query) setOPT(opt *dns.OPT) {
	q.EDNS, q.UDPSize, q.Version, q.dnssecOK = true, opt.UDPSize(), opt.Version(), opt.Do()
	for _, option := range opt.Option {
		// Only the first counts (RFC 7873, section 5.2).
		if cookie, ok := option.(*dns.EDNS0_COOKIE); ok && q.Cookie == nil {
			data, _ := hex.DecodeString(cookie.Cookie) // What is not hex is too short.
			q.setCookie(data)
		}
		if subnet, ok := option.(*dns.EDNS0_SUBNET); ok {
			q.setSubnet(subnetData(subnet))
		}
	}
}
