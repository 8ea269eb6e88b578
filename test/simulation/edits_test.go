package simulation

import (
	"fmt"
	"slices"
	"time"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// edit is a team's: it creates, changes or deletes an object.
func (h *history) edit(c *cluster) {
	object := pick(h, h.objects...)
	s := c.objects[object]
	switch n := h.IntN(10); {
	case s.names == nil:
		// Ages are random, so that a rival is often older than the holder.
		s = spec{created: time.Unix(h.Int64N(1000), 0), names: h.someNames(), shared: h.oneIn(2), allOrNothing: h.oneIn(3)}
		s.target = h.newTarget(s)
	case n < 2:
		s = spec{}
	case n < 4:
		s.names = h.someNames()
	case n < 5:
		s.target = target{}
	case n < 6:
		// Anyone can copy an address.
		if other := pick(h, h.clusters...).objects[pick(h, h.objects...)].target; !s.shared || other.typ != record.CNAME {
			s.target = other
		}
	case n < 7:
		s.shared = !s.shared && s.target.typ != record.CNAME
	default:
		s.target = h.newTarget(s)
	}
	h.step(func() {
		h.judge.edited(c, object, s)
		c.store(object, s)
	}, "%s has %s ask for %v at %v (shared: %t, all or nothing: %t, created: %d)",
		c, object, s.names, s.target, s.shared, s.allOrNothing, s.created.Unix())
}

func (h *history) someNames() []record.Name {
	if h.oneIn(3) {
		return slices.Compact([]record.Name{pick(h, names...), pick(h, names...)})
	}
	return []record.Name{pick(h, names...)}
}

// newTarget returns one that nobody has had. Host names cannot be pooled.
func (h *history) newTarget(s spec) target {
	h.targets++
	switch n := h.IntN(6); {
	case n == 0 && !s.shared:
		return target{record.CNAME, fmt.Sprintf("lb%d.example.net.", h.targets)}
	case n == 1:
		return target{record.AAAA, fmt.Sprintf("2001:db8::%d", h.targets)}
	default:
		return target{record.A, fmt.Sprintf("192.0.2.%d", h.targets)}
	}
}

// meddle is the edit of someone who has the zone's key and no Zonesmith.
func (h *history) meddle() {
	name := pick(h, names...)
	there := h.judge.look()[name]
	theirs := h.newTarget(spec{}).set(name)
	switch n := h.IntN(5); {
	case n == 0:
		h.step(func() { h.clear(name) }, "someone removes all of %s", name)
	case n == 1:
		h.step(func() {
			h.clear(name)
			h.plant(theirs)
		}, "someone takes %s by force: %v", name, theirs)
	case n == 2 && len(there.marked()) > 0:
		h.step(func() {
			h.judge.meddled(name)
			h.zone.Remove(name, there.marked()[0].typ)
		}, "someone removes the %s records of %s, and no marker", there.marked()[0].typ, name)
	case n == 3 && !there.cname:
		text := record.Set{Name: name, Type: record.TXT, Targets: []record.Target{record.TextTarget(fmt.Sprint("verified ", h.targets))}}
		h.step(func() { h.plant(text) }, "someone adds %v", text)
	case there.empty():
		h.step(func() { h.plant(theirs) }, "someone adds %v", theirs)
	}
}

func (h *history) plant(set record.Set) {
	h.judge.planted(set)
	h.zone.Plant(set)
}

// clear removes a name's records and markers.
func (h *history) clear(name record.Name) {
	h.judge.meddled(name)
	h.judge.foreign = slices.DeleteFunc(h.judge.foreign, func(s record.Set) bool { return s.Name == name })
	for _, set := range h.zone.Sets() {
		if subjectOf(set.Name) == name {
			h.zone.Remove(set.Name, set.Type)
		}
	}
}
