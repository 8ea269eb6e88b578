// Package nameserver is the authoritative DNS server of the built-in backend.
//
// A [Catalog] holds the zones as an immutable snapshot. A change derives the next
// snapshot from the last and copies one path of a tree; a query takes no lock,
// and its answer is a pure function of the snapshot, the question and the
// client's address, but for the turns of a set with weights. A [Server] adds the sockets. It never recurses.
package nameserver

import (
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver/wire"
)

// Zone says that a view of a domain is served, and to whom.
type Zone struct {
	Domain record.Name
	View   string
	// NameServers are the NS records at the apex, and the first is the SOA's. With
	// none, a placeholder stands in.
	NameServers []record.Name
	// Mailbox is as the SOA spells it. The default is hostmaster at the domain.
	Mailbox record.Name
	// Timers are DefaultTimers if they are zero.
	Timers Timers
	// Clients are the ranges that see this view. With none, it is for every client
	// that no other view of the domain takes.
	Clients []netip.Prefix
}

// Catalog is what a Server answers from. It is safe for concurrent use.
type Catalog struct {
	writing sync.Mutex
	current atomic.Pointer[snapshot]
}

// NewCatalog returns a catalog that is empty and not yet loaded.
func NewCatalog() *Catalog {
	c := &Catalog{}
	c.current.Store(&snapshot{})
	return c
}

// SetZones replaces all the zones that are served. Give the oldest first: it wins
// where two views fit a client equally well.
func (c *Catalog) SetZones(zones []Zone) {
	byDomain := map[record.Name][]Zone{}
	for _, z := range zones {
		byDomain[z.Domain] = append(byDomain[z.Domain], z)
	}
	var index zoneIndex
	for domain, views := range byDomain {
		index.setViews(wire.NameOf(domain), views)
	}
	c.update(func(s *snapshot) { s.zones = index })
}

// SetViews is SetZones for the zones of one domain. With none, the domain is no longer served.
func (c *Catalog) SetViews(domain record.Name, views []Zone) {
	c.update(func(s *snapshot) { s.zones.setViews(wire.NameOf(domain), views) })
}

// Put replaces all the sets of one name, and the serial of its zone, in one step.
// With no sets it removes the name. A set that [Check] refuses is left out.
//
// Records are kept whether or not their zone is served, so a zone that comes back
// is whole.
func (c *Catalog) Put(zone record.ZoneKey, name record.Name, sets []record.Set, serial uint32) {
	var records wire.Records
	var parts partsByType
	for _, set := range record.Sort(slices.Clone(sets)) {
		if compiled, err := compile(zone.Domain, set); err == nil {
			records, parts = slices.Concat(records, compiled), parts.with(set, compiled)
		}
	}
	id := contentsKey(zone)
	c.update(func(s *snapshot) {
		next := s.contentsOf(id)
		next.serial = serial
		if name == zone.Domain {
			next.apexRedirected = authorityBelow(records) == redirected
		}
		next.put(wire.NameOf(name), records, parts != nil)
		s.near.put(id, wire.NameOf(name), parts)
		s.contents = s.contents.With(id, next)
	})
}

// SetLoaded declares that the zones and their records are complete. Until then
// the answer is SERVFAIL, because a resolver would remember NXDOMAIN.
func (c *Catalog) SetLoaded() {
	c.update(func(s *snapshot) { s.loaded = true })
}

func (c *Catalog) update(edit func(*snapshot)) {
	c.writing.Lock()
	defer c.writing.Unlock()
	next := *c.current.Load()
	edit(&next)
	c.current.Store(&next)
}
