package wire

import (
	"encoding/binary"
	"net/netip"

	"github.com/miekg/dns"
)

// The client subnet option starts with the family, the source prefix length and the
// scope prefix length (RFC 7871, section 6).
const (
	subnetSource     = 2
	subnetScope      = 3
	subnetHeaderSize = 4

	familyIPv4 = 1
	familyIPv6 = 2
)

// Subnet is the data of a well-formed client subnet option.
type Subnet []byte

// Prefix has no bits if the client withholds its address.
func (s Subnet) Prefix() netip.Prefix {
	var addr [16]byte
	copy(addr[:], s[subnetHeaderSize:])
	if binary.BigEndian.Uint16(s) == familyIPv6 {
		return netip.PrefixFrom(netip.AddrFrom16(addr), int(s[subnetSource]))
	}
	return netip.PrefixFrom(netip.AddrFrom4([4]byte(addr[:])), int(s[subnetSource]))
}

// setSubnet takes one option with a known family, a scope of 0, just the bytes of address
// that the prefix needs, and no bit set past it. Older versions of dig send family 0 for
// no address.
func (q *Query) setSubnet(data []byte) {
	if q.Subnet == nil && len(data) >= subnetHeaderSize && data[subnetScope] == 0 {
		family, bits, prefix := binary.BigEndian.Uint16(data), int(data[subnetSource]), Subnet(data).Prefix()
		known := family == familyIPv4 || family == familyIPv6 || family == 0 && bits == 0
		if known && len(data) == subnetHeaderSize+(bits+7)/8 && prefix.IsValid() && prefix == prefix.Masked() {
			q.Subnet = data
			return
		}
	}
	q.Malformed = true
}

// subnetData undoes the library's parsing, as far as that can be done.
func subnetData(option *dns.EDNS0_SUBNET) []byte {
	addr := option.Address
	if option.Family != familyIPv6 {
		addr = addr.To4()
	}
	data := append(binary.BigEndian.AppendUint16(nil, option.Family), option.SourceNetmask, option.SourceScope)
	return append(data, addr[:min(len(addr), (int(option.SourceNetmask)+7)/8)]...)
}

// CheckSubnet is for a query that [QueryOf] made from this message. The library pads an
// address that is too short and cuts one that is too long, so only the message shows it.
func (q *Query) CheckSubnet(message []byte) {
	if q.Subnet == nil {
		return
	}
	for options := optionsOf(message); len(options) > 0; {
		code, data, rest, ok := cutOption(options)
		if options = rest; !ok || code == dns.EDNS0SUBNET && len(data) != len(q.Subnet) {
			q.Malformed = true
		}
	}
}

// optionsOf returns the data of the last OPT record in a message that the library has read.
func optionsOf(message []byte) (options []byte) {
	offset := headerSize
	for range binary.BigEndian.Uint16(message[4:]) {
		_, end, err := dns.UnpackDomainName(message, offset)
		if err != nil {
			return nil
		}
		offset = end + 4
	}
	for offset < len(message) {
		rr, end, err := dns.UnpackRR(message, offset)
		if err != nil {
			break
		}
		if offset = end; rr.Header().Rrtype == dns.TypeOPT {
			options = message[end-int(rr.Header().Rdlength) : end]
		}
	}
	return options
}

// cutOption splits off the first option, if it is whole.
func cutOption(options []byte) (code uint16, data, rest []byte, ok bool) {
	if len(options) < optionHeaderSize {
		return 0, nil, nil, false
	}
	end := optionHeaderSize + int(binary.BigEndian.Uint16(options[2:]))
	if end > len(options) {
		return 0, nil, nil, false
	}
	return binary.BigEndian.Uint16(options), options[optionHeaderSize:end], options[end:], true
}

// echoSize is the room that the reply's client subnet option takes.
func (q *Query) echoSize() int {
	if q.Subnet == nil || q.Malformed || q.Version != 0 {
		return 0
	}
	return optionHeaderSize + len(q.Subnet)
}

// appendEcho repeats the query's client subnet option, with the reply's scope.
func (r *Reply) appendEcho(message []byte) []byte {
	if r.query.echoSize() == 0 {
		return message
	}
	message = AppendOption(message, dns.EDNS0SUBNET, r.query.Subnet)
	message[len(message)-len(r.query.Subnet)+subnetScope] = r.Scope
	return message
}
