package nameserver

import (
	"net/netip"
	"slices"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/record"
)

// placeholder is the name server of a zone that names none.
const placeholder record.Name = "ns.zonesmith.invalid"

// The timers of the apex records, in seconds.
const (
	// negativeTTL is short, because a name that is missing now may be there in a
	// few milliseconds.
	negativeTTL = 5
	nsTTL       = 300
	refresh     = 3600
	retry       = 600
	expire      = 14 * 24 * 3600
)

// zone is a Zone made ready for answering.
type zone struct {
	domain      record.Name
	contentsKey []byte
	clients     []netip.Prefix
	ns          []dns.RR
	// soa lacks the serial, which belongs to the contents.
	soa dns.SOA
}

func newZone(z Zone) *zone {
	header := func(typ uint16, ttl uint32) dns.RR_Header {
		return dns.RR_Header{Name: z.Domain.FQDN(), Rrtype: typ, Class: dns.ClassINET, Ttl: ttl}
	}
	servers := z.NameServers
	if len(servers) == 0 {
		servers = []record.Name{placeholder}
	}
	var ns []dns.RR
	for i, server := range servers {
		if !slices.Contains(servers[:i], server) {
			ns = append(ns, &dns.NS{Hdr: header(dns.TypeNS, nsTTL), Ns: server.FQDN()})
		}
	}
	mailbox := "hostmaster." + z.Domain
	if len(mailbox) > record.MaxNameLength {
		mailbox = z.Domain
	}
	return &zone{
		domain:      z.Domain,
		contentsKey: contentsKey(z.Domain, z.View),
		clients:     slices.Clone(z.Clients),
		ns:          ns,
		soa: dns.SOA{
			Hdr: header(dns.TypeSOA, negativeTTL), Ns: servers[0].FQDN(), Mbox: mailbox.FQDN(),
			Refresh: refresh, Retry: retry, Expire: expire, Minttl: negativeTTL,
		},
	}
}

// viewFor returns the view with the narrowest range around the client, else the
// one with no ranges, else nil. Of equals the first wins.
func viewFor(views []*zone, client netip.Addr) *zone {
	var narrowest, fallback *zone
	bits := -1
	for _, view := range views {
		if len(view.clients) == 0 && fallback == nil {
			fallback = view
		}
		for _, prefix := range view.clients {
			if prefix.Bits() > bits && prefix.Contains(client) {
				narrowest, bits = view, prefix.Bits()
			}
		}
	}
	if narrowest == nil {
		return fallback
	}
	return narrowest
}
