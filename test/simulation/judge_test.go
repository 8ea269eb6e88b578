package simulation

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// The ways to break the promise.
var (
	errLost       = errors.New("a wanted record was lost")
	errNoReason   = errors.New("a live set was removed without a reason")
	errUnbraked   = errors.New("a sweep got past the brake")
	errFrozen     = errors.New("a set does not follow its holder")
	errTrespass   = errors.New("a foreign record was touched")
	errTwoHolders = errors.New("a name has two holders")
	errUntrue     = errors.New("a condition is not true")
	errPaused     = errors.New("a paused zone was written to")
	errUnrest     = errors.New("the zone did not converge")
	errPanic      = errors.New("the leader panicked")
)

// judge holds a history to the promise.
type judge struct {
	history *history
	rights  []*right
	// outdated has the sets whose markers the leader has reason not to believe, until it wants them again.
	outdated map[storedSet]situation
	// askers has, for each target, the objects that have ever asked for it.
	askers map[target][]record.Object
	// requests are all that have ever been made.
	requests sets.Set[request]
	// inherited are the sets that ExternalDNS has made.
	inherited sets.Set[heldSet]
	occurred  sets.Set[situation]
	breach    error
}

type storedSet struct {
	server *server
	heldSet
}

func newJudge(h *history) *judge {
	return &judge{
		history: h, outdated: map[storedSet]situation{}, askers: map[target][]record.Object{},
		requests: sets.New[request](), inherited: sets.New[heldSet](), occurred: sets.New[situation](),
	}
}

func (j *judge) fail(way error, format string, args ...any) {
	if j.breach == nil {
		j.breach = fmt.Errorf("%w: %s", way, fmt.Sprintf(format, args...))
	}
}

// catchPanic, when deferred, makes a panic a breach like any other, so that its seed is reported.
func (j *judge) catchPanic() {
	if cause := recover(); cause != nil {
		j.fail(errPanic, "%v\n%s", cause, debug.Stack())
	}
}

// removedByHand says that someone is about to remove records of a name, which nothing can prevent.
func (j *judge) removedByHand(s *server, name record.Name) {
	j.endRights(func(r *right) bool { return r.name == name })
	s.damaged.Insert(name)
	j.changed(s, name, nil)
}

// overlooked says that a read has passed over one of a name's sets, as a paged listing
// can. To the reader that is a set which someone removed.
func (j *judge) overlooked(s *server, name record.Name) {
	j.endRights(func(r *right) bool { return r.name.Within(name) })
	s.missed = append(s.missed, name)
}

// changed says that no publisher knows a name's records any more, but for the one that wrote them.
func (j *judge) changed(s *server, name record.Name, writer *zoneRun) {
	s.cached = nil
	for _, c := range j.history.clusters {
		if c.leader == nil {
			continue
		}
		for _, run := range c.leader.runs {
			if run.server == s && run != writer {
				run.unaware.Insert(name)
			}
		}
	}
}

// written judges a write, which apply makes or not. The publisher that waits for it is nil if it has given up.
func (j *judge) written(w write, waiting *zoneRun, apply func()) {
	s, c := w.run.server, w.cluster
	before, writes := s.contents(), s.Writes()
	if apply(); s.Writes() == writes {
		return
	}
	j.checkZonePause(w)
	after := readContents(s.Sets())
	w.run.removals.sweeps.measure(c.ownerID, before)
	w.run.removals.sweeps.measure(c.ownerID, after)
	for _, name := range j.history.names {
		was, is := before[name], after[name]
		if record.Equal(was.sets, is.sets) {
			continue
		}
		// A cluster that has not heard of an adoption can add a type, as it could have just before.
		missedAdoption := s.given.Has(name) && (waiting == nil || waiting.unaware.Has(name))
		j.changed(s, name, waiting)
		if s.cached = after; waiting != nil {
			c.leader.lookedUp(waiting, name)
		}
		j.checkOtherClusters(c, name, was, is)
		adopted := j.checkAdoptions(w, name, was, is)
		if !slices.Contains(s.missed, name) && !missedAdoption && (!adopted || !s.given.Has(name)) {
			j.checkJoining(c, name, was, is)
		}
		// After a refusal the types are written one by one, and the adopted one may come later.
		if !adopted && !missedAdoption && (!s.given.Has(name) || !s.refused.Has(name)) && was.foreignAddress() && len(was.holdings) == 0 && len(is.holdings) > 0 {
			j.fail(errTrespass, "%s put records at %s, which is someone else's", c, name)
		}
		j.checkRemovals(w, name, was, is)
		j.noteCreations(w, waiting == nil, name, was, is)
	}
	if waiting != nil {
		// The brake goes by what the leader knows, which may have records that someone has removed since.
		waiting.removals.sweeps.measure(c.ownerID, c.leader.view().lastRead(s.domain))
	}
}

// checkJoining lets a cluster come to another's name only if both share it.
func (j *judge) checkJoining(writer *cluster, name record.Name, before, after nameContents) {
	isWriters := func(h holding) bool { return h.owner == writer.ownerID }
	invited := before.hasShare(func(h holding) bool { return !isWriters(h) })
	optsIn := after.heldBy(func(h holding) bool { return isWriters(h) && h.shared })
	if len(before.holdings) > 0 && !before.heldBy(isWriters) && !before.hasShare(isWriters) && after.heldBy(isWriters) && (!invited || !optsIn) {
		j.fail(errTwoHolders, "%s joined %s, which was not shared: %v", writer, name, after.holdings)
	}
}

func (j *judge) checkOtherClusters(writer *cluster, name record.Name, before, after nameContents) {
	for _, was := range before.holdings {
		is, _ := after.of(was.owner, slotOf(was.typ))
		kept := after.heldBy(was.sameSet) && !slices.ContainsFunc(was.targets, func(t target) bool { return !slices.Contains(is.targets, t) })
		if was.owner != writer.ownerID && !kept {
			j.fail(errTrespass, "%s changed %s's part of %s from %v to %v", writer, was.owner, name, was, is)
		}
	}
}

func (j *judge) afterStep() {
	for _, s := range []*server{j.history.parent, j.history.child} {
		zone := s.contents()
		for _, set := range s.foreign {
			if !slices.ContainsFunc(zone[set.Name].sets, set.Equal) {
				j.fail(errTrespass, "%v is gone", set)
			}
		}
		for _, name := range j.history.names {
			if len(zone[name].holdings) > 1 && !slices.Contains(s.missed, name) {
				j.checkHoldings(s, name)
			}
		}
	}
	j.checkRights()
	j.noteCalls()
	for _, c := range j.history.clusters {
		if l := c.leader; l != nil {
			j.checkConditions(l)
			j.noteRivals(l)
			for _, run := range l.runs {
				j.noteWanted(l, run)
				j.noteBrake(l, run)
			}
		}
	}
}

// checkHoldings allows one namespace at a name, one holder of a slot in each cluster, and several
// clusters in a slot only as a pool. A zone that merges, or that ExternalDNS filled, may have several namespaces.
func (j *judge) checkHoldings(s *server, name record.Name) {
	holdings := s.contents()[name].holdings
	leftBehind := func(h holding) bool {
		why := j.outdated[storedSet{s, heldSet{name, h.typ, h.holder}}]
		return why == writtenLate || why != "" && j.history.upsertOnly
	}
	for i, a := range holdings {
		for _, b := range holdings[:i] {
			oneNamespace := a.holder.Namespace == b.holder.Namespace
			var allowed bool
			switch {
			case a.owner != b.owner && s.given.Has(name):
				allowed = true
			case a.owner != b.owner:
				allowed = (a.shared && b.shared || slotOf(a.typ) != slotOf(b.typ)) && (oneNamespace || j.history.merge)
				j.note(pooledByClusters)
			case slotOf(a.typ) == slotOf(b.typ):
				// Another cluster's repair brings back all the shares, those of earlier holders too.
				allowed = a.holder == b.holder || a.shared && b.shared && s.damaged.Has(name) && len(j.history.clusters) > 1
			default:
				allowed = oneNamespace || j.history.merge || j.history.takeOver || s.refused.Has(name) || leftBehind(a) || leftBehind(b) || j.keptAfterTransfer(name, a) || j.keptAfterTransfer(name, b)
				j.noteNeighbours(a, b)
			}
			if !allowed {
				j.fail(errTwoHolders, "%s belongs to %v and to %v", name, a, b)
			}
		}
	}
}

// checkConditions holds each published verdict against the zone, as far as the leader can know it.
func (j *judge) checkConditions(l *leader) {
	c := l.cluster
	for _, object := range objects {
		for _, verdict := range l.told[object].Verdicts {
			name := verdict.Name
			if !verdict.None() || l.runOf(name).unaware.Has(name) {
				continue
			}
			asked, there := l.view().specOrNone(object), l.runOf(name).contents()[name]
			if name == nameServer && j.isGlue(c, name) {
				j.note(gluePublished)
			}
			if len(asked.items) == 0 {
				j.fail(errUntrue, "%s's %s is told that %s is published, but has no address", c, object, name)
			}
			for _, it := range asked.items {
				switch ours, _ := there.of(c.ownerID, slotOf(it.typ)); {
				case it.mistake != "" || !slices.Contains(ours.targets, it.target):
					j.fail(errUntrue, "%s's %s is told that %s is at %v, but the zone says %v", c, object, name, it, there.holdings)
				case !c.rules.allow(object.Namespace, name, it.target):
					j.fail(errUntrue, "%s's %s is told that %s is at %v, which the rules do not allow", c, object, name, it)
				case ours.holder.Namespace != object.Namespace && j.inherited.Has(heldSet{name, it.typ, ours.holder}):
					// It asks for just what ExternalDNS made for another namespace, and those records stay as they are.
				case ours.holder.Namespace != object.Namespace && l.runOf(name).refused.Has(name):
					// The server has refused one type of a handover, which leaves both namespaces with records.
				case ours.holder.Namespace != object.Namespace && !j.history.merge:
					j.fail(errTwoHolders, "%s's %s is told that it has %s, but the zone says %v", c, object, name, ours)
				case l.current() && !j.history.inFlight(name) && !asked.transfers && !asked.paused:
					j.grant(c, object, name, ours)
				}
			}
		}
	}
}
