package nameserver

import (
	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver/trie"
	"github.com/zonesmith/zonesmith/internal/nameserver/wire"
)

// snapshot is the catalog at one moment. Nothing that it reaches is ever modified.
// Every name in it is a wire.Name in lower case.
type snapshot struct {
	loaded bool
	zones  zoneIndex
	// contents is by contentsKey.
	contents trie.Map[contents]
	near     nearIndex
}

// contents is the records of one view of one domain.
type contents struct {
	serial uint32
	// apexRedirected says that the apex has a DNAME. It saves other zones a look at the apex.
	apexRedirected bool
	// names has every name with records, and every name above one.
	names trie.Map[node]
}

// node is one name.
type node struct {
	records wire.Records
	// children counts the names one label below it.
	children int32
	// below says who answers for the names below it.
	below authority
	// hasParts says that it has partsByType. They are kept apart because a node of more than four
	// words or fields no longer stays in registers, which slows every query.
	hasParts bool
}

// authority is who answers for the names below a node.
type authority uint8

const (
	thisZone authority = iota
	// delegated nodes have NS records. They hide a DNAME of the same name, as in BIND.
	delegated
	// redirected nodes have a DNAME.
	redirected
)

func authorityBelow(records wire.Records) authority {
	switch {
	case len(records.Set(dns.TypeNS)) > 0:
		return delegated
	case len(records.Set(dns.TypeDNAME)) > 0:
		return redirected
	}
	return thisZone
}

func contentsKey(zone record.ZoneKey) []byte {
	return []byte(string(zone.Domain) + "\x00" + zone.View)
}

func (s *snapshot) contentsOf(key []byte) contents {
	c, _ := s.contents.Get(key)
	return c
}

// put replaces a name's records. A name that comes or goes is counted by its parent,
// which may then come or go too.
func (c *contents) put(name wire.Name, records wire.Records, hasParts bool) {
	n, existed := c.names.Get(name)
	n.records, n.hasParts, n.below = records, hasParts, authorityBelow(records)
	for {
		exists := len(n.records) > 0 || n.children > 0
		if exists {
			c.names = c.names.With(name, n)
		} else {
			c.names = c.names.Without(name)
		}
		if exists == existed || name.IsRoot() {
			return
		}
		name = name.Parent()
		if n, existed = c.names.Get(name); exists {
			n.children++
		} else {
			n.children--
		}
	}
}
