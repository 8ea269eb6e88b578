package simulation

import (
	"slices"
	"time"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// right is an object's right to one slot of a name. It begins when the object is truly told that
// the name is published, and no fault ends it: only an edit or a stated rule does.
type right struct {
	cluster *cluster
	object  record.Object
	name    record.Name
	slot    record.Type
	// holds tells the holder from one that pools with it.
	holds bool
	// targets are all that the object has had since. Any will do, as watches lag.
	targets []target
	// until is set once the object has lost its address.
	until time.Time
	// moving says that the name now lies in another zone, where it has yet to be published.
	moving bool
	// contested says that a leader has seen a rival, and so has stored the holder of a name in a child zone.
	contested bool
}

func (j *judge) endRights(ends func(*right) bool) { j.rights = slices.DeleteFunc(j.rights, ends) }

// grant notes that an object was told that the records of a holding are published.
func (j *judge) grant(c *cluster, object record.Object, name record.Name, ours holding) {
	r := right{cluster: c, object: object, name: name, slot: slotOf(ours.typ), holds: ours.holder == object}
	i := slices.IndexFunc(j.rights, func(old *right) bool {
		return old.cluster == c && old.object == object && old.name == name && old.slot == r.slot
	})
	if i >= 0 {
		if j.rights[i].moving {
			j.note(movedWithHolder)
		}
		j.rights = slices.Delete(j.rights, i, i+1)
	}
	for _, c := range j.history.clusters {
		for other, s := range c.objects {
			if j.breaksPool(&r, other, s) {
				return
			}
		}
	}
	r.targets = c.objects[object].targetsIn(r.slot)
	j.rights = append(j.rights, &r)
}

// breaksPool reports whether an object may end the pool that a right depends on, which lasts only
// while all in it agree.
func (j *judge) breaksPool(r *right, object record.Object, s spec) bool {
	return !r.holds && !s.shared && s.asks(r.name) && (object.Namespace == r.object.Namespace || j.history.merge)
}

// edited takes note of an object's next spec.
func (j *judge) edited(c *cluster, object record.Object, next spec) {
	for _, t := range next.targets() {
		j.askers[t] = append(j.askers[t], object)
		for _, name := range next.names {
			j.requests.Insert(request{object.Namespace, name, slotOf(t.typ)})
		}
	}
	if next.paused || c.objects[object].paused {
		j.editedWhilePaused(c, object, next)
		return
	}
	j.endRights(func(r *right) bool {
		if r.cluster != c || r.object != object {
			return j.breaksPool(r, object, next)
		}
		// One that stops sharing leaves the name to the other cluster.
		leavesPool := c.objects[object].shared && !next.shared && len(j.history.clusters) > 1
		drops := !next.asks(r.name) || !next.hasSlot(r.slot) || dropsLastGood(c.objects[object], next, r.slot)
		// A new leader knows the members of a pool only by their targets.
		unknowable := !r.holds && next.has(func(it item) bool { return it.mistake != "" && slotOf(it.typ) == r.slot })
		return next.transfers || unknowable || leavesPool || drops || j.breaksPool(r, object, next)
	})
	for _, r := range j.rights {
		if r.cluster != c || r.object != object {
			continue
		}
		r.targets = append(r.targets, next.targetsIn(r.slot)...)
		if len(next.items) == 0 && r.until.IsZero() {
			r.until = time.Now().Add(addressHold)
		}
	}
}

// dropsLastGood reports whether an edit removes items from a slot, and leaves only ones with mistakes.
func dropsLastGood(before, next spec, slot record.Type) bool {
	dropped := func(it item) bool {
		return slotOf(it.typ) == slot && !next.has(func(other item) bool { return other.typ == it.typ || excludes(other.typ, it.typ) })
	}
	return len(next.items) > 0 && len(next.targetsIn(slot)) == 0 && before.has(dropped)
}

// moved says that a child zone has just come or gone.
func (j *judge) moved(c *cluster) {
	left := j.history.child
	if c.rules.hasChild {
		left = j.history.parent
	}
	for _, name := range j.history.names {
		for _, h := range left.contents()[name].holdings {
			if set := (storedSet{left, heldSet{name, h.typ, h.holder}}); name.Within(childDomain) && j.outdated[set] != writtenLate {
				j.outdated[set] = outdatedByMove
			}
		}
	}
	// Only the holder is stored, so those that pool with it are admitted anew.
	// Of a child zone that is deleted unread, only the holders with rivals are known.
	unread := !c.rules.hasChild && (c.leader == nil || c.leader.view().childRead == nil)
	j.endRights(func(r *right) bool { return r.name.Within(childDomain) && (!r.holds || unread && !r.contested) })
	// Nor can a leader store a holder whose rival in the other zone its read has missed.
	j.endRights(func(r *right) bool {
		return r.name.Within(childDomain) && slices.Contains(j.history.parent.missed, r.name)
	})
	for _, r := range j.rights {
		r.moving = r.moving || r.name.Within(childDomain)
	}
	if c.leader != nil && (!c.leader.current() || c.leader.view().parentRead == nil) {
		j.started(c) // It knows no more of the holders than a new one.
	}
	if c.leader == nil {
		j.note(movedWhileDown)
	}
}

// started says that a cluster has a new leader. If a name has moved to a child zone that still has
// records from an earlier time, that leader cannot tell whether the parent's or the child's are newer. Of a
// child zone that is gone, it knows only the holders who had rivals.
func (j *judge) started(c *cluster) {
	j.endRights(func(r *right) bool {
		earlierHolder := func(h holding) bool { return h.holder != r.object }
		unstored := !c.rules.hasChild && !r.contested && c.leader == nil
		return r.cluster == c && r.moving && (unstored || c.rules.hasChild && j.history.child.contents()[r.name].heldBy(earlierHolder))
	})
}

// restored says that a cluster's zones have lost their status, and with it the holders of a deleted child zone.
func (j *judge) restored(c *cluster) {
	j.endRights(func(r *right) bool { return r.cluster == c && r.moving })
	for _, r := range j.rights {
		r.contested = false
	}
}

// noteRivals notes the rights in a child zone that a leader which has caught up knows to be contested.
func (j *judge) noteRivals(l *leader) {
	c := l.cluster
	for _, r := range j.rights {
		if c.rules.domainOf(r.name) != childDomain {
			continue
		}
		rival := j.asked(r.name, func(_ *cluster, object record.Object, s spec) bool {
			return object != r.object && slices.ContainsFunc(s.targets(), func(t target) bool { return c.rules.allow(object.Namespace, r.name, t) })
		})
		r.contested = rival && (r.contested || l.current() && !r.moving && l.view().parentRead != nil && l.view().childRead != nil)
	}
}

// lapsed reports whether time, the zone's rules or a stated rule have ended a right.
func (j *judge) lapsed(r *right) bool {
	truth := j.history.truth(r.cluster, r.name)
	mustGo := func(t target) bool {
		return !truth.rules.allow(r.object.Namespace, r.name, t) || truth.against(r.object, r.name, t.typ) != ""
	}
	// A new leader cannot tell a paused holder's targets from those of the unlisted members of its pool.
	ours, _ := truth.zone[r.name].of(r.cluster.ownerID, r.slot)
	if truth.spec(r.object).paused && slices.ContainsFunc(ours.targets, mustGo) {
		return true
	}
	return !r.until.IsZero() && !time.Now().Before(r.until) || slices.ContainsFunc(r.targets, mustGo) || r.moving && j.cannotMove(r, truth) || j.unseen(r)
}

// unseen reports whether the leader cannot know of a pool's member: its kind is not listed, and another
// object has had the very same target.
func (j *judge) unseen(r *right) bool {
	if r.holds || r.cluster.leader == nil {
		return false
	}
	_, known := r.cluster.leader.view().spec(r.object)
	return !known && slices.ContainsFunc(r.targets, func(t target) bool {
		return slices.ContainsFunc(j.askers[t], func(other record.Object) bool { return other != r.object })
	})
}

// sweepAllowed says that an admin has given a token for names. While a zone waits for a holder that may
// yet be restored, the members of its pool wait too, so the token takes their records.
func (j *judge) sweepAllowed(run *zoneRun, names []record.Name) {
	j.endRights(func(r *right) bool { return !r.holds && run.restoring() && slices.Contains(names, r.name) })
}

// cannotMove reports whether an object has nothing that the name's new zone could publish.
func (j *judge) cannotMove(r *right, truth surroundings) bool {
	targets := truth.spec(r.object).targetsIn(r.slot)
	atApex := r.name == truth.rules.domainOf(r.name)
	unfit := func(t target) bool {
		return t.rejected() || t.typ == record.NS || t.typ == record.CNAME && (atApex || len(truth.spec(r.object).items) > 1)
	}
	foreign := len(truth.zone[r.name].unmarked) > 0
	if l := r.cluster.leader; l != nil {
		foreign = foreign || len(l.view().lastRead(truth.rules.domainOf(r.name))[r.name].unmarked) > 0
	}
	displaced := truth.zone[r.name].heldBy(func(h holding) bool {
		return h.holder != r.object && slotOf(h.typ) != r.slot && slices.ContainsFunc(targets, func(t target) bool { return displaces(h.typ, t.typ) })
	})
	poolRefused := (j.history.merge || truth.spec(r.object).shared) && j.faultyAt(r.name)
	return len(targets) == 0 || poolRefused || slices.ContainsFunc(targets, unfit) || foreign || displaced
}

func (j *judge) checkRights() {
	j.endRights(j.lapsed)
	for _, r := range j.rights {
		if r.moving {
			j.checkMovingRight(r)
			continue
		}
		there := j.history.serverOf(r.cluster.rules.domainOf(r.name)).contents()[r.name]
		switch ours, found := there.of(r.cluster.ownerID, r.slot); {
		case r.holds && found && ours.holder != r.object:
			j.fail(errTwoHolders, "%s's %s holds %s, but the zone says %v", r.cluster, r.object, r.name, ours)
		case !slices.ContainsFunc(ours.targets, func(found target) bool { return slices.Contains(r.targets, found) }):
			j.fail(errLost, "%s's %s wants %s at %v, but the zone says %v", r.cluster, r.object, r.name, r.targets, there.holdings)
		}
	}
}

// checkMovingRight lets no other object become the holder in the name's new zone.
func (j *judge) checkMovingRight(r *right) {
	l := r.cluster.leader
	if l == nil || l.runOf(r.name).unaware.Has(r.name) {
		return
	}
	ours, found := l.runOf(r.name).contents()[r.name].of(r.cluster.ownerID, r.slot)
	verdict, told := l.verdict(ours.holder, r.name)
	// Stored markers stay as they are if they name another member of the object's own pool.
	ownVerdict, ownTold := l.verdict(r.object, r.name)
	samePool := ownTold && ownVerdict.None() && ours.holder.Namespace == r.object.Namespace
	if found && ours.holder != r.object && !samePool && told && verdict.None() && l.view().specOrNone(ours.holder).hasSlot(r.slot) {
		j.fail(errTwoHolders, "%s's %s held %s before it moved to another zone, which says %v", r.cluster, r.object, r.name, ours)
	}
}
