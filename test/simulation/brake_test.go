package simulation

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// wholeZone stands in for a namespace where the brake's limits apply to all of a zone.
const wholeZone = ""

// brakeRecord is what the judge notes about a DNSZone's brake. It outlasts the leaders.
type brakeRecord struct {
	// allowed has the names that an admin's tokens have covered, each with the types that have gone since.
	allowed map[record.Name][]record.Type
	// held are the names that the status last showed as braked, and heldAt the history's count of
	// edits then. Until the next edit, no leader may sweep them without the token.
	held   []record.Name
	heldAt int
}

// sweepRecord has what one publisher has swept without a token. A restart forgets it, as the brake does.
type sweepRecord struct {
	swept []sweptSet
	// largest is the most that the cluster has had in each namespace, and in wholeZone.
	largest map[string]size
}

type sweptSet struct {
	heldSet
	// since is the earliest time at which the brake can have counted the set.
	since time.Time
}

type size struct{ names, sets int }

func (run *zoneRun) allowDeletions(names []record.Name) {
	if run.brake.allowed == nil {
		run.brake.allowed = map[record.Name][]record.Type{}
	}
	for _, name := range names {
		run.brake.allowed[name] = nil
	}
	run.brake.held, run.removals.sweeps.swept = nil, nil
}

// noteBrake notes what a zone's status says of the brake, once the leader has caught up.
func (j *judge) noteBrake(l *leader, run *zoneRun) {
	if braked := run.publisher.Status().Braked; braked != nil && l.current() && run.idle() && len(run.unaware) == 0 {
		run.brake.held, run.brake.heldAt = braked.Names, j.history.edits
		j.note(brakeOn)
	}
}

// measure notes how much a cluster has in a zone.
func (s *sweepRecord) measure(owner string, zone contents) {
	for _, scope := range append([]string{wholeZone}, namespaces...) {
		var now size
		for _, there := range zone {
			// A share counts even if its records were removed by hand.
			bare := slices.DeleteFunc(there.shares(), func(share holding) bool { return there.heldBy(share.sameSet) })
			ours := slices.DeleteFunc(append(bare, there.holdings...), func(h holding) bool { return h.owner != owner })
			// All of a name's sets count for one namespace, and the judge cannot tell which if several have some.
			if slices.ContainsFunc(ours, func(h holding) bool { return scope == wholeZone || scope == h.holder.Namespace }) {
				now = size{now.names + 1, now.sets + len(ours)}
			}
		}
		s.largest[scope] = size{max(now.names, s.largest[scope].names), max(now.sets, s.largest[scope].sets)}
	}
}

// checkSweep judges a removal that no edit explains. It needs a token, or must be within the brake's limits.
func (j *judge) checkSweep(w write, set heldSet, r reason) {
	brake, sweeps, limits := &w.run.brake, &w.run.removals.sweeps, j.history.brake
	if gone, allowed := brake.allowed[set.name]; allowed && !slices.Contains(gone, set.typ) {
		brake.allowed[set.name], sweeps.swept = append(gone, set.typ), nil
		j.note(sweptWithToken)
		return
	}
	if brake.heldAt == j.history.edits && brake.heldAt == w.edits && slices.Contains(brake.held, set.name) {
		j.fail(errUnbraked, "%s swept %v, which the brake was holding", w.cluster, set)
	}

	j.note(sweptWithinLimits)
	sweeps.swept = append(sweeps.swept, sweptSet{set, r.since})
	scopes := []string{wholeZone}
	// A name counts for one namespace, and the judge cannot tell which if several have records there.
	if limits.PerNamespace && !j.history.merge && !j.history.takeOver {
		scopes = append(scopes, set.holder.Namespace)
	}
	tooMany := func(lost, had int) bool { return lost > limits.Names && 100*lost > limits.Percent*had }
	for _, scope := range scopes {
		names, lost := sets.New[record.Name](), sets.New[heldSet]()
		for _, past := range sweeps.swept {
			if (past.heldSet == set || time.Since(past.since) < time.Hour) && (scope == wholeZone || scope == past.holder.Namespace) {
				names.Insert(past.name)
				lost.Insert(past.heldSet)
			}
		}
		if had := sweeps.largest[scope]; tooMany(len(names), had.names) || tooMany(len(lost), had.sets) {
			j.fail(errUnbraked, "%s swept %v (%s), which makes %d sets at %d names within an hour, of %+v in %q; the limits are %+v",
				w.cluster, set, r.why, len(lost), len(names), had, scope, limits)
		}
	}
}
