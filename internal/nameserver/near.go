package nameserver

import (
	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver/near"
	"github.com/zonesmith/zonesmith/internal/nameserver/trie"
	"github.com/zonesmith/zonesmith/internal/nameserver/wire"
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
		tables[string(contentsKey(record.ZoneKey{Domain: z.Domain, View: z.View}))] = z.Clients
	}
	c.update(func(s *snapshot) { s.near.clients = tables })
}

// nearIndex is a snapshot's part for near answers. Both are by contentsKey.
type nearIndex struct {
	// clients has only the zones that give near answers.
	clients map[string]*near.Table
	// names has only those with nearSets.
	names trie.Map[trie.Map[nearSets]]
}

func (x *nearIndex) put(key []byte, name wire.Name, sets nearSets) {
	names, _ := x.names.Get(key)
	if sets != nil {
		x.names = x.names.With(key, names.With(name, sets))
	} else if _, had := names.Get(name); had {
		x.names = x.names.With(key, names.Without(name))
	}
}

// nearSets has, for each of a name's address sets that lies in several availability
// zones, the records in each. They are kept whether or not the zone gives near answers.
type nearSets map[uint16]map[string]wire.Records

// with adds a set if it lies in several availability zones. Its records are in the order of its targets.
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

// varies returns where the clients are and what they get, if the answer for a name depends
// on that. Closest is what match gave for the name.
func (l *lookup) varies(closest, name wire.Name, typ uint16) (clients *near.Table, parts map[string]wire.Records) {
	if len(closest) < len(name) {
		name = closest.Wildcard(&l.buffers.wildcard)
	}
	names, _ := l.near.names.Get(l.apex.contentsKey)
	if sets, _ := names.Get(name); sets[typ] != nil {
		return l.near.clients[string(l.apex.contentsKey)], sets[typ]
	}
	return nil, nil
}

// nearest returns the part of a name's set that is in the client's availability zone, or
// else all of it. This is the only use of the client subnet, which anyone can forge.
func (l *lookup) nearest(closest, name wire.Name, set wire.Records) wire.Records {
	clients, parts := l.varies(closest, name, set.Type())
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
	if part := parts[availabilityZone]; len(part) > 0 {
		return part
	}
	return set
}

// offerHost offers those of a host's address sets that are the same for all clients. A
// scope covers only the answer section (RFC 7871, section 7.3.1).
func (l *lookup) offerHost(host, closest, name wire.Name, n node) {
	for _, typ := range [...]uint16{dns.TypeA, dns.TypeAAAA} {
		if n.hasNearSets {
			if clients, _ := l.varies(closest, name, typ); clients != nil {
				continue
			}
		}
		l.reply.Offer(wire.Additional, host, n.records.Set(typ))
	}
}
