package nameserver

import (
	"net/netip"

	"github.com/zonesmith/zonesmith/internal/nameserver/trie"
	"github.com/zonesmith/zonesmith/internal/nameserver/wire"
)

// zoneIndex finds the zones that are served. Neither a lookup nor a change to one domain
// costs more when there are many domains.
type zoneIndex struct {
	// at has the views of each domain, oldest first.
	at trie.Map[[]*apex]
	// below counts the views of the domains below each name.
	below trie.Map[viewCount]
	// rangesBelow counts, by rangeKey, how many of those views are for a range of clients.
	rangesBelow trie.Map[int]
}

type viewCount struct {
	all int
	// open counts the views that have no ranges, and so are for any client.
	open int
}

// apex is a zone's own records in wire form. The SOAs lack the serial.
type apex struct {
	*zone
	name    wire.Name
	soa, ns wire.Records
	// denial is the SOA with the TTL of a negative answer (RFC 2308, section 3).
	denial wire.Records
}

func newApex(z *zone) (a *apex, err error) {
	a = &apex{zone: z, name: wire.NameOf(z.domain)}
	denial := z.soa
	denial.Hdr.Ttl = min(denial.Hdr.Ttl, denial.Minttl)
	if a.soa, err = wire.Pack(&z.soa); err == nil {
		a.denial, err = wire.Pack(&denial)
	}
	if err == nil {
		a.ns, err = wire.Pack(z.ns...)
	}
	return a, err
}

// setViews replaces the views of a domain. It leaves out one with a name that DNS cannot carry.
func (x *zoneIndex) setViews(domain wire.Name, zones []Zone) {
	old, _ := x.at.Get(domain)
	for _, view := range old {
		x.count(view, -1)
	}
	var views []*apex
	for _, z := range zones {
		if view, err := newApex(newZone(z)); err == nil {
			views = append(views, view)
			x.count(view, 1)
		}
	}
	x.at = withOrWithout(x.at, domain, views, len(views) > 0)
}

// count adds a view to the counts of the names above it, or with -1 takes it away.
func (x *zoneIndex) count(view *apex, delta int) {
	for name := view.name; !name.IsRoot(); {
		name = name.Parent()
		views, _ := x.below.Get(name)
		if views.all += delta; len(view.clients) == 0 {
			views.open += delta
		}
		x.below = withOrWithout(x.below, name, views, views.all > 0)
		for _, clients := range view.clients {
			key := rangeKey(nil, name, clients.Masked())
			n, _ := x.rangesBelow.Get(key)
			x.rangesBelow = withOrWithout(x.rangesBelow, key, n+delta, n+delta > 0)
		}
	}
}

func withOrWithout[V any](m trie.Map[V], key []byte, value V, keep bool) trie.Map[V] {
	if keep {
		return m.With(key, value)
	}
	return m.Without(key)
}

// rangeKey appends the key of a name and a range to a buffer.
func rangeKey(buffer []byte, name wire.Name, clients netip.Prefix) []byte {
	address := clients.Addr().As16()
	return append(append(append(buffer, name...), address[:]...), byte(clients.Addr().BitLen()), byte(clients.Bits()))
}

// viewAt returns the view of a domain that the client sees, or nil.
func (x *zoneIndex) viewAt(domain wire.Name, client netip.Addr) *apex {
	views, _ := x.at.Get(domain)
	return ViewFor(views, client, func(view *apex) []netip.Prefix { return view.clients })
}

// around returns the longest zone around a name that the client sees, or nil.
func (x *zoneIndex) around(name wire.Name, client netip.Addr) *apex {
	for ; len(name) > 0; name = name.Parent() {
		if view := x.viewAt(name, client); view != nil {
			return view
		}
	}
	return nil
}

// anyWithin reports whether the client sees a zone at or below a name.
func (x *zoneIndex) anyWithin(name wire.Name, client netip.Addr) bool {
	views, _ := x.below.Get(name)
	if views.open > 0 || x.viewAt(name, client) != nil {
		return true
	}
	if views.all == 0 {
		return false
	}
	// The buffer fits the longest key, so that a query allocates nothing.
	var buffer [300]byte
	for bits := range client.BitLen() + 1 {
		clients, _ := client.Prefix(bits) // It fails only for more bits than the address has.
		if _, found := x.rangesBelow.Get(rangeKey(buffer[:0], name, clients)); found {
			return true
		}
	}
	return false
}
