package nameserver

import (
	"net/netip"

	iradix "github.com/hashicorp/go-immutable-radix/v2"
	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/record"
)

// snapshot is the catalog at one moment. Nothing that it reaches is ever modified.
type snapshot struct {
	loaded bool
	// zones has the views of each domain, oldest first, by keyOf.
	zones *iradix.Tree[[]*zone]
	// contents is by contentsKey.
	contents *iradix.Tree[contents]
}

// contents is the records of one view of one domain.
type contents struct {
	serial uint32
	// names is by keyOf, and holds no empty node.
	names *iradix.Tree[node]
}

// node is the sets of one name. None is empty.
type node [][]dns.RR

func (n node) get(typ uint16) []dns.RR {
	for _, rrs := range n {
		if rrs[0].Header().Rrtype == typ {
			return rrs
		}
	}
	return nil
}

// keyOf spells a name from the root down, "com\0example\0www\0", so that the
// names below a name are exactly those that its key is a prefix of. A label
// cannot contain the separator: a Name would have it escaped.
func keyOf(name record.Name) []byte {
	if name == "" {
		return nil
	}
	key := make([]byte, len(name)+1)
	for end := len(name); name != ""; {
		var label string
		label, name = name.Cut()
		copy(key[end-len(label):], label)
		end -= len(label) + 1
	}
	return key
}

func contentsKey(domain record.Name, view string) []byte {
	return []byte(string(domain) + "\x00" + view)
}

func (s *snapshot) contentsOf(key []byte) contents {
	if c, ok := s.contents.Get(key); ok {
		return c
	}
	return contents{names: iradix.New[node]()}
}

// zoneFor returns the longest zone around name that the client sees, or nil.
func (s *snapshot) zoneFor(name record.Name, client netip.Addr) (longest *zone) {
	s.zones.Root().WalkPath(keyOf(name), func(_ []byte, views []*zone) (stop bool) {
		if z := viewFor(views, client); z != nil {
			longest = z
		}
		return false
	})
	return longest
}

// hasZoneWithin reports whether the client sees a zone at or below name.
func (s *snapshot) hasZoneWithin(name record.Name, client netip.Addr) (found bool) {
	s.zones.Root().WalkPrefix(keyOf(name), func(_ []byte, views []*zone) (stop bool) {
		found = viewFor(views, client) != nil
		return found
	})
	return found
}

// hasNameWithin reports whether there are records at or below name.
func (c contents) hasNameWithin(name record.Name) (found bool) {
	c.names.Root().WalkPrefix(keyOf(name), func([]byte, node) (stop bool) {
		found = true
		return true
	})
	return found
}

// delegation returns the NS records of the highest cut at or above name.
func (c contents) delegation(name record.Name) (ns []dns.RR) {
	c.names.Root().WalkPath(keyOf(name), func(_ []byte, n node) (stop bool) {
		ns = n.get(dns.TypeNS)
		return ns != nil
	})
	return ns
}

func (c contents) node(name record.Name) node {
	n, _ := c.names.Get(keyOf(name))
	return n
}
