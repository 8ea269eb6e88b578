package source

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Thousands of routes can be attached to one gateway, and a new listener or host concerns few of them.
// So each part of a gateway is an input of its own, and a route reads only those that could serve its names.

// inputParts has the contents of each part of an object, by the part's key.
type inputParts map[string][]string

func (p inputParts) add(key, content string) { p[key] = append(p[key], content) }

// partInput stands for one part of an object. No real name has a slash.
func partInput(object record.Object, key string) record.Object {
	object.Name += "/" + key
	return object
}

const (
	// anyPart is the key that every change to a part touches.
	anyPart = "any/part"
	// A claim that has read maxPartsRead reads anyPart in place of further ones, so that a route with
	// very many names takes little memory.
	maxPartsRead = 200
)

// readPart returns nil if the object has no such part, or does not exist.
func (b *builder) readPart(object record.Object, key string) []string {
	if b.partsRead++; b.partsRead <= maxPartsRead {
		b.reads(partInput(object, key))
	} else if !b.readsAnyPart[object] {
		if b.readsAnyPart == nil {
			b.readsAnyPart = map[record.Object]bool{}
		}
		b.readsAnyPart[object] = true
		b.reads(partInput(object, anyPart))
	}
	if it := b.inventory.stores[object.Kind].items[object]; it != nil {
		return it.parts[key]
	}
	return nil
}

// setParts notes which parts of an object an edit has changed.
func (v *Inventory) setParts(it *item, next inputParts) {
	for _, parts := range []inputParts{it.parts, next} {
		for key := range parts {
			if !slices.Equal(it.parts[key], next[key]) {
				v.touched = append(v.touched, partInput(it.id, key), partInput(it.id, anyPart))
			}
		}
	}
	it.parts = next
}

// hostsCovering returns the hosts that serve a name: itself, the wildcards above it, and "*".
func hostsCovering(name record.Name) []string {
	hosts := []string{string(name), "*"}
	for above := name.Parent(); above != ""; above = above.Parent() {
		hosts = append(hosts, "*."+string(above))
	}
	return hosts
}

// The keys of the parts of a Gateway or a ListenerSet. A listener is in three for each kind of route that it takes.

func allListeners(kind record.Kind) string { return string(kind) }

func listenersNamed(kind record.Kind, section string) string {
	return string(kind) + "/section/" + section
}

func listenersServing(kind record.Kind, host string) string { return string(kind) + "/host/" + host }

func listenerParts(listeners []listenerSpec) inputParts {
	parts := inputParts{}
	for _, l := range listeners {
		encoded, _ := json.Marshal(l) // It was decoded from JSON.
		content, host := string(encoded), cmp.Or(string(record.StoredName(l.Hostname)), "*")
		for kind := range protocols {
			if l.takes(kind) {
				parts.add(allListeners(kind), content)
				parts.add(listenersNamed(kind, l.Name), content)
				parts.add(listenersServing(kind, host), content)
			}
		}
	}
	return parts
}

func gatewayParts(obj Object) inputParts { return listenerParts(obj.(*gatewayObject).Spec.Listeners) }

func listenerSetParts(obj Object) inputParts {
	return listenerParts(obj.(*listenerSet).usableListeners())
}

// readListeners notes which listeners a route's claim depends on. With onlyCovering, those are
// the ones that cover its names, which must be valid.
func (b *builder) readListeners(r *Route, names []rawName, onlyCovering bool) {
	kind := b.Object.Kind
	for _, ref := range r.Spec.ParentRefs {
		switch id := parentID(ref, r.Namespace); {
		case !b.attachesTo(id):
		case ref.SectionName != "":
			b.readPart(id, listenersNamed(kind, ref.SectionName))
		case !onlyCovering || len(names) > maxPartsRead:
			b.readPart(id, allListeners(kind))
		default:
			for _, raw := range names {
				name, _ := record.ParseName(raw.text)
				for _, host := range hostsCovering(name) {
					b.readPart(id, listenersServing(kind, host))
				}
			}
		}
	}
}

// hostOfNamespace is the key of a part of an Istio Gateway. The namespace is "*" for all.
func hostOfNamespace(namespace, host string) string { return namespace + "/" + host }

func istioGatewayParts(obj Object) inputParts {
	parts := inputParts{}
	for _, server := range obj.(*istioGateway).Spec.Servers {
		for _, text := range server.Hosts {
			namespace, host := istioHost(text)
			if namespace == "." {
				namespace = obj.GetNamespace()
			}
			parts[hostOfNamespace(namespace, strings.TrimSuffix(strings.ToLower(host), "."))] = []string{"listed"}
		}
	}
	return parts
}
