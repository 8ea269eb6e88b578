package record

import (
	"net/netip"
	"slices"
	"strings"
)

// Type is a record type in upper case. Foreign records may have any type.
type Type string

// The types that Zonesmith publishes or has rules for.
const (
	A     Type = "A"
	AAAA  Type = "AAAA"
	CAA   Type = "CAA"
	CNAME Type = "CNAME"
	DNAME Type = "DNAME"
	DS    Type = "DS"
	HTTPS Type = "HTTPS"
	MX    Type = "MX"
	NAPTR Type = "NAPTR"
	NS    Type = "NS"
	PTR   Type = "PTR"
	SOA   Type = "SOA"
	SRV   Type = "SRV"
	SVCB  Type = "SVCB"
	TLSA  Type = "TLSA"
	TXT   Type = "TXT"
)

// typeFacts is one row of the table of record types.
type typeFacts struct {
	typ Type
	// pointsTo says what targetCIDRs and targetDomains judge. A type that does not state it
	// cannot be published.
	pointsTo destination
	// hostField is the position of the host name among a value's fields, counted from 1, or 0
	// if there is none. That field is folded to lower case; letter case counts in the others.
	hostField int
	// syntax says how [ParseValue] reads what people type.
	syntax syntax
	// check, if set, refuses a well-formed value that DNS servers would not load.
	check func(Target) error
	// directsTraffic types decide where a name's traffic goes.
	directsTraffic bool
	// shareable types can have their targets pooled by several clusters.
	shareable bool
}

// types is the table, in the order in which messages list them.
var types = []typeFacts{
	{typ: A, pointsTo: toAddress, syntax: addressSyntax, directsTraffic: true, shareable: true},
	{typ: AAAA, pointsTo: toAddress, syntax: addressSyntax, directsTraffic: true, shareable: true},
	{typ: CAA, pointsTo: nowhere, check: checkCAA, shareable: true},
	{typ: CNAME, pointsTo: toHost, hostField: 1, syntax: hostSyntax, directsTraffic: true},
	{typ: DNAME, pointsTo: toHost, hostField: 1, syntax: hostSyntax},
	{typ: DS, pointsTo: nowhere, check: checkDS},
	{typ: HTTPS, pointsTo: toHostAndHints, hostField: 2, check: checkBinding, directsTraffic: true, shareable: true},
	{typ: MX, pointsTo: toHost, hostField: 2, shareable: true},
	{typ: NAPTR, pointsTo: toHostOrRegexp, hostField: 6, check: checkNAPTR, shareable: true},
	{typ: NS, pointsTo: toHost, hostField: 1, syntax: hostSyntax},
	{typ: PTR, pointsTo: toHost, hostField: 1, syntax: hostSyntax, shareable: true},
	{typ: SRV, pointsTo: toHost, hostField: 4, shareable: true},
	{typ: SVCB, pointsTo: toHostAndHints, hostField: 2, check: checkBinding, shareable: true},
	{typ: TLSA, pointsTo: nowhere, check: checkTLSA, shareable: true},
	{typ: TXT, pointsTo: nowhere, syntax: textSyntax, shareable: true},
}

var unknownType typeFacts

// facts returns the zero row for a type that is not in the table.
func (t Type) facts() *typeFacts {
	for i := range types {
		if types[i].typ == t {
			return &types[i]
		}
	}
	return &unknownType
}

// Types lists the types that can be published.
func Types() []Type {
	publishable := make([]Type, 0, len(types))
	for _, row := range types {
		if row.pointsTo != unstated {
			publishable = append(publishable, row.typ)
		}
	}
	return publishable
}

// DirectsTraffic reports whether records of this type decide where the name's traffic goes.
func (t Type) DirectsTraffic() bool { return t.facts().directsTraffic }

// Shareable reports whether several clusters can pool their targets in the set.
func (s Set) Shareable() bool { return s.Type.facts().shareable && !s.Alias && s.ID == "" }

// destination is where the records of a type send clients.
type destination uint8

const (
	unstated destination = iota
	nowhere
	toAddress
	toHost
	// toHostAndHints is a host name, and the addresses in ipv4hint and ipv6hint.
	toHostAndHints
	// toHostOrRegexp is a host name, or a rule by which the client computes a destination.
	toHostOrRegexp
)

// Destinations returns the addresses and host names that the set's records send clients
// to. A destination that cannot be told is the zero Addr, which lies in no range.
func (s Set) Destinations() (addrs []netip.Addr, hosts []Name) {
	row := s.Type.facts()
	if s.Alias {
		row = CNAME.facts()
	}
	for _, t := range s.Targets {
		switch row.pointsTo {
		case nowhere:
		case unstated:
			addrs = append(addrs, netip.Addr{})
		case toAddress:
			addr, _ := netip.ParseAddr(t.Value)
			addrs = append(addrs, addr)
		case toHost, toHostAndHints, toHostOrRegexp:
			fields := splitFields(t.Value)
			// A NAPTR's regexp is the field before its host name.
			if len(fields) < row.hostField || row.pointsTo == toHostOrRegexp && fields[row.hostField-2] != `""` {
				addrs = append(addrs, netip.Addr{})
				continue
			}
			hosts = append(hosts, StoredName(fields[row.hostField-1]))
			addrs = append(addrs, hints(fields[row.hostField:])...)
		}
	}
	// As a host name the root means "this name" or "no service".
	return addrs, slices.DeleteFunc(hosts, func(host Name) bool { return host == "" })
}

// hints returns the addresses among the parameters of a service binding.
func hints(params []string) (addrs []netip.Addr) {
	for _, param := range params {
		if key, list, _ := strings.Cut(param, "="); key == "ipv4hint" || key == "ipv6hint" {
			for text := range strings.SplitSeq(strings.Trim(list, `"`), ",") {
				addr, _ := netip.ParseAddr(text)
				addrs = append(addrs, addr)
			}
		}
	}
	return addrs
}
