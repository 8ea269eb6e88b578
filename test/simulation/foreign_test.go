package simulation

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// editByHand is the edit of someone who has the zone's key and no Zonesmith.
func (h *history) editByHand() {
	name := pick(h, h.names...)
	if slices.Contains(h.names, challenge) && h.oneIn(3) {
		name = baseName
	}
	s := h.serverOf(h.clusters[0].rules.domainOf(name))
	there := s.contents()[name]
	theirs := h.newTarget(pick(h, record.A, record.A, record.A, record.A, record.AAAA, record.CNAME)).set(name)
	switch n := h.IntN(6); {
	case n == 0:
		h.edit(func() { h.clear(s, name) }, "someone removes all of %s", name)
	case n == 1:
		h.edit(func() {
			h.clear(s, name)
			h.plant(s, theirs)
		}, "someone takes %s by force: %v", name, theirs)
	case n == 2 && len(there.marked) > 0:
		typ := pick(h, there.marked...).typ
		if typ == alias {
			typ = record.A
		}
		h.edit(func() {
			h.judge.removedByHand(s, name)
			s.Remove(name, typ)
		}, "someone removes the %s records of %s, and no marker", typ, name)
	case n == 3:
		h.addByHand(s, target{record.TXT, fmt.Sprintf(`"verified-%d"`, h.targets)}.set(name))
	case n == 4 && len(s.foreign) > 0:
		gone := pick(h, s.foreign...)
		h.edit(func() {
			s.foreign = slices.DeleteFunc(s.foreign, gone.Equal)
			h.judge.changed(s, gone.Name, nil)
			s.Remove(gone.Name, gone.Type)
		}, "someone removes their own %v", gone)
	case h.delegations && h.oneIn(2):
		h.addByHand(h.parent, h.newTarget(record.NS).set(delegated))
	case there.empty() || h.severalTypes:
		h.addByHand(s, theirs)
	}
}

// addByHand adds a set unless a server would refuse it, or a marker would make it Zonesmith's.
func (h *history) addByHand(s *server, set record.Set) {
	there := s.contents()[set.Name]
	inTheWay := func(t target) bool {
		return excludes(t.typ, set.Type) || t.typ == set.Type && slices.Contains(there.marked, t)
	}
	if !there.has(inTheWay) && there.texts(string(set.Type)) == nil {
		h.edit(func() { h.plant(s, set) }, "someone adds %v", set)
	}
}

func (h *history) plant(s *server, set record.Set) {
	s.foreign = append(slices.DeleteFunc(s.foreign, func(f record.Set) bool { return f.Key() == set.Key() }), set)
	h.judge.changed(s, set.Name, nil)
	s.Plant(set)
}

// clear removes a name's records and markers.
func (h *history) clear(s *server, name record.Name) {
	h.judge.removedByHand(s, name)
	s.foreign = slices.DeleteFunc(s.foreign, func(f record.Set) bool { return f.Name == name })
	for _, set := range s.Sets() {
		if subjectOf(set.Name) == name {
			s.Remove(set.Name, set.Type)
		}
	}
}

// runExternalDNS fills a cluster with objects, and the zone with what ExternalDNS would have made of
// them. It keeps no namespace out of another's name, and leaves the records of some deleted objects.
func (h *history) runExternalDNS(c *cluster) {
	for _, object := range objects {
		s := h.newSpec()
		s.shared, s.allOrNothing = false, false
		h.judge.edited(c, object, s)
		if !h.oneIn(5) {
			h.edit(func() { c.store(object, s) }, "%s has %s ask for %v", c, object, s)
		}
		for _, name := range s.names {
			if sets := h.externalDNSSets(c, object, name, s); len(sets) > 0 {
				h.edit(func() {
					h.parent.Plant(sets...)
					h.parent.cached = nil
				}, "ExternalDNS makes %v", sets)
			}
		}
	}
}

// externalDNSSets returns the records and markers of an object that find room at a name.
func (h *history) externalDNSSets(c *cluster, object record.Object, name record.Name, s spec) (sets []record.Set) {
	for _, t := range s.targets() {
		inTheWay := func(u target) bool { return slotOf(u.typ) == slotOf(t.typ) || excludes(u.typ, t.typ) }
		if t.rejected() || h.parent.contents()[name].has(inTheWay) {
			continue
		}
		h.judge.inherited.Insert(heldSet{name, t.typ, object})
		set := t.set(name)
		if set.TTL = 300; set.Alias {
			set.Type = record.A
		}
		at := strings.ToLower(string(set.Type)) + "-" + strings.Replace(string(name), "*", "_wildcard", 1)
		text := fmt.Sprintf(`"heritage=external-dns,external-dns/owner=%s,external-dns/resource=%s/%s/%s"`,
			c.ownerID, strings.ToLower(string(object.Kind)), object.Namespace, object.Name)
		if sets = append(sets, set, target{record.TXT, text}.set(record.Name(at))); t.typ == record.CNAME {
			break
		}
	}
	return sets
}
