package simulation

import (
	"context"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/marker"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// This file holds every write to this invariant: someone else's set becomes a cluster's only if an
// admin gave it to the very object, or a rule adopts and the object asks for just that set. Either
// way the rules allow what takes its place, and the name goes on answering.

// givenPrefix begins the kind in the marker of a set that an admin has given to an object.
const givenPrefix = "adopt:"

// adoptionStep brings about the rare coincidences that adoption needs.
func (h *history) adoptionStep(c *cluster) {
	switch n := h.IntN(8); {
	case n < 2:
		name := pick(h, h.names...)
		h.addByHand(h.parent, h.newTarget(pick(h, record.A, record.A, record.AAAA, record.CNAME)).set(name))
	case n < 5 && len(h.parent.foreign) > 0:
		h.askForForeign(c, pick(h, h.parent.foreign...))
	default:
		h.adoptByCommand(c)
	}
}

// askForForeign has an object ask for the name of someone else's set, mostly with its very target.
func (h *history) askForForeign(c *cluster, set record.Set) {
	object, s := pick(h, objects...), h.newSpec()
	if s.names = []record.Name{set.Name}; !h.oneIn(4) {
		s.items = []item{{target: targetsOf(set)[0]}}
		s.shared = s.shared && s.poolable()
	}
	h.setSpec(c, object, s)
}

// adoptByCommand marks a hand-made set or another cluster's as `zonesmith adopt` does. It makes none
// of the command's checks, since what those find can change before the leader reads the zone.
func (h *history) adoptByCommand(c *cluster) {
	s, ctx := h.parent, context.Background()
	s.Intercept(nil)
	var b backend.Backend = s.Open(h.traits)
	if !h.traits.Owners {
		b = marker.Wrap(b, marker.Config{Domain: s.domain, OwnerID: c.ownerID, Naming: h.naming})
	}
	read, err := b.Read(ctx, "")
	if err != nil {
		panic(err)
	}
	stored := record.ByName(read.Sets)
	var changes []record.Change
	var adopted []record.Set
	for _, name := range h.names {
		for i, set := range stored[name] {
			for _, object := range objects {
				replaces := func(t target) bool {
					return t.typ == typeOf(set) || slotOf(t.typ) == slotOf(typeOf(set)) && excludes(t.typ, typeOf(set))
				}
				asked := c.objects[object]
				if set.Live() && !set.Shared() && set.Owner.ID != c.ownerID && asked.asks(name) && slices.ContainsFunc(asked.targets(), replaces) {
					next := slices.Clone(stored[name])
					next[i].Owner = record.Owner{ID: c.ownerID, Holder: object.AsAdopter()}
					changes, adopted = append(changes, record.Change{Name: name, Old: stored[name], New: next}), append(adopted, next[i])
				}
			}
		}
	}
	if len(changes) == 0 {
		return
	}
	i, told := h.IntN(len(changes)), !h.oneIn(4)
	set := adopted[i]
	h.edit(func() {
		if b.Apply(ctx, changes[i:i+1]) != nil {
			return
		}
		h.judge.given(s, set)
		if c.leader != nil && told {
			c.leader.runs[0].publisher.ResyncNow()
		}
	}, "%s's admin marks %v for %v (and tells the leader: %t)", c, set, set.Owner.Holder, told)
}

// given says that an admin has marked a set for an object. Until that has taken it over, it is nobody's to change.
func (j *judge) given(s *server, set record.Set) {
	j.removedByHand(s, set.Name)
	s.given.Insert(set.Name)
	there := s.contents()[set.Name].sets
	stored := there[slices.IndexFunc(there, func(other record.Set) bool { return other.Key() == set.Key() })]
	if !slices.ContainsFunc(s.foreign, stored.SameRecords) {
		j.note(givenByCluster)
	}
	s.foreign = append(slices.DeleteFunc(s.foreign, stored.SameRecords), stored)
}

// adopterOf returns the owner and the object that an admin has given a set to.
func (n nameContents) adopterOf(set record.Set) (_ holding, given bool) {
	h := n.markerOf(set)
	kind, given := strings.CutPrefix(strings.ToLower(string(h.holder.Kind)), givenPrefix)
	if given {
		h.holder.Kind = record.Kind(strings.ToUpper(kind[:1]) + kind[1:])
	}
	return h, given
}

// checkAdoptions judges each unmarked or given set that a write has marked or replaced, and reports
// whether the writer has taken one. Any other change to a foreign set is found after the step.
func (j *judge) checkAdoptions(w write, name record.Name, before, after nameContents) (adopted bool) {
	s := w.run.server
	for _, set := range before.sets {
		if set.Name != name {
			continue
		}
		was := targetsOf(set)
		taker, taken := after.of(w.cluster.ownerID, slotOf(typeOf(set)))
		if !taken || !slices.Contains(before.unmarked, was[0]) || slices.Contains(after.unmarked, was[0]) {
			continue
		}
		if i := slices.IndexFunc(after.holdings, func(h holding) bool { return h.owner == taker.owner && h.typ == typeOf(set) }); i >= 0 {
			taker.holder = after.holdings[i].holder
		}
		to, given := before.adopterOf(set)
		entitled := func(v view, object record.Object) bool {
			asked := v.specOrNone(object)
			targets := slices.DeleteFunc(asked.targetsIn(slotOf(was[0].typ)), func(t target) bool { return !v.rules.allow(object.Namespace, name, t) })
			if given {
				return asked.asks(name) && len(targets) > 0 && to.owner == w.cluster.ownerID && to.holder == object
			}
			return asked.asks(name) && v.rules.adopts[slices.Index(namespaces, object.Namespace)] && len(was) == 1 &&
				slices.Contains(targets, was[0]) && slices.Contains(taker.targets, was[0])
		}
		// Given records may be taken over with a target that their object had earlier.
		from := w.decidedFrom
		for from > 0 && len(w.views[from].specOrNone(taker.holder).items) == 0 {
			// The taker's last address is held.
			from--
		}
		views := w.views[from:]
		if given {
			views = w.views
		}
		if !slices.ContainsFunc(views, func(v view) bool {
			return slices.ContainsFunc(objects, func(o record.Object) bool {
				// A pool's marker names one member.
				mayPool := j.history.merge || o.Namespace == taker.holder.Namespace
				return mayPool && entitled(v, o)
			})
		}) {
			j.fail(errTrespass, "%s has taken %v for %s, and neither an admin nor a rule allows that", w.cluster, set, taker.holder)
		}
		s.foreign, adopted = slices.DeleteFunc(s.foreign, set.Equal), true
		j.note(map[bool]situation{true: adoptedByCommand, false: adoptedByRule}[given])
	}
	return adopted
}
