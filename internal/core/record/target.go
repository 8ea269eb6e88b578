package record

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/miekg/dns"
)

// Target is one record of a set.
type Target struct {
	// Value is the record's data in canonical zone file syntax, host names with
	// their final dot: `192.0.2.1`, `10 mail.example.com.`, `"some text"`.
	Value string
	// AvailabilityZone is where the target runs, if that is known.
	AvailabilityZone string
}

// AddressTarget returns the A or AAAA target for an address.
func AddressTarget(addr netip.Addr) (Type, Target) {
	addr = addr.Unmap().WithZone("")
	if addr.Is4() {
		return A, Target{Value: addr.String()}
	}
	return AAAA, Target{Value: addr.String()}
}

// HostTarget returns the CNAME, NS or PTR target for a host name.
func HostTarget(host Name) Target { return Target{Value: host.FQDN()} }

// SortTargets sorts targets by value, drops repeats and returns the rest.
func SortTargets(targets []Target) []Target {
	slices.SortStableFunc(targets, func(a, b Target) int { return cmp.Compare(a.Value, b.Value) })
	return slices.CompactFunc(targets, func(a, b Target) bool { return a.Value == b.Value })
}

// ParseTarget reads the data of one record in zone file syntax.
func ParseTarget(t Type, text string) (Target, error) {
	if t == A {
		if addr, err := netip.ParseAddr(text); err == nil && addr.Is4() {
			return Target{Value: text}, nil // An IPv4 address has only one spelling, so the text is canonical.
		}
	}
	rr, err := parseRR(t, text)
	if err != nil {
		return Target{}, err
	}
	// Only a trip through the wire form settles how escapes are spelled.
	wire := make([]byte, dns.Len(rr)+1)
	n, err := dns.PackRR(rr, wire, 0, nil, false)
	if err == nil {
		rr, _, err = dns.UnpackRR(wire[:n], 0)
	}
	if err != nil {
		return Target{}, fmt.Errorf("it does not fit in a %s record: %w", t, err)
	}
	// The generic syntax, \# 0, can make a record with no data, which cannot be spelled.
	target := targetOf(rr)
	if _, err := parseRR(t, target.Value); err != nil {
		return Target{}, err
	}
	return target, nil
}

// parseRR makes a record at the root from its data alone.
func parseRR(t Type, text string) (dns.RR, error) {
	if addr, err := netip.ParseAddr(text); t == A && err == nil && addr.Is4() {
		// Most records are these, and setting up a zone parser costs more than all else.
		return &dns.A{Hdr: dns.RR_Header{Name: ".", Rrtype: dns.TypeA, Class: dns.ClassINET}, A: addr.AsSlice()}, nil
	}
	// A line end would let the text add records or directives of its own.
	if strings.ContainsAny(text, "\r\n") {
		return nil, errors.New("it spans several lines; give one value for each record")
	}
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("it is empty")
	}
	parser := dns.NewZoneParser(strings.NewReader(". 0 IN "+string(t)+" "+text+"\n"), ".", "")
	rr, ok := parser.Next()
	switch {
	case !ok:
		return nil, fmt.Errorf("it is not the data of a %s record", t)
	case parser.Comment() != "":
		return nil, errors.New(`it has a ";" outside quotes`)
	}
	return withEscapes(rr), nil
}
