package simulation

import (
	"slices"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// atRest checks that the zones have what is wanted, and nothing else.
func (j *judge) atRest() {
	if j.breach != nil {
		return
	}
	for _, c := range j.history.clusters {
		for _, run := range c.leader.runs {
			if len(run.unaware) > 0 {
				j.fail(errUnrest, "%s has not read %v", c, run.unaware)
			}
		}
		for _, object := range objects {
			j.checkLastVerdicts(c, object)
		}
		j.checkFollowing(c)
	}
	for _, r := range j.rights {
		if there := j.history.truth(r.cluster, r.name).zone[r.name]; r.moving && !there.heldBy(func(h holding) bool { return h.holder == r.object }) {
			j.fail(errLost, "%s's %s held %s before it moved to another zone, which says %v", r.cluster, r.object, r.name, there.holdings)
		}
	}
	for _, name := range j.history.names {
		j.checkLeftovers(name)
	}
}

// checkRestartWrites judges the writes that followed a restart at rest, given the zones before. A new
// leader knows claimants by their stored targets, so it cannot place one that has a set it cannot publish.
func (j *judge) checkRestartWrites(parent, child contents) {
	h := j.history
	changed := slices.DeleteFunc(slices.Clone(h.names), func(name record.Name) bool {
		return record.Equal(parent[name].sets, h.parent.contents()[name].sets) && record.Equal(child[name].sets, h.child.contents()[name].sets)
	})
	if len(changed) == 0 && !slices.ContainsFunc(h.names, j.faultyAt) {
		j.fail(errUnrest, "a restart at rest wrote to the zone")
	}
	for _, name := range changed {
		// Nor can it tell a newcomer that shares from a member of the pool whose records UpsertOnly has kept.
		mayJoin := h.upsertOnly && j.asked(name, func(_ *cluster, _ record.Object, s spec) bool { return s.shared || h.merge })
		// Nor a holder that is still moving to a child zone from one that has since been turned away there.
		mayBeMoving := h.clusters[0].rules.domainOf(name) == childDomain && len(parent[name].holdings) > 0 && len(child[name].holdings) == 0
		contradictory := h.merge && j.asked(name, func(_ *cluster, _ record.Object, s spec) bool { return s.contradictory() })
		// Nor whose last good records those are that nobody asks for any more.
		unasked := slices.ContainsFunc(slices.Concat(parent[name].marked, child[name].marked), func(t target) bool {
			return !h.upsertOnly && !j.asked(name, func(_ *cluster, _ record.Object, s spec) bool { return slices.Contains(s.targets(), t) })
		})
		if !j.faultyAt(name) && !j.refusedNearby(name) && (!unasked || !h.merge) && !contradictory && !mayJoin && !mayBeMoving {
			j.fail(errUnrest, "a restart at rest changed %s", name)
		}
	}
}

// refusedNearby reports whether the server has refused a record at a name that another depends on: one with
// the same base, one above or below it, or one that stands or falls with it. Nothing stores who held that name.
func (j *judge) refusedNearby(name record.Name) bool {
	for _, own := range j.history.names {
		if own != name && !j.asked(name, func(_ *cluster, _ record.Object, s spec) bool { return s.allOrNothing && s.asks(own) }) {
			continue
		}
		for _, other := range j.history.names {
			related := other.Base(parentDomain) == own.Base(parentDomain) || own.Within(other) || other.Within(own)
			if related && j.asked(other, func(_ *cluster, _ record.Object, s spec) bool { return s.has(item.rejected) }) {
				return true
			}
		}
	}
	return false
}

// holdsAddress reports whether any object is told that its last address is held.
func (j *judge) holdsAddress() bool {
	return slices.ContainsFunc(j.history.clusters, func(c *cluster) bool {
		return c.leader != nil && slices.ContainsFunc(objects, func(o record.Object) bool { return c.leader.told[o].Awaits(v1alpha1.CauseAddressHeld) })
	})
}

func (j *judge) checkLastVerdicts(c *cluster, object record.Object) {
	s, verdicts := c.objects[object], c.leader.told[object].Verdicts
	if len(verdicts) != len(s.names) {
		j.fail(errUntrue, "%s's %s asks for %v, and is told %v", c, object, s.names, verdicts)
	}
	for _, v := range verdicts {
		switch {
		case v.None():
		case !j.lasting(c, object, v):
			j.fail(errUnrest, "%s's %s is still told: %s: %s", c, object, v.Cause, v.Message)
		case v.Cause == v1alpha1.CauseNameTaken && j.free(c, object, v.Name):
			j.fail(errUntrue, "%s is free, yet %s's %s is told: %s", v.Name, c, object, v.Message)
		}
	}
}

// lasting reports whether a verdict is one that an object may be left with.
func (j *judge) lasting(c *cluster, object record.Object, v claim.Verdict) bool {
	s := c.objects[object]
	denied := func(it item) bool { return !c.rules.allow(object.Namespace, v.Name, it.target) }
	refused := func(v claim.Verdict) bool {
		return v.Outcome() == v1alpha1.Refused || v.Cause == v1alpha1.CauseTransferPending
	}
	// Where records are never removed, they keep their name, and each new leader begins another address hold.
	keepsAll := c.rules.of(c.rules.domainOf(v.Name)).upsertOnly && !j.history.truth(c, v.Name).zone[v.Name].empty()
	misplaced := s.has(func(it item) bool { return unfit(c, v.Name, it.target) })
	return map[v1alpha1.Cause]bool{
		v1alpha1.CauseNameTaken:       true,
		v1alpha1.CauseTransferPending: j.offered(v.Name),
		v1alpha1.CauseNameReserved:    keepsAll,
		v1alpha1.CauseAddressHeld:     keepsAll && len(s.items) == 0,
		v1alpha1.CauseNoAddress:       len(s.items) == 0,
		v1alpha1.CauseWithheld:        s.allOrNothing && slices.ContainsFunc(c.leader.told[object].Verdicts, refused),
		v1alpha1.CauseNotAllowed:      s.has(denied) || denied(item{target: target{typ: record.SRV}}),
		v1alpha1.CauseInvalidTarget:   s.has(func(it item) bool { return it.mistake != "" }) || s.contradictory() || misplaced || j.isGlue(c, v.Name),
		v1alpha1.CauseBackendRefused:  j.history.severalTypes && j.faultyAt(v.Name),
	}[v.Cause]
}

// contradictory reports whether a spec asks for other records beside a CNAME or a delegation.
func (s spec) contradictory() bool {
	return len(s.items) > 1 && s.has(func(it item) bool { return it.typ == record.CNAME || it.typ == record.NS })
}

// isGlue reports whether a name is that of a server of the cluster's delegation above it.
func (j *judge) isGlue(c *cluster, name record.Name) bool {
	ns, _ := j.history.parent.contents()[delegated].of(c.ownerID, record.NS)
	return slices.Contains(ns.targets, target{record.NS, name.FQDN()})
}

// unfit reports whether DNS itself has no place for a record at a name.
func unfit(c *cluster, name record.Name, t target) bool {
	atApex := name == c.rules.domainOf(name)
	return atApex && t.typ == record.CNAME || (atApex || name.IsWildcard()) && t.typ == record.NS
}

// faultyAt reports whether any object asks for a record at a name that has a mistake, or that the server refuses.
func (j *judge) faultyAt(name record.Name) bool {
	return j.asked(name, func(_ *cluster, _ record.Object, s spec) bool {
		return s.has(func(it item) bool { return it.rejected() || it.mistake != "" })
	})
}

// mayKeepLastGood reports whether an object may have its last good records at a name, because what it
// asks for now is faulty, or finds no room beside someone else's records.
func (j *judge) mayKeepLastGood(name record.Name) bool {
	misplaced := j.asked(name, func(c *cluster, _ record.Object, s spec) bool {
		return s.has(func(it item) bool { return unfit(c, name, it.target) })
	})
	return j.faultyAt(name) || misplaced || len(j.history.truth(j.history.clusters[0], name).zone[name].unmarked) > 0
}

// asked reports whether an object that matches asks for a name.
func (j *judge) asked(name record.Name, matches func(*cluster, record.Object, spec) bool) bool {
	for _, c := range j.history.clusters {
		for object, s := range c.objects {
			if s.asks(name) && matches(c, object, s) {
				return true
			}
		}
	}
	return false
}

// free reports whether no record stands in an object's way at a name: none at the name, at a name
// with the same base, in a delegation above it, or below a delegation that the object asks for.
func (j *judge) free(c *cluster, object record.Object, name record.Name) bool {
	_, delegates := c.objects[object].item(record.NS)
	for other, there := range j.history.truth(c, name).zone {
		above := name.Within(other) && there.has(func(t target) bool { return t.typ == record.NS })
		related := other.Base(parentDomain) == name.Base(parentDomain) || above || delegates && other.Within(name)
		if related && !there.empty() && (other != name || !there.leavesRoom(c, object)) {
			return false
		}
	}
	// A holder whose only records the server refuses has the name all the same.
	return !slices.ContainsFunc(j.history.names, func(other record.Name) bool {
		return (other.Base(parentDomain) == name.Base(parentDomain) || delegates && other.Within(name)) && j.faultyAt(other)
	})
}

// leavesRoom reports whether all records at a name are of an object's own namespace, and can stand
// beside those that it asks for.
func (n nameContents) leavesRoom(c *cluster, object record.Object) bool {
	s := c.objects[object]
	otherCluster := func(h holding) bool { return h.owner != c.ownerID }
	return len(n.marked) > 0 && len(n.unmarked) == 0 && !n.hasShare(otherCluster) && !n.heldBy(func(h holding) bool {
		inTheWay := func(it item) bool {
			return slotOf(it.typ) == slotOf(h.typ) && h.holder != object || displaces(it.typ, h.typ)
		}
		return otherCluster(h) || h.holder.Namespace != object.Namespace || s.has(inTheWay) || len(s.items) == 0
	})
}

// checkFollowing checks that each holder that the leader knows has its targets in the zone, whatever
// else is refused at the name, and whatever kind is not listed.
func (j *judge) checkFollowing(c *cluster) {
	if j.breach != nil {
		return
	}
	for _, name := range j.history.names {
		truth := j.history.truth(c, name)
		there := truth.zone[name]
		for _, h := range there.holdings {
			s := c.objects[h.holder]
			if h.owner != c.ownerID || h.holder.Kind == c.leader.slowKind || !s.asks(name) {
				continue
			}
			it, listed := s.item(h.typ)
			if !listed || it.mistake != "" || !j.publishable(truth, h.holder, name, it.target) {
				continue
			}
			// The server refuses a pool's set as a whole, whichever member brought the bad value.
			poolRefused := j.asked(name, func(_ *cluster, _ record.Object, member spec) bool {
				return (j.history.merge || member.shared && s.shared) && member.has(func(other item) bool { return other.typ == h.typ && other.rejected() })
			})
			// The slot may have passed to a neighbour while the holder did not ask, and the server refuses that one's set.
			verdict, _ := c.leader.verdict(h.holder, name)
			passedOn := verdict.Outcome() == v1alpha1.Refused && j.asked(name, func(in *cluster, other record.Object, its spec) bool {
				return in == c && other != h.holder && its.has(func(next item) bool { return slotOf(next.typ) == slotOf(h.typ) && next.rejected() })
			}) && c.leader.runOf(name).refused.Has(name)
			if !slices.Contains(h.targets, it.target) && !poolRefused && !passedOn && !j.keptOut(c, h.holder, name) {
				j.fail(errFrozen, "%s's %s wants %s at %v, but the zone says %v, and it is told: %s", c, h.holder, name, it.target, h, verdict.Message)
			}
			j.noteFollowing(c, h.holder, name)
		}
	}
}

func (j *judge) publishable(truth surroundings, object record.Object, name record.Name, t target) bool {
	return !t.rejected() && truth.rules.allow(object.Namespace, name, t) && truth.against(object, name, t.typ) == ""
}

// keptOut reports whether a name is not an object's, although a marker names the object.
func (j *judge) keptOut(c *cluster, object record.Object, name record.Name) bool {
	// After a take-over a name is one namespace's, and the records of the others stay as they are.
	stranger := func(h holding) bool { return h.holder.Namespace != object.Namespace }
	s := j.history.serverOf(c.rules.domainOf(name))
	leftBehind := s.contents()[name].heldBy(func(h holding) bool {
		return h.holder == object && j.outdated[storedSet{s, heldSet{name, h.typ, object}}] == outdatedByMove
	})
	if leftBehind && (j.history.upsertOnly || c.leader.slowKind != "") {
		// The name may have passed to another object while it lay in the other zone.
		return true
	}
	mayBeMixed := j.history.takeOver || slices.Contains(s.missed, name) || s.refused.Has(name)
	return mayBeMixed && j.history.truth(c, name).zone[name].heldBy(stranger)
}

// checkLeftovers checks that each record of ours at a name is wanted, or is kept by a stated rule.
func (j *judge) checkLeftovers(name record.Name) {
	s := j.history.serverOf(j.history.clusters[0].rules.domainOf(name))
	there := s.contents()[name]
	for _, t := range there.marked {
		if !j.wanted(name, t) && !there.heldBy(func(h holding) bool { return slices.Contains(h.targets, t) && j.kept(name, h, there) }) {
			j.fail(errUnrest, "%s has %v, which nobody wants: %v", name, t, there.holdings)
		}
	}
	// After an incomplete read a record can lose its marker. Under UpsertOnly a marker outlasts its record.
	if len(there.marked) == 0 && len(there.sets) > len(there.unmarked) && !slices.Contains(s.missed, name) && !j.history.upsertOnly && !j.keptMarker(name) {
		j.fail(errUnrest, "%v is left over", there.sets)
	}
}

// wanted reports whether an object asks for a record, and is not simply refused the name.
func (j *judge) wanted(name record.Name, t target) bool {
	return j.asked(name, func(c *cluster, object record.Object, s spec) bool {
		verdict, _ := c.leader.verdict(object, name)
		inPart := len(s.items) > 1 && (verdict.Outcome() == v1alpha1.Refused || verdict.Cause == v1alpha1.CauseWithheld) && c.rules.allow(object.Namespace, name, t)
		return slices.Contains(s.targets(), t) && (verdict.None() || inPart)
	})
}

// kept reports whether the manual says that a holding's last records stay.
func (j *judge) kept(name record.Name, h holding, there nameContents) bool {
	c := j.history.clusters[slices.Index(j.history.owners, h.owner)]
	if c.rules.of(c.rules.domainOf(name)).upsertOnly {
		return true
	}
	slot := slotOf(h.typ)
	return j.asked(name, func(in *cluster, object record.Object, s spec) bool {
		mayPool := object == h.holder || j.history.merge || s.shared && object.Namespace == h.holder.Namespace
		verdict, _ := in.leader.verdict(object, name)
		succeeds := verdict.Outcome() == v1alpha1.Refused && s.has(func(it item) bool { return it.typ == h.typ && it.rejected() })
		return in == c && (mayPool || succeeds) && s.has(func(it item) bool {
			noRoom := there.has(func(t target) bool {
				return t.typ == it.typ && slices.Contains(there.unmarked, t) || displaces(t.typ, it.typ)
			})
			noRoom = noRoom || there.heldBy(func(other holding) bool { return other.owner != h.owner && other.typ == it.typ })
			unusable := it.mistake != "" || it.rejected() || unfit(c, name, it.target) || s.contradictory() || noRoom
			return it.mistake == unknownType || slotOf(it.typ) == slot && (unusable || j.keptOut(c, object, name))
		})
	})
}

// keptMarker reports whether a marker without a record may be waiting for its holder to mend a set.
func (j *judge) keptMarker(name record.Name) bool {
	return j.faultyAt(name) || slices.ContainsFunc(j.history.parent.foreign, func(f record.Set) bool { return f.Name == name }) ||
		slices.ContainsFunc(j.history.child.foreign, func(f record.Set) bool { return f.Name == name })
}
