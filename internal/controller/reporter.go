package controller

import (
	"context"
	"hash/maphash"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/kube/worker"
)

// repairInterval is the least time between two writes of the same condition. It
// lets the cache catch up, and keeps a fight with another controller slow.
const repairInterval = 5 * time.Second

// reporter tells objects their verdicts, in a condition and in Events.
type reporter struct {
	*leader
	worker  *worker.Worker[record.Object]
	earlier earlierTerm
	fill    *firstFill
	seed    maphash.Seed

	mu sync.Mutex
	// told has an item for each object that asks for names. Only the goroutine that
	// handles an object touches its item.
	told map[record.Object]*told
	// edited objects have been changed since they were last told anything. Somebody
	// may be waiting for them, so they go ahead of a backlog such as the first fill.
	edited sets.Set[record.Object]
}

// told is what an object has been told in this term.
type told struct {
	uid       gist
	patience  claim.Patience
	written   gist
	writtenAt time.Time
	events    []gist
	// reminder has the object looked at again. Each look ends it, and sets another if need
	// be. The queue's own delay cannot be ended: a start would go through every object twice.
	reminder *time.Timer
}

// gist is a hash of something said, which is all it takes not to say it again.
type gist uint64

func newReporter(l *leader) *reporter {
	r := &reporter{
		leader: l, earlier: earlierTerm{}, fill: newFirstFill(l), seed: maphash.MakeSeed(),
		told: map[record.Object]*told{}, edited: sets.New[record.Object](),
	}
	r.worker = worker.NewFair("conditions", 4, l.log, r.laneOf, r.handle)
	return r
}

// changed queues an object that may need another status.
func (r *reporter) changed(object record.Object, edited bool) {
	if edited {
		r.setEdited(object, true)
	}
	r.worker.Add(object)
}

func (r *reporter) setEdited(object record.Object, edited bool) (was bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if was = r.edited.Has(object); edited {
		r.edited.Insert(object)
	} else {
		r.edited.Delete(object)
	}
	return was
}

// laneOf has namespaces take turns, so that one team's flood delays no other.
func (r *reporter) laneOf(object record.Object) worker.Lane {
	r.mu.Lock()
	defer r.mu.Unlock()
	return worker.Lane{Urgent: r.edited.Has(object), Group: object.Namespace}
}

// handle keeps an edited object urgent until it has had its verdict.
func (r *reporter) handle(ctx context.Context, object record.Object) error {
	edited := r.setEdited(object, false)
	if !edited && r.fill.holds(ctx, object) {
		return nil
	}
	done, err := r.report(ctx, object)
	if edited && !done {
		r.setEdited(object, true)
	}
	return err
}

// recallEarlierTerm must come before this term writes any DNSAccess.
func (r *reporter) recallEarlierTerm(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	var list v1alpha1.DNSAccessList
	if err := r.cluster.cache.List(ctx, &list); err != nil {
		r.log.Warn("Cannot list the DNSAccesses, so some Events may be repeated", "error", err)
	}
	for _, access := range list.Items {
		access.Status.Grants, access.Status.AllowedDomains = nil, nil
		r.earlier[access.Namespace] = access.Status
	}
}

// report is not done while work on the object's names is under way.
func (r *reporter) report(ctx context.Context, object record.Object) (done bool, err error) {
	s, exists := r.feed.Standing(object)
	if !exists {
		r.forget(object)
		return true, nil
	}
	if s.Awaits != "" {
		s.Report = claim.Report{Verdicts: []claim.Verdict{{Problem: claim.Problemf(v1alpha1.CauseSyncing,
			"the names stay as they are until every %s has been read; an admin finds more in Zonesmith's log", s.Awaits)}}}
	}
	t := r.recall(object, s.Object.GetUID())
	if t.reminder != nil {
		t.reminder.Stop()
		t.reminder = nil
	}
	t.patience.Listed = !s.Changed && !hasOurStatus(s.Object)
	if wait := t.patience.Left(s.Report, time.Now()); wait > 0 {
		t.reminder = r.remind(object, wait)
		return false, nil
	}

	kind := metav1.TypeMeta{APIVersion: s.APIVersion, Kind: string(object.Kind)}
	place, hasSlot := slotOf(s.Object, r.ConditionType)
	want := place.want(s.Report, s.Object.GetGeneration())
	switch wait := repairInterval - time.Since(t.writtenAt); {
	case !hasSlot || place.has(want):
	case !want.none() && t.written == r.gistOfStatus(want) && wait > 0:
		t.reminder = r.remind(object, wait)
	default:
		if err := r.cluster.writeStatus(ctx, kind, s.Object, want); err != nil {
			return false, err
		}
		t.written, t.writtenAt = r.gistOfStatus(want), time.Now()
	}

	events := eventsOf(s.Report)
	gists := make([]gist, len(events))
	for i, e := range events {
		gists[i] = gist(maphash.Comparable(r.seed, e.news()))
	}
	switch {
	case len(events) == 0:
		r.forget(object)
		return true, nil
	case !hasSlot && s.Report.Awaits(v1alpha1.CauseSyncing):
		// With no condition to correct, a slow start is not worth an Event.
		return false, nil
	case t.events != nil:
	case hasSlot && !want.none() && t.writtenAt.IsZero(), (!hasSlot || want.none()) && r.earlier.told(object, s):
		// It heard all this from an earlier leader.
		t.events = gists
	}
	for i, e := range events {
		if !slices.Contains(t.events, gists[i]) {
			r.emit(ctx, kind, s.Object, e)
		}
	}
	t.events = gists
	return !s.Report.Awaits(v1alpha1.CauseWriting), nil
}

func (r *reporter) remind(object record.Object, wait time.Duration) *time.Timer {
	return time.AfterFunc(wait, func() { r.worker.Add(object) })
}

// gistOfStatus leaves out the transition time, which is new at each try.
func (r *reporter) gistOfStatus(s status) gist {
	var hash maphash.Hash
	hash.SetSeed(r.seed)
	for _, c := range s.Conditions {
		c.LastTransitionTime = metav1.Time{}
		maphash.WriteComparable(&hash, c)
	}
	for _, name := range s.Names {
		maphash.WriteComparable(&hash, name)
	}
	return gist(hash.Sum64())
}

func (r *reporter) recall(object record.Object, uid types.UID) *told {
	r.mu.Lock()
	defer r.mu.Unlock()
	if t, uid := r.told[object], gist(maphash.Comparable(r.seed, uid)); t == nil || t.uid != uid {
		r.told[object] = &told{uid: uid}
	}
	return r.told[object]
}

func (r *reporter) forget(object record.Object) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.told, object)
}

// readyCondition returns the condition for a summary. Its transition time is the
// live one's, unless the status differs.
func readyCondition(conditionType string, s claim.Summary, generation int64, live *metav1.Condition) metav1.Condition {
	c := metav1.Condition{
		Type:               conditionType,
		Status:             metav1.ConditionFalse,
		Reason:             s.Reason,
		Message:            s.Message,
		ObservedGeneration: generation,
		LastTransitionTime: metav1.Now(),
	}
	if s.Ready {
		c.Status = metav1.ConditionTrue
	}
	if live != nil && live.Status == c.Status {
		c.LastTransitionTime = live.LastTransitionTime
	}
	return c
}
