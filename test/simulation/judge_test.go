package simulation

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// The ways to break the promise.
var (
	errLost       = errors.New("a wanted record was lost")
	errTrespass   = errors.New("a foreign record was touched")
	errTwoHolders = errors.New("a name has two holders")
	errUntrue     = errors.New("a condition is not true")
	errUnrest     = errors.New("the zone did not converge")
)

// judge holds a history to the promise.
type judge struct {
	history *history
	// foreign are the sets that others have made.
	foreign []record.Set
	// missed are the names whose markers may have come apart from their records.
	missed  []record.Name
	tenures []*tenure
	breach  error
	// pooled says that two clusters have had one name at once.
	pooled bool

	// sights is nil if the zone may have changed.
	sights map[record.Name]sight
}

// tenure is an object's right to a name. It begins when the object is truly told that
// the name is published, and no fault ends it: only an edit does.
type tenure struct {
	cluster *cluster
	object  record.Object
	name    record.Name
	// holds tells the holder from one that pools with it.
	holds bool
	// targets are all that the object has had since. Any will do, as watches lag.
	targets []target
	// until is set once the object has lost its address.
	until time.Time
}

func (j *judge) fail(way error, format string, args ...any) {
	if j.breach == nil {
		j.breach = fmt.Errorf("%w: %s", way, fmt.Sprintf(format, args...))
	}
}

func (j *judge) look() map[record.Name]sight {
	if j.sights == nil {
		j.sights = survey(j.history.zone.Sets())
	}
	return j.sights
}

// edited takes note of an object's next spec.
func (j *judge) edited(c *cluster, object record.Object, next spec) {
	j.tenures = slices.DeleteFunc(j.tenures, func(t *tenure) bool {
		// A pool lasts only while all in it agree.
		dissents := !t.holds && !next.shared && next.asks(t.name) && object.Namespace == t.object.Namespace
		// One that stops sharing leaves the name to the other cluster.
		dissents = dissents || t.cluster == c && t.object == object && c.objects[object].shared && !next.shared && len(j.history.clusters) > 1
		return dissents || t.cluster == c && t.object == object && !next.asks(t.name)
	})
	for _, t := range j.tenures {
		if t.cluster != c || t.object != object {
			continue
		}
		t.targets = append(t.targets, next.target)
		if next.target.value == "" && t.until.IsZero() {
			t.until = time.Now().Add(addressHold)
		}
	}
}

// meddled says that someone is about to remove records of a name, which nothing can prevent.
func (j *judge) meddled(name record.Name) {
	j.tenures = slices.DeleteFunc(j.tenures, func(t *tenure) bool { return t.name == name })
	j.changed(name, nil)
}

// overlooked says that a read has passed over one of a name's sets, as a paged listing
// can. To the reader that is a set which someone removed.
func (j *judge) overlooked(name record.Name) {
	j.tenures = slices.DeleteFunc(j.tenures, func(t *tenure) bool { return t.name == name })
	j.missed = append(j.missed, name)
}

func (j *judge) planted(set record.Set) {
	j.foreign = slices.DeleteFunc(j.foreign, func(s record.Set) bool { return record.Compare(s, set) == 0 })
	j.foreign = append(j.foreign, set)
	j.changed(set.Name, nil)
}

// changed says that no leader knows a name's records any more, but for the one that wrote them.
func (j *judge) changed(name record.Name, writer *leader) {
	j.sights = nil
	for _, c := range j.history.clusters {
		if c.leader != nil && c.leader != writer {
			c.leader.unaware.Insert(name)
		}
	}
}

// written judges a cluster's write. The writer is nil if it has stopped waiting.
func (j *judge) written(c *cluster, writer *leader, write func()) {
	before := j.look()
	write()
	j.sights = nil
	after := j.look()
	for _, name := range names {
		if record.Equal(before[name].sets, after[name].sets) {
			continue
		}
		j.changed(name, writer)
		for _, other := range j.history.clusters {
			was, had := before[name].of(other.zone.OwnerID)
			is, _ := after[name].of(other.zone.OwnerID)
			kept := was.holder == is.holder && !slices.ContainsFunc(was.targets, func(t target) bool { return !slices.Contains(is.targets, t) })
			if had && other != c && !kept {
				j.fail(errTrespass, "%s changed %s's part of %s from %v to %v", c, other, name, was, is)
			}
		}
		if before[name].usurped && len(before[name].stakes) == 0 && len(after[name].stakes) > 0 {
			j.fail(errTrespass, "%s put records at %s, which is someone else's", c, name)
		}
	}
	j.sights = after
}

func (j *judge) afterStep() {
	sights := j.look()
	for _, set := range j.foreign {
		if !slices.ContainsFunc(sights[set.Name].sets, set.Equal) {
			j.fail(errTrespass, "%v is gone", set)
		}
	}
	for _, name := range names {
		if !slices.Contains(j.missed, name) {
			j.checkStakes(name, sights[name].stakes)
		}
	}

	j.tenures = slices.DeleteFunc(j.tenures, func(t *tenure) bool { return !t.until.IsZero() && !time.Now().Before(t.until) })
	for _, t := range j.tenures {
		j.checkTenure(t, sights[t.name])
	}
	for _, c := range j.history.clusters {
		if c.leader != nil {
			j.checkConditions(c)
		}
	}
}

// checkStakes allows one holder in each cluster, and several clusters only in a pool of one namespace.
func (j *judge) checkStakes(name record.Name, stakes []stake) {
	for i, a := range stakes {
		for _, b := range stakes[:i] {
			j.pooled = j.pooled || a.owner != b.owner
			if a.owner == b.owner && a.holder != b.holder || a.owner != b.owner && (!a.shared || !b.shared || a.namespace() != b.namespace()) {
				j.fail(errTwoHolders, "%s belongs to %v and to %v", name, a, b)
			}
		}
	}
}

func (j *judge) checkTenure(t *tenure, s sight) {
	switch ours, found := s.of(t.cluster.zone.OwnerID); {
	case t.holds && found && ours.holder != spell(t.object):
		j.fail(errTwoHolders, "%s's %s holds %s, but the zone says %v", t.cluster, t.object, t.name, ours)
	case !slices.ContainsFunc(ours.targets, func(found target) bool { return slices.Contains(t.targets, found) }):
		j.fail(errLost, "%s's %s wants %s at %v, but the zone says %v", t.cluster, t.object, t.name, t.targets, s.stakes)
	}
}

// checkConditions holds each published verdict against the zone, as far as the leader can know it.
func (j *judge) checkConditions(c *cluster) {
	l := c.leader
	for _, object := range j.history.objects {
		for _, verdict := range l.told[object].Verdicts {
			if !verdict.None() || l.unaware.Has(verdict.Name) {
				continue
			}
			asked, s := l.seen[object], j.look()[verdict.Name]
			switch ours, _ := s.of(c.zone.OwnerID); {
			case !slices.Contains(ours.targets, asked.target):
				j.fail(errUntrue, "%s's %s is told that %s is at %v, but the zone says %v", c, object, verdict.Name, asked.target, s.stakes)
			case ours.namespace() != object.Namespace:
				j.fail(errTwoHolders, "%s's %s is told that it has %s, but the zone says %v", c, object, verdict.Name, ours)
			case l.current() && !j.history.inFlight(verdict.Name):
				j.grant(&tenure{
					cluster: c, object: object, name: verdict.Name,
					holds: ours.holder == spell(object), targets: []target{asked.target},
				})
			}
		}
	}
}

func (j *judge) grant(t *tenure) {
	j.tenures = slices.DeleteFunc(j.tenures, func(u *tenure) bool { return u.cluster == t.cluster && u.object == t.object && u.name == t.name })
	for _, c := range j.history.clusters {
		for object, s := range c.objects {
			if !t.holds && !s.shared && s.asks(t.name) && object.Namespace == t.object.Namespace {
				return
			}
		}
	}
	j.tenures = append(j.tenures, t)
}

// atRest checks that the zone has what is wanted, and nothing else.
func (j *judge) atRest() {
	if j.breach != nil {
		return
	}
	published, free := map[record.Name][]target{}, map[record.Name]string{}
	for _, c := range j.history.clusters {
		if len(c.leader.unaware) > 0 {
			j.fail(errUnrest, "%s has not read %v", c, c.leader.unaware)
		}
		for _, object := range j.history.objects {
			s, verdicts := c.objects[object], c.leader.told[object].Verdicts
			if len(verdicts) != len(s.names) {
				j.fail(errUntrue, "%s's %s asks for %v, and is told %v", c, object, s.names, verdicts)
			}
			for _, v := range verdicts {
				switch {
				case v.None():
					published[v.Name] = append(published[v.Name], s.target)
				case !lasting(v, s, verdicts):
					j.fail(errUnrest, "%s's %s is still told: %s", c, object, v.Message)
				case v.Cause == v1alpha1.CauseNameTaken && j.look()[v.Name].empty():
					free[v.Name] = v.Message
				}
			}
		}
	}
	for _, name := range names {
		s := j.look()[name]
		if message, refused := free[name]; refused {
			j.fail(errUntrue, "%s is free, yet: %s", name, message)
		}
		// A holder whose CNAME finds no room beside foreign text keeps its last records.
		if slices.ContainsFunc(j.foreign, func(f record.Set) bool { return f.Name == name }) {
			continue
		}
		if slices.ContainsFunc(s.marked(), func(t target) bool { return !slices.Contains(published[name], t) }) {
			j.fail(errUnrest, "%s has %v, but only %v are wanted", name, s.marked(), published[name])
		}
		unmarked := s.usurped && slices.Contains(j.missed, name)
		if len(published[name]) == 0 && !s.empty() && !unmarked {
			j.fail(errUnrest, "%v is left over", s.sets)
		}
	}
}

// lasting reports whether a verdict is one that an object may be left with.
func lasting(v claim.Verdict, s spec, all []claim.Verdict) bool {
	taken := func(v claim.Verdict) bool { return v.Cause == v1alpha1.CauseNameTaken }
	return taken(v) ||
		v.Cause == v1alpha1.CauseNoAddress && s.target.value == "" ||
		v.Cause == v1alpha1.CauseWithheld && s.allOrNothing && slices.ContainsFunc(all, taken)
}
