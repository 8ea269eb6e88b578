package record

import (
	"math/bits"
	"net/netip"
	"strconv"
	"strings"

	"github.com/miekg/dns"
)

// IsReverse reports whether the name lies under in-addr.arpa or ip6.arpa.
func (n Name) IsReverse() bool { return n.Within("in-addr.arpa") || n.Within("ip6.arpa") }

// ReverseName returns the name at which resolvers look for an address's PTR record.
func ReverseName(addr netip.Addr) Name {
	name, _ := dns.ReverseAddr(addr.WithZone("").String()) // It fails only for the zero Addr, which gets the root.
	return StoredName(name)
}

// ClasslessName returns the name of an address's PTR record in a zone for less than a /24, such as
// 128/25.2.0.192.in-addr.arpa (RFC 2317). It reports false for any other zone, and for an address
// outside the zone's range.
func ClasslessName(zone Name, addr netip.Addr) (_ Name, ok bool) {
	label, network := zone.Cut()
	if !addr.Is4() || network != ReverseName(addr).Parent() {
		return "", false
	}
	host := uint64(addr.As4()[3])
	first, last, ok := classlessRange(label)
	if !ok || host < first || host > last {
		return "", false
	}
	return Name(strconv.FormatUint(host, 10)+".") + zone, true
}

// classlessRange reads the three spellings in use: 128/25, 128-25 and 128-255. A label such as 0-31
// could be either of the last two, and is a range if that range is a CIDR block.
func classlessRange(label string) (first, last uint64, ok bool) {
	left, right, slash := strings.Cut(label, "/")
	if !slash {
		left, right, _ = strings.Cut(label, "-")
	}
	first, firstErr := strconv.ParseUint(left, 10, 8)
	second, secondErr := strconv.ParseUint(right, 10, 8)
	if firstErr != nil || secondErr != nil {
		return 0, 0, false
	}
	isBlock := second >= first && bits.OnesCount64(second-first+1) == 1 && first%(second-first+1) == 0
	if second >= 24 && second <= 32 && (slash || !isBlock) {
		if size := uint64(1) << (32 - second); first%size == 0 {
			return first, first + size - 1, true
		}
	}
	return first, second, !slash && second >= first
}
