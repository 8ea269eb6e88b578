package nameserver

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// placeholder is the name server of a zone that names none.
const placeholder record.Name = "ns.zonesmith.invalid"

// Timers are the times in the records at a zone's apex, in seconds.
type Timers struct {
	Refresh, Retry, Expire     uint32
	NegativeTTL, NameServerTTL uint32
}

// DefaultTimers has a short NegativeTTL, because a name that is missing now may be
// there in a few milliseconds.
func DefaultTimers() Timers {
	return Timers{Refresh: 3600, Retry: 600, Expire: 14 * 24 * 3600, NegativeTTL: 5, NameServerTTL: 300}
}

func (z Zone) timers() Timers { return cmp.Or(z.Timers, DefaultTimers()) }

func (z Zone) servers() []record.Name {
	if len(z.NameServers) == 0 {
		return []record.Name{placeholder}
	}
	return z.NameServers
}

// SOA returns the zone's SOA record at a serial.
func (z Zone) SOA(serial uint32) *dns.SOA {
	mailbox := cmp.Or(z.Mailbox, "hostmaster."+z.Domain)
	if z.Mailbox == "" && len(mailbox) > record.MaxNameLength {
		mailbox = z.Domain
	}
	t := z.timers()
	return &dns.SOA{
		Hdr: z.header(dns.TypeSOA, t.NegativeTTL), Ns: z.servers()[0].FQDN(), Mbox: mailbox.FQDN(),
		Serial: serial, Refresh: t.Refresh, Retry: t.Retry, Expire: t.Expire, Minttl: t.NegativeTTL,
	}
}

// NS returns the NS records at the zone's apex.
func (z Zone) NS() (ns []dns.RR) {
	servers := z.servers()
	for i, server := range servers {
		if !slices.Contains(servers[:i], server) {
			ns = append(ns, &dns.NS{Hdr: z.header(dns.TypeNS, z.timers().NameServerTTL), Ns: server.FQDN()})
		}
	}
	return ns
}

func (z Zone) header(typ uint16, ttl uint32) dns.RR_Header {
	return dns.RR_Header{Name: z.Domain.FQDN(), Rrtype: typ, Class: dns.ClassINET, Ttl: ttl}
}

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
	return &zone{
		domain:      z.Domain,
		contentsKey: contentsKey(record.ZoneKey{Domain: z.Domain, View: z.View}),
		clients:     slices.Clone(z.Clients),
		ns:          z.NS(),
		soa:         *z.SOA(0),
	}
}

// ViewFor returns the view with the narrowest range around the client, else the
// one with no ranges, else nil. Of equals the first wins.
func ViewFor[V any](views []*V, client netip.Addr, ranges func(*V) []netip.Prefix) *V {
	var narrowest, fallback *V
	bits := -1
	for _, view := range views {
		clients := ranges(view)
		if len(clients) == 0 && fallback == nil {
			fallback = view
		}
		for _, prefix := range clients {
			if prefix.Bits() > bits && prefix.Contains(client) {
				narrowest, bits = view, prefix.Bits()
			}
		}
	}
	return cmp.Or(narrowest, fallback)
}
