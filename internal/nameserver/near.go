package nameserver

import (
	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/nameserver/near"
	"github.com/zonesmith/zonesmith/internal/nameserver/wire"
	"github.com/zonesmith/zonesmith/internal/record"
)

// NearZone says that a view of a domain gives near answers, and where its clients are.
type NearZone struct {
	Domain  record.Name
	View    string
	Clients *near.Table
}

// SetNear replaces the zones that give near answers. It touches no record.
func (c *Catalog) SetNear(zones []NearZone) {
	tables := make(map[string]*near.Table, len(zones))
	for _, z := range zones {
		tables[string(contentsKey(z.Domain, z.View))] = z.Clients
	}
	c.update(func(s *snapshot) { s.near = tables })
}

// nearSets has, for each of a name's address sets that lies in several availability
// zones, the records in each. They are kept whether or not the zone gives near answers.
type nearSets map[uint16]map[string]wire.Records

// with adds a set, whose records are in the order of its targets, if it is such a one.
func (n nearSets) with(set record.Set, records wire.Records) nearSets {
	if !set.Spread() {
		return n
	}
	typ, parts := records.Type(), map[string]wire.Records{}
	for _, target := range set.Targets {
		var one wire.Record
		if one, records = records.Cut(); target.AvailabilityZone != "" {
			parts[target.AvailabilityZone] = append(parts[target.AvailabilityZone], one...)
		}
	}
	if n == nil {
		n = nearSets{}
	}
	n[typ] = parts
	return n
}

// varies returns where the clients are, if the answer from a node's set depends on that.
func (l *lookup) varies(n node, typ uint16) *near.Table {
	if n.near == nil || n.near[typ] == nil {
		return nil
	}
	return l.near[string(l.apex.contentsKey)]
}

// nearest returns the part of a node's set that is in the client's availability zone, or
// else all of it. This is the only use of the client subnet, which anyone can forge.
func (l *lookup) nearest(n node, set wire.Records) wire.Records {
	clients := l.varies(n, set.Type())
	var availabilityZone string
	switch {
	case clients == nil:
	case l.subnet == nil:
		availabilityZone = clients.Locate(l.client)
	case l.subnet.Prefix().Bits() > 0:
		// Without bits the answer has scope 0, and so must suit everyone.
		var scope int
		availabilityZone, scope = clients.LocateSubnet(l.subnet.Prefix())
		l.reply.Scope = uint8(scope)
	}
	if part := n.near[set.Type()][availabilityZone]; len(part) > 0 {
		return part
	}
	return set
}

// offerHost offers those of a host's address sets that are the same for all clients. A
// scope covers only the answer section (RFC 7871, section 7.3.1).
func (l *lookup) offerHost(host wire.Name, n node) {
	for _, typ := range [...]uint16{dns.TypeA, dns.TypeAAAA} {
		if l.varies(n, typ) == nil {
			l.reply.Offer(wire.Additional, host, n.records.Set(typ))
		}
	}
}
