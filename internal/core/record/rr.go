package record

import (
	"fmt"
	"strings"

	"github.com/miekg/dns"
)

// RRs returns the set's records as the DNS library has them.
func (s Set) RRs() ([]dns.RR, error) {
	rrs := make([]dns.RR, len(s.Targets))
	for i, t := range s.Targets {
		rr, err := parseRR(s.Type, t.Value)
		if err != nil {
			return nil, fmt.Errorf("value %q of %s: %w", t.Value, s.Name, err)
		}
		rr.Header().Name, rr.Header().Ttl = s.Name.FQDN(), s.TTL
		rrs[i] = rr
	}
	return rrs, nil
}

// Verbatim is a record whose host name [FromRRs] leaves in the letter case that it has.
type Verbatim struct{ dns.RR }

// FromRRs groups records into sorted sets. Where the TTLs of one set differ the
// lowest counts (RFC 2181, section 5.2).
func FromRRs(rrs []dns.RR) []Set {
	index := make(map[Key]int, len(rrs))
	var sets []Set
	for _, rr := range rrs {
		h := rr.Header()
		k := Key{Name: StoredName(h.Name), Type: Type(dns.Type(h.Rrtype).String())}
		i, ok := index[k]
		if !ok {
			i, index[k] = len(sets), len(sets)
			sets = append(sets, Set{Name: k.Name, Type: k.Type, TTL: h.Ttl})
		}
		sets[i].TTL = min(sets[i].TTL, h.Ttl)
		sets[i].Targets = append(sets[i].Targets, targetOf(rr))
	}
	for i := range sets {
		sets[i].Targets = SortTargets(sets[i].Targets)
	}
	return Sort(sets)
}

// targetOf spells a record's data canonically. Letter case counts in text, but
// not in host names.
func targetOf(rr dns.RR) Target {
	rr = withEscapes(rr)
	// The header is four fields that end in tabs; a tab in a name is escaped.
	fields := strings.SplitN(rr.String(), "\t", 5)
	value := strings.Clone(fields[len(fields)-1]) // A substring would keep the header in memory.
	_, verbatim := rr.(Verbatim)
	if at := Type(dns.Type(rr.Header().Rrtype).String()).facts().hostField; at > 0 && !verbatim && value != strings.ToLower(value) {
		if parts := splitFields(value); len(parts) >= at {
			parts[at-1] = strings.ToLower(parts[at-1])
			value = strings.Join(parts, " ")
		}
	}
	return Target{Value: value}
}

// withEscapes makes up for a fault of the DNS library. It unpacks a CAA value as plain bytes, yet
// prints and packs one as text with escapes, so each trip would lose backslashes. A value is in plain
// bytes if it has just the length that it had on the wire.
func withEscapes(rr dns.RR) dns.RR {
	const flagsAndTagLength = 2
	caa, ok := rr.(*dns.CAA)
	if !ok || int(caa.Hdr.Rdlength) != flagsAndTagLength+len(caa.Tag)+len(caa.Value) {
		return rr
	}
	escaped := *caa
	escaped.Hdr.Rdlength, escaped.Value = 0, strings.ReplaceAll(caa.Value, `\`, `\\`)
	return &escaped
}
