// Package status reports the ledger's verdicts: in conditions and Events on the objects
// that ask for names, and in the DNSAccess of each namespace.
package status

import (
	"cmp"
	"context"
	"hash/maphash"
	"log/slog"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/controller/sourcewatch"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/engine"
	"github.com/zonesmith/zonesmith/internal/kube"
	"github.com/zonesmith/zonesmith/internal/kube/informer"
	"github.com/zonesmith/zonesmith/internal/kube/lease"
	"github.com/zonesmith/zonesmith/internal/kube/metrics"
	"github.com/zonesmith/zonesmith/internal/kube/worker"
)

// Each object has a budget for its reports, so that one which flaps or is huge cannot take the
// API server's time or the ledger's. Ordinary edits stay within the burst, and never wait.
const (
	// WriteCost is what a condition or an Event costs, and so the time between two in the long run.
	WriteCost = time.Second
	// Burst is what one object may spend at once.
	Burst = 40 * WriteCost
	// verdictCost is what reading one name's verdict costs. Each write to DNS has all of an
	// object's verdicts read again, which for thousands of names would be quadratic.
	verdictCost = 100 * time.Microsecond
	// readBurst is what one object may spend on reading at once.
	readBurst = 2 * time.Second
)

// Config is what a Reporter uses.
type Config struct {
	Client lease.FencedClient
	// Cache has the DNSAccesses.
	Cache  cache.Cache
	Engine *engine.Engine
	Events Recorder
	// State returns an object and its verdicts, or false if it is gone.
	State func(record.Object) (sourcewatch.State, bool)
	// SourceState returns a DNSSource and its condition, or false if there is nothing to report.
	SourceState func(name string) (*v1alpha1.DNSSource, claim.Summary, bool)
	// APIVersion returns the one that the cluster serves a kind in.
	APIVersion func(record.Kind) string
	// Backlog returns how many names wait to be written, in all zones.
	Backlog func() int
	// SourceFlags, if set, returns those for the DNSAccess of a namespace.
	SourceFlags func(namespace string) []string
	// ServiceCondition is the type of the condition that Services get.
	ServiceCondition string
	// RouteConditions says that routes get an entry in their status.
	RouteConditions bool
	Log             *slog.Logger
}

// Reporter works for one term of leadership. It is safe for concurrent use.
type Reporter struct {
	Config
	objects  *worker.Worker[record.Object]
	accesses *worker.Worker[string]
	events   *eventQueue
	earlier  earlierTerm
	fill     *firstFill
	seed     maphash.Seed
	// writes and reads have the objects' budgets.
	writes, reads *worker.Pacer[record.Object]
	// accessReads has the namespaces' budgets.
	accessReads *worker.Pacer[string]
	untold      untold

	mu sync.Mutex
	// last has an item for each object that asks for names. Only the goroutine that
	// handles an object touches its item.
	last map[record.Object]*lastReport
	// edited objects have been changed since their last report. Somebody may be
	// waiting for them, so they go ahead of a backlog such as the first fill.
	edited sets.Set[record.Object]
}

// lastReport is what has been reported to an object in this term.
type lastReport struct {
	uid   hash
	delay claim.ReportDelay
	lastWrite
	events []hash
	// ptrInherited says that an earlier leader has told the object of its PTR records, which this one has yet to judge.
	ptrInherited bool
	// requeue queues the object again. Each report stops it, and sets another if need be. The
	// queue's own AddAfter cannot be cancelled, so a start would handle every object twice.
	requeue *time.Timer
}

// hash stands in for a value that is only ever compared, to save memory.
type hash uint64

// New does no I/O.
func New(config Config) *Reporter {
	r := &Reporter{
		Config: config, events: newEventQueue(config.Events), earlier: earlierTerm{}, seed: maphash.MakeSeed(),
		last: map[record.Object]*lastReport{}, edited: sets.New[record.Object](),
		writes: worker.NewPacer[record.Object](Burst), reads: worker.NewPacer[record.Object](readBurst),
		accessReads: worker.NewPacer[string](readBurst),
		untold:      untold{budget: worker.NewPacer[record.Object](Burst)},
	}
	r.objects = worker.NewFair("conditions", 4, r.Log, r.laneOf, r.handle)
	r.accesses = worker.New("access", 2, r.Log, r.writeAccess)
	r.fill = newFirstFill(r.Backlog, r.objects.Add)
	return r
}

// Load reads what the last leader left in the DNSAccesses, and watches them so as to
// put back one that someone else edits or deletes. It writes nothing.
func (r *Reporter) Load(ctx context.Context) error {
	_, err := informer.Watch(ctx, r.Cache, &v1alpha1.DNSAccess{}, func(before, after *v1alpha1.DNSAccess) {
		r.QueueAccess(cmp.Or(after, before).Namespace)
	})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, informer.SyncTimeout)
	defer cancel()
	var list v1alpha1.DNSAccessList
	if err := r.Cache.List(ctx, &list); err != nil {
		r.Log.Warn("Cannot list the DNSAccesses, so some Events may be repeated", "error", err)
	}
	for _, access := range list.Items {
		access.Status.Grants, access.Status.AllowedDomains = nil, nil
		r.earlier[access.Namespace] = access.Status
	}
	return nil
}

// Run writes until the context ends.
func (r *Reporter) Run(ctx context.Context) {
	worker.RunAll(ctx, r.objects.Run, r.accesses.Run, r.events.waiting.Run)
}

// Collect answers a scrape.
func (r *Reporter) Collect(out metrics.Samples) {
	out.Add(metrics.QueueDepth, float64(r.objects.Len()), "conditions")
	out.Add(metrics.QueueDepth, float64(r.accesses.Len()), "access")
}

// QueueObject queues an object that may need another status. An edited one goes first.
func (r *Reporter) QueueObject(object record.Object, edited bool) {
	if edited {
		r.setEdited(object, true)
	}
	r.objects.Add(object)
}

func (r *Reporter) setEdited(object record.Object, edited bool) (was bool) {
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
func (r *Reporter) laneOf(object record.Object) worker.Lane {
	r.mu.Lock()
	defer r.mu.Unlock()
	return worker.Lane{Urgent: r.edited.Has(object), Group: object.Namespace}
}

// handle keeps an edited object urgent until it has had its verdict.
func (r *Reporter) handle(ctx context.Context, object record.Object) error {
	edited := r.setEdited(object, false)
	if object.Kind == source.KindDNSSource {
		return r.reportSource(ctx, object)
	}
	if !edited && r.fill.holds(ctx, object) {
		return nil
	}
	done, err := r.report(ctx, object)
	if edited && !done {
		r.setEdited(object, true)
	}
	return err
}

// report writes an object's condition and creates its Events, unless it has them already.
// Done is false while work on the object's names is under way.
func (r *Reporter) report(ctx context.Context, object record.Object) (done bool, err error) {
	if wait := max(r.writes.Wait(object), r.reads.Wait(object)); wait > 0 {
		r.objects.AddAfter(object, wait)
		return false, nil
	}
	s, exists := r.State(object)
	if !exists {
		r.tellHistory(ctx, object, nil)
		r.forget(object)
		return true, nil
	}
	r.reads.Spend(object, time.Duration(len(s.Report.Verdicts))*verdictCost)
	if s.Awaits != "" {
		s.Report = claim.Report{Verdicts: []claim.Verdict{{Problem: claim.Problemf(v1alpha1.CauseSyncing,
			"the names stay as they are until every %s has been read; an admin finds more in Zonesmith's log", s.Awaits)}}}
	}
	last := r.lastReportOf(object, s.Object.GetUID())
	if last.requeue != nil {
		last.requeue.Stop()
		last.requeue = nil
	}
	last.delay.Listed = !s.Changed && !kube.HasOurStatus(s.Object)
	if wait := last.delay.Remaining(s.Report, time.Now()); wait > 0 {
		last.requeue = r.requeueAfter(object, wait)
		return false, nil
	}

	// This comes last, so that the condition does not wait for it.
	defer r.tellHistory(ctx, object, s.Object)

	kind := metav1.TypeMeta{APIVersion: s.APIVersion, Kind: object.Kind.Unqualified()}
	slot, hasSlot := r.slotOf(object.Kind, s.Object)
	desired := slot.desired(s.Report, s.Object.GetGeneration())
	switch {
	case !hasSlot || slot.has(desired):
	case !desired.empty() && last.written == r.hashStatus(desired) && last.untilRepair(time.Now()) > 0:
		last.requeue = r.requeueAfter(object, last.untilRepair(time.Now()))
	default:
		r.writes.Spend(object, WriteCost)
		if err := r.writeStatus(ctx, kind, s.Object, desired); err != nil {
			return false, err
		}
		if last.note(r.hashStatus(desired), time.Now()); last.repairs == repairsWorthAWarning {
			r.Log.Warn("Another controller keeps removing Zonesmith's condition, so it is put back less and less often", "kind", kind.Kind, "object", client.ObjectKeyFromObject(s.Object))
		}
	}
	if err := r.observeEndpoint(ctx, object, kind, s.Object); err != nil {
		return false, err
	}

	events := EventsOf(s.Report)
	switch {
	case len(events) == 0:
		r.forget(object)
		return true, nil
	case !hasSlot && s.Report.Awaits(v1alpha1.CauseSyncing):
		// With no condition to correct, a slow start is not worth an Event.
		return false, nil
	}
	// A condition that was in place shows that an earlier leader has created the Events that go with it.
	inherited := last.events == nil && last.writtenAt.IsZero()
	if !hasSlot || desired.empty() {
		inherited = last.events == nil && r.earlier.reported(object, s)
	}
	for _, e := range r.takeNewEvents(object, s, last, events, inherited) {
		r.writes.Spend(object, WriteCost)
		r.events.emit(ctx, kind, s.Object, e)
	}
	return !s.Report.Awaits(v1alpha1.CauseWriting), nil
}

// takeNewEvents returns the Events that neither this leader nor an earlier one has created, and remembers
// them all. Inherited says that an earlier leader has reported to the object, and this one has not.
func (r *Reporter) takeNewEvents(object record.Object, s sourcewatch.State, last *lastReport, events []Event, inherited bool) (fresh []Event) {
	hashes := make([]hash, len(events))
	for i, e := range events {
		hashes[i] = hash(maphash.Comparable(r.seed, e.dedupKey()))
		byEarlierLeader := inherited && !r.earlier.missed(object, e) || last.ptrInherited && !s.Changed && e.Cause == v1alpha1.CausePTRNotPublished
		if !byEarlierLeader && !slices.Contains(last.events, hashes[i]) {
			fresh = append(fresh, e)
		}
	}
	last.events, last.ptrInherited = hashes, (inherited || last.ptrInherited) && s.Report.PTRUnknown
	return fresh
}

func (r *Reporter) requeueAfter(object record.Object, wait time.Duration) *time.Timer {
	return time.AfterFunc(wait, func() { r.objects.Add(object) })
}

// hashStatus leaves out the transition time, which is new at each try.
func (r *Reporter) hashStatus(s status) hash {
	var h maphash.Hash
	h.SetSeed(r.seed)
	maphash.WriteComparable(&h, s.ObservedGeneration)
	for _, c := range s.Conditions {
		c.LastTransitionTime = metav1.Time{}
		maphash.WriteComparable(&h, c)
	}
	for _, name := range s.Names {
		maphash.WriteComparable(&h, name)
	}
	return hash(h.Sum64())
}

func (r *Reporter) lastReportOf(object record.Object, uid types.UID) *lastReport {
	r.mu.Lock()
	defer r.mu.Unlock()
	if last, uid := r.last[object], hash(maphash.Comparable(r.seed, uid)); last == nil || last.uid != uid {
		r.last[object] = &lastReport{uid: uid}
	}
	return r.last[object]
}

func (r *Reporter) forget(object record.Object) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.last, object)
}
