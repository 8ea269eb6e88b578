package marker

import "github.com/zonesmith/zonesmith/internal/core/record"

// packed is a node as it is kept between calls. Nearly every name has one plain record, an
// address or a marker, which takes much less memory in this form. docs/concepts/performance.md has the
// figures.
type packed struct {
	typ   record.Type
	ttl   uint32
	value string
	// full is set, in place of the other fields, for any other node.
	full *node
}

// node returns the records at a name, which may be none.
func (z *zoneCopy) node(name record.Name) node {
	if n, ok := z.unpacked[name]; ok {
		return n
	}
	p, ok := z.packed[name]
	switch {
	case !ok:
		return node{}
	case p.full != nil:
		return *p.full
	}
	n := z.newNode([]record.Set{p.set(name)})
	z.unpacked[name] = n
	return n
}

// setNode replaces the records at a name.
func (z *zoneCopy) setNode(name record.Name, n node) {
	z.countMarkers(name, z.node(name), -1)
	z.countMarkers(name, n, 1)
	z.unpacked[name] = n
}

// pack moves the unpacked nodes into packed.
func (z *zoneCopy) pack() {
	for name, n := range z.unpacked {
		if len(n.stored) == 0 {
			delete(z.packed, name)
		} else {
			z.packed[name] = n.pack()
		}
	}
	z.unpacked = map[record.Name]node{} // A cleared map would keep its size.
}

func (n node) pack() packed {
	if set := n.stored[0]; len(n.stored) == 1 && set.Live() {
		if p := (packed{typ: set.Type, ttl: set.TTL, value: set.Targets[0].Value}); p.set(set.Name).Equal(set) {
			return p
		}
	}
	return packed{full: new(n)}
}

func (p packed) set(name record.Name) record.Set {
	return record.Set{Name: name, Type: p.typ, TTL: p.ttl, Targets: []record.Target{{Value: p.value}}}
}
