// Package trie is an immutable hash map. A change copies one path of a few nodes,
// and shares the rest with the map that it was made from.
//
// It is here for what the libraries lack: a lookup by bytes that allocates nothing
// and reads only a handful of cache lines.
package trie

import (
	"hash/maphash"
	"slices"
)

const (
	bits   = 4
	fanout = 1 << bits
	// bucketSize is the most entries in a leaf, until the hash has no bits left.
	bucketSize = 8
)

// Map maps bytes to values. The zero Map is empty.
type Map[V any] struct {
	// seed keeps anyone from choosing keys that collide.
	seed maphash.Seed
	root node[V]
}

// node has children or entries, never both.
type node[V any] struct {
	children *[fanout]node[V]
	entries  []entry[V]
	// present has the filterBit of each entry, so that most keys that are absent cost no look at the entries.
	present uint64
}

// filterBit uses the hash's highest bits, which the path to a leaf uses last.
func filterBit(hash uint64) uint64 { return 1 << (hash >> 58) }

func newLeaf[V any](entries []entry[V]) node[V] {
	n := node[V]{entries: entries}
	for i := range entries {
		n.present |= filterBit(entries[i].hash)
	}
	return n
}

type entry[V any] struct {
	hash  uint64
	key   string
	value V
}

// Get returns the value of a key.
func (m Map[V]) Get(key []byte) (value V, ok bool) {
	if m.seed == (maphash.Seed{}) {
		return value, false
	}
	hash, n := maphash.Bytes(m.seed, key), &m.root
	for rest := hash; n.children != nil; rest >>= bits {
		n = &n.children[rest%fanout]
	}
	if n.present&filterBit(hash) == 0 {
		return value, false
	}
	for i := range n.entries {
		if e := &n.entries[i]; e.hash == hash && e.key == string(key) {
			return e.value, true
		}
	}
	return value, false
}

// With returns a map in which the key has this value.
func (m Map[V]) With(key []byte, value V) Map[V] { return m.replace(key, &value) }

// Without returns a map that lacks the key.
func (m Map[V]) Without(key []byte) Map[V] { return m.replace(key, nil) }

func (m Map[V]) replace(key []byte, value *V) Map[V] {
	if m.seed == (maphash.Seed{}) {
		m.seed = maphash.MakeSeed()
	}
	hash := maphash.Bytes(m.seed, key)
	m.root = m.root.edit(hash, 0, func(old []entry[V]) []entry[V] {
		if i := slices.IndexFunc(old, func(e entry[V]) bool { return e.key == string(key) }); i >= 0 {
			old = slices.Concat(old[:i], old[i+1:])
		}
		if value == nil {
			return old
		}
		return slices.Concat(old, []entry[V]{{hash, string(key), *value}})
	})
	return m
}

// edit returns a copy of n in which the leaf for hash has been changed.
func (n node[V]) edit(hash uint64, shift int, change func([]entry[V]) []entry[V]) node[V] {
	if n.children == nil {
		return leaf(change(n.entries), shift)
	}
	children, i := *n.children, hash>>shift%fanout
	children[i] = children[i].edit(hash, shift+bits, change)
	if !slices.ContainsFunc(children[:], func(c node[V]) bool { return c.children != nil || len(c.entries) > 0 }) {
		return node[V]{}
	}
	return node[V]{children: &children}
}

// leaf returns a node with these entries, which is split if they are too many.
func leaf[V any](entries []entry[V], shift int) node[V] {
	if len(entries) <= bucketSize || shift >= 64 {
		return newLeaf(entries)
	}
	var children [fanout]node[V]
	for _, e := range entries {
		child := &children[e.hash>>shift%fanout]
		*child = newLeaf(append(child.entries, e))
	}
	return node[V]{children: &children}
}
