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
	// names has only those with partsByType.
	names trie.Map[trie.Map[partsByType]]
}

func (x *nearIndex) put(key []byte, name wire.Name, sets partsByType) {
	names, _ := x.names.Get(key)
	if sets != nil {
		x.names = x.names.With(key, names.With(name, sets))
	} else if _, had := names.Get(name); had {
		x.names = x.names.With(key, names.Without(name))
	}
}

// partsByType has the ways to answer with a part of each of a name's address sets, where there are any.
type partsByType map[uint16]setParts

type setParts struct {
	// byZone is for a set that lies in several availability zones. It is kept whether or not the zone gives near answers.
	byZone map[string]wire.Records
	// split is for a set with weights, which has no byZone.
	split *split
}

// with adds a set if it has parts. Its records are in the order of its targets.
func (n partsByType) with(set record.Set, records wire.Records) partsByType {
	typ, parts := records.Type(), setParts{split: newSplit(set, records)}
	if parts.split == nil && !set.Spread() {
		return n
	}
	if parts.split == nil {
		parts.byZone = map[string]wire.Records{}
		for _, target := range set.Targets {
			var one wire.Record
			if one, records = records.Cut(); target.AvailabilityZone != "" {
				parts.byZone[target.AvailabilityZone] = append(parts.byZone[target.AvailabilityZone], one...)
			}
		}
	}
	if n == nil {
		n = partsByType{}
	}
	n[typ] = parts
	return n
}

// varies returns the parts of a name's set, and where the clients are if the answer depends
// on that. Closest is what match gave for the name.
func (l *lookup) varies(closest, name wire.Name, typ uint16) (clients *near.Table, parts setParts) {
	if len(closest) < len(name) {
		name = closest.Wildcard(&l.buffers.wildcard)
	}
	names, _ := l.near.names.Get(l.apex.contentsKey)
	sets, _ := names.Get(name)
	if parts = sets[typ]; parts.byZone != nil {
		clients = l.near.clients[string(l.apex.contentsKey)]
	}
	return clients, parts
}

// part returns the part of a name's set whose turn it is or that is in the client's availability
// zone, or else all of it. This is the only use of the client subnet, which anyone can forge.
func (l *lookup) part(closest, name wire.Name, set wire.Records) wire.Records {
	clients, parts := l.varies(closest, name, set.Type())
	var availabilityZone string
	switch {
	case parts.split != nil:
		return parts.split.next()
	case clients == nil:
	case l.subnet == nil:
		availabilityZone = clients.Locate(l.client)
	case l.subnet.Prefix().Bits() > 0:
		// Without bits the answer has scope 0, and so must suit everyone.
		var scope int
		availabilityZone, scope = clients.LocateSubnet(l.subnet.Prefix())
		l.reply.Scope = uint8(scope)
	}
	if part := parts.byZone[availabilityZone]; len(part) > 0 {
		return part
	}
	return set
}

// offerHost offers those of a host's address sets that are the same for all clients. A
// scope covers only the answer section (RFC 7871, section 7.3.1).
func (l *lookup) offerHost(host, closest, name wire.Name, n node) {
	for _, typ := range [...]uint16{dns.TypeA, dns.TypeAAAA} {
		if n.hasParts {
			if clients, parts := l.varies(closest, name, typ); clients != nil || parts.split != nil {
				continue
			}
		}
		l.reply.Offer(wire.Additional, host, n.records.Set(typ))
	}
}
