package marker

import "github.com/zonesmith/zonesmith/internal/core/record"

// folded is a node as it is kept between calls. Nearly every name has one plain
// record, an address or a marker, which takes a third of the room in this form.
type folded struct {
	typ   record.Type
	ttl   uint32
	value string
	// whole is set, and the rest is not, for any other node.
	whole *node
}

// node returns what stands at a name, which may be nothing.
func (z *zone) node(name record.Name) node {
	if n, ok := z.open[name]; ok {
		return n
	}
	f, ok := z.folded[name]
	switch {
	case !ok:
		return node{}
	case f.whole != nil:
		return *f.whole
	}
	n := z.newNode([]record.Set{f.set(name)})
	z.open[name] = n
	return n
}

// fold puts the open nodes away.
func (z *zone) fold() {
	for name, n := range z.open {
		if len(n.stored) == 0 {
			delete(z.folded, name)
		} else {
			z.folded[name] = n.fold()
		}
	}
	z.open = map[record.Name]node{} // A cleared map would keep its size.
}

func (n node) fold() folded {
	if set := n.stored[0]; len(n.stored) == 1 && set.Live() {
		if f := (folded{typ: set.Type, ttl: set.TTL, value: set.Targets[0].Value}); f.set(set.Name).Equal(set) {
			return f
		}
	}
	return folded{whole: new(n)}
}

func (f folded) set(name record.Name) record.Set {
	return record.Set{Name: name, Type: f.typ, TTL: f.ttl, Targets: []record.Target{{Value: f.value}}}
}
