// Package near tells which availability zone an address or a subnet is in, and how far
// around it the same is true.
package near

import (
	"cmp"
	"net/netip"
	"slices"
	"sort"
)

// Range puts addresses in an availability zone.
type Range struct {
	// Prefix is valid and masked.
	Prefix           netip.Prefix
	AvailabilityZone string
}

// Table is immutable. Of the ranges around an address, the narrowest decides.
type Table struct {
	// spans cover both families, in order. Neighbours in one family differ in their
	// availability zone.
	spans []span
}

// span reaches from its first address to that of the next.
type span struct {
	first            netip.Addr
	availabilityZone string
}

// NewTable takes ranges in any order. Of two with one prefix, the first wins.
func NewTable(ranges []Range) *Table {
	// With the whole of each family as a range, every address is in one.
	ranges = slices.Concat(ranges, []Range{
		{Prefix: netip.PrefixFrom(netip.IPv4Unspecified(), 0)}, {Prefix: netip.PrefixFrom(netip.IPv6Unspecified(), 0)},
	})
	slices.SortStableFunc(ranges, func(a, b Range) int {
		return cmp.Or(a.Prefix.Addr().Compare(b.Prefix.Addr()), cmp.Compare(a.Prefix.Bits(), b.Prefix.Bits()))
	})
	ranges = slices.CompactFunc(ranges, func(a, b Range) bool { return a.Prefix == b.Prefix })
	t := &Table{}
	for len(ranges) > 0 {
		ranges = t.cover(ranges[0], ranges[1:])
	}
	return t
}

// cover adds the spans of a range and of those within it, which come first in the rest.
// It returns the others.
func (t *Table) cover(outer Range, rest []Range) []Range {
	t.begin(outer.Prefix.Addr(), outer.AvailabilityZone)
	for len(rest) > 0 && outer.Prefix.Contains(rest[0].Prefix.Addr()) {
		inner := rest[0]
		rest = t.cover(inner, rest[1:])
		if after := last(inner.Prefix).Next(); outer.Prefix.Contains(after) {
			t.begin(after, outer.AvailabilityZone)
		}
	}
	return rest
}

// begin starts a span, in place of one that it leaves empty.
func (t *Table) begin(first netip.Addr, availabilityZone string) {
	if n := len(t.spans); n > 0 && t.spans[n-1].first == first {
		t.spans = t.spans[:n-1]
	}
	if n := len(t.spans); n == 0 || first.IsUnspecified() || t.spans[n-1].availabilityZone != availabilityZone {
		t.spans = append(t.spans, span{first, availabilityZone})
	}
}

// Locate returns the availability zone of an address, or "".
func (t *Table) Locate(addr netip.Addr) string {
	if !addr.IsValid() {
		return ""
	}
	return t.spans[t.spanOf(addr)].availabilityZone
}

// LocateSubnet returns the availability zone that the whole of a masked subnet is in, or
// "". The scope is the length of the widest prefix around the subnet for which that holds.
// If the subnet's addresses differ it is a whole address's length, which tells a resolver
// that the subnet was too wide (RFC 7871, section 7.2.1).
func (t *Table) LocateSubnet(subnet netip.Prefix) (availabilityZone string, scope int) {
	addr := subnet.Addr()
	i := t.spanOf(addr)
	scope = sort.Search(subnet.Bits()+1, func(bits int) bool {
		around := netip.PrefixFrom(addr, bits).Masked()
		return !around.Addr().Less(t.spans[i].first) && (i+1 == len(t.spans) || !around.Contains(t.spans[i+1].first))
	})
	if scope > subnet.Bits() {
		return "", addr.BitLen()
	}
	return t.spans[i].availabilityZone, scope
}

func (t *Table) spanOf(addr netip.Addr) int {
	return sort.Search(len(t.spans), func(i int) bool { return addr.Less(t.spans[i].first) }) - 1
}

// last returns a prefix's highest address.
func last(prefix netip.Prefix) netip.Addr {
	bytes := prefix.Addr().AsSlice()
	for bit := prefix.Bits(); bit < 8*len(bytes); bit++ {
		bytes[bit/8] |= 0x80 >> (bit % 8)
	}
	addr, _ := netip.AddrFromSlice(bytes)
	return addr
}
