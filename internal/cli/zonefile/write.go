// Package zonefile turns record sets into zone files (RFC 1035, section 5), and zone
// files into DNSNames.
package zonefile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// placeholder is the name server of a zone that has none that a server would load.
const placeholder = "ns.zonesmith.invalid."

// Format returns a zone file. Backends do not give their SOA, so it has one of our
// making. What a zone file cannot say, such as an alias, is kept as a comment.
func Format(domain record.Name, sets []record.Set, nameServers []record.Name) string {
	sets = record.Sort(slices.DeleteFunc(slices.Clone(sets), func(s record.Set) bool { return !s.Live() || !s.Name.Within(domain) }))
	apex := record.Set{Name: domain, Type: record.NS, TTL: 3600}
	for _, name := range nameServers {
		apex.Targets = append(apex.Targets, record.HostTarget(name))
	}
	if i := slices.IndexFunc(sets, func(s record.Set) bool { return s.Name == domain && s.Type == record.NS }); i >= 0 {
		apex = sets[i]
		sets = slices.Delete(sets, i, i+1)
	}

	var text strings.Builder
	fmt.Fprintf(&text, "; Exported by Zonesmith, without markers. The SOA is not the backend's.\n$ORIGIN %s\n", domain.FQDN())
	apex.Targets = slices.DeleteFunc(slices.Clone(apex.Targets), func(t record.Target) bool {
		host := record.StoredName(t.Value)
		lame := host.Within(domain) && !slices.ContainsFunc(sets, func(s record.Set) bool {
			return s.Name == host && !s.Alias && (s.Type == record.A || s.Type == record.AAAA)
		})
		if lame {
			fmt.Fprintf(&text, "; Left out, as it has no address in the zone: NS %+q\n", t.Value)
		}
		return lame
	})
	if !apex.Live() {
		apex.Targets = []record.Target{{Value: placeholder}}
	}
	mailbox := "hostmaster." + domain.FQDN()
	if strings.ContainsAny(mailbox, "/_") {
		// BIND does not load a zone whose mailbox is not at a valid host name.
		mailbox = "hostmaster.zonesmith.invalid."
	}
	fmt.Fprintln(&text, &dns.SOA{
		Hdr: dns.RR_Header{Name: domain.FQDN(), Rrtype: dns.TypeSOA, Class: dns.ClassINET, Ttl: apex.TTL},
		Ns:  apex.Targets[0].Value, Mbox: mailbox,
		Serial: 1, Refresh: 3600, Retry: 600, Expire: 1209600, Minttl: 60,
	})

	var last record.Set
	for _, s := range slices.Insert(sets, 0, apex) {
		switch rrs, err := s.RRs(); {
		case s.Alias:
			fmt.Fprintf(&text, "; Left out, as an alias: %+q\n", s)
		case s.Name == last.Name && s.Type == last.Type:
			fmt.Fprintf(&text, "; Left out, as one more set of a routing policy: %+q\n", s)
		case err != nil:
			fmt.Fprintf(&text, "; Left out, as zone files cannot spell it: %+q\n", s)
		default:
			for _, rr := range rrs {
				fmt.Fprintf(&text, "%s%s\n", rr, holderComment(s))
			}
			last = s
		}
	}
	return text.String()
}

func holderComment(s record.Set) string {
	if s.Owner.Holder == (record.Object{}) {
		return ""
	}
	holders := s.Owner.Holder.String()
	if s.Shared() {
		shares := make([]string, len(s.Shares))
		for i, share := range s.Shares {
			shares[i] = fmt.Sprintf("%s (owner %s)", share.Owner.Holder, share.Owner.ID)
		}
		holders = "shared by " + strings.Join(shares, ", ")
	}
	// Whoever can write to the zone can write a marker.
	return " ; " + strings.Trim(strconv.QuoteToASCII(holders), `"`)
}
