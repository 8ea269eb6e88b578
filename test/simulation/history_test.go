package simulation

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing/synctest"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/marker"
	"github.com/zonesmith/zonesmith/internal/backend/memory"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// The world is small, so that everything collides.
const (
	domain       = "example.com"
	stepsPerSeed = 200
)

var (
	namespaces = []string{"blog", "shop"}
	kinds      = []record.Kind{"Ingress", "Service"}
	names      = []record.Name{"api.example.com", "v2.api.example.com", "*.example.com", "mail.example.com", "www.example.com"}
)

// history is one seed's run.
type history struct {
	*rand.Rand
	without  safeguard
	zone     *memory.Zone
	traits   backend.Traits
	clusters []*cluster
	// objects are those that any cluster may have.
	objects []record.Object
	judge   *judge
	// late are the writes that timed out and may yet arrive.
	late []lateWrite
	// targets counts those made up so far.
	targets int
	// steps are put into words only if someone will read them.
	steps []func() string
}

type lateWrite struct {
	by      *cluster
	changes []record.Change
	arrive  func() error
}

func newHistory(seed uint64, without safeguard) (*history, error) {
	h := &history{Rand: rand.New(rand.NewPCG(seed, 0)), without: without, zone: memory.NewZone(domain), traits: memory.Traits()}
	// One in four is like a built-in zone, which stores owners and has one cluster.
	h.traits.Owners = h.oneIn(4)
	h.traits.MaxChanges = pick(h, 6, 100)
	owners := []string{"east", "west"}
	if h.traits.Owners || h.oneIn(3) {
		owners = owners[:1]
	}
	for _, owner := range owners {
		zone, err := policy.Parse(&v1alpha1.DNSZone{Spec: v1alpha1.DNSZoneSpec{
			Domain: domain,
			Allow:  []v1alpha1.AllowRule{{Namespaces: namespaces, Wildcards: true}},
		}}, owner)
		if err != nil {
			return nil, err
		}
		h.clusters = append(h.clusters, &cluster{zone: zone, objects: map[record.Object]spec{}})
	}
	for _, namespace := range namespaces {
		for _, kind := range kinds {
			for _, name := range []string{"a", "b"} {
				h.objects = append(h.objects, record.Object{Kind: kind, Namespace: namespace, Name: name})
			}
		}
	}
	h.judge = &judge{history: h}
	return h, nil
}

// run stops at the first breach of the promise.
func (h *history) run() {
	defer func() {
		for _, c := range h.clusters {
			c.stop()
		}
	}()
	for len(h.steps) < stepsPerSeed && h.judge.breach == nil {
		h.anyStep(pick(h, h.clusters...))
	}
	h.end()
}

// anyStep favours the ordinary work, so that faults strike a zone with names in it.
func (h *history) anyStep(c *cluster) {
	switch n := h.IntN(100); {
	case n < 12:
		h.edit(c)
	case n < 14:
		h.meddle()
	case n < 20:
		h.pass(pick(h, time.Second, time.Second, time.Second, 30*time.Second, addressHold, resync))
	case n < 22:
		h.arrive()
	case c.leader == nil:
		if n < 60 {
			h.start(c, n < 30)
		}
	case n < 25:
		h.serve(c, h.anyFate(c))
		h.step(c.stop, "%s crashes", c)
	case n < 60:
		h.deliver(c, pick(h, kinds...))
	case n < 68:
		h.serve(c, h.anyFate(c))
	default:
		h.serve(c, served)
	}
}

// step does one thing, lets the leaders go as far as they can, and has it judged.
func (h *history) step(do func(), format string, args ...any) {
	if h.judge.breach != nil {
		return
	}
	h.steps = append(h.steps, func() string { return fmt.Sprintf(format, args...) })
	do()
	synctest.Wait()
	for _, c := range h.clusters {
		if c.leader != nil {
			c.leader.tell()
		}
	}
	h.judge.afterStep()
}

func (h *history) pass(d time.Duration) { h.step(func() { time.Sleep(d) }, "%s pass", d) }

// start runs a leader. A zone that was restored from a backup has no status.
func (h *history) start(c *cluster, restored bool) {
	var status v1alpha1.DNSZoneStatus
	if !restored {
		status.Names = 1
	}
	w := newWire(h.zone, h.traits, h.without)
	var b backend.Backend = w
	if !h.traits.Owners {
		b = marker.Wrap(b, marker.Config{Domain: domain, OwnerID: c.zone.OwnerID})
	}
	if h.without == holderRecovery {
		b = &forgetful{Backend: b}
	}
	h.step(func() { c.start(w, b, status, h.without) }, "%s starts (restored: %t)", c, restored)
}

func (h *history) deliver(c *cluster, kind record.Kind) {
	switch events := c.leader.watches[kind]; {
	case len(events) == 0:
	case events[0].synced:
		h.step(func() { c.leader.deliver(kind) }, "%s has listed every %s", c, kind)
	default:
		h.step(func() { c.leader.deliver(kind) }, "%s hears of %s", c, events[0].object)
	}
}

func (h *history) anyFate(c *cluster) fate {
	switch call := c.leader.wire.waiting; {
	case call != nil && len(call.changes) > 0:
		return pick(h, lost, throttled, unanswered, unanswered, delayed)
	case h.traits.Owners, call != nil && call.lookup != "":
		// These come in one piece.
		return pick(h, lost, throttled, cut)
	default:
		return pick(h, lost, throttled, cut, torn)
	}
}

// serve gives the leader's waiting call, if it has one, its fate.
func (h *history) serve(c *cluster, f fate) {
	w := c.leader.wire
	if w.waiting == nil {
		return
	}
	changes := w.waiting.changes
	release := func() {
		w.fates <- f
		synctest.Wait()
	}
	if len(changes) > 0 {
		h.step(func() {
			h.judge.written(c, c.leader, release)
			if f == delayed {
				h.late = append(h.late, lateWrite{c, changes, w.late})
			}
		}, "%s's write %s: %v", c, f, diff(changes))
		return
	}

	if lookup := w.waiting.lookup; lookup != "" {
		h.step(release, "%s's look-up of %s %s", c, lookup, f)
		return
	}

	all := h.zone.Sets()
	if f != torn || len(all) == 0 {
		h.step(func() {
			if f == served || f == torn {
				clear(c.leader.unaware)
			}
			release()
		}, "%s's read %s", c, f)
		return
	}
	missed := pick(h, all...)
	h.step(func() {
		c.leader.unaware.Clear().Insert(subjectOf(missed.Name))
		h.judge.overlooked(subjectOf(missed.Name))
		h.zone.Remove(missed.Name, missed.Type)
		release()
		h.zone.Plant(missed)
	}, "%s's read %s: %v", c, f, missed)
}

// arrive lets a write that was given up for lost reach the zone after all.
func (h *history) arrive() {
	if len(h.late) == 0 {
		return
	}
	w := h.late[0]
	h.step(func() {
		h.late = h.late[1:]
		// Nobody waits for the answer any more.
		h.judge.written(w.by, nil, func() { _ = w.arrive() })
	}, "%s's delayed write arrives: %v", w.by, diff(w.changes))
}

// inFlight reports whether a delayed write to a name may yet arrive. It is applied if the
// name is by then just as it was, so until it has, no verdict on the name is safe.
func (h *history) inFlight(name record.Name) bool {
	return slices.ContainsFunc(h.late, func(w lateWrite) bool {
		return slices.ContainsFunc(w.changes, func(c record.Change) bool { return subjectOf(c.Name) == name })
	})
}

// end stops the faults, and gives the leaders time for every hold, reservation and resync.
func (h *history) end() {
	for len(h.late) > 0 && h.judge.breach == nil {
		h.arrive()
	}
	// One cluster's move can wait for a resync of the other's, and that for a reservation.
	const most, needed = 12, 3
	h.calm()
	for round, quiet := 0, 0; round < most && quiet < needed; round++ {
		writes := h.zone.Writes()
		h.pass(resync)
		h.calm()
		if quiet++; h.zone.Writes() != writes {
			quiet = 0
		}
	}
	h.judge.atRest()

	writes := h.zone.Writes()
	h.pass(resync)
	h.calm()
	for _, c := range h.clusters {
		h.step(c.stop, "%s is restarted", c)
	}
	h.calm()
	if h.zone.Writes() != writes {
		h.judge.fail(errUnrest, "the zone was written to at rest")
	}
	h.judge.atRest()
}

// calm delivers all events and serves all calls, and has an admin release the brake.
func (h *history) calm() {
	const patience = 1000
	for start, before := len(h.steps), -1; before != len(h.steps) && h.judge.breach == nil; {
		if before = len(h.steps); before > start+patience {
			h.judge.fail(errUnrest, "the leaders never come to rest")
		}
		for _, c := range h.clusters {
			if c.leader == nil {
				h.start(c, false)
				continue
			}
			l := c.leader
			for _, kind := range kinds {
				h.deliver(c, kind)
			}
			if l.current() {
				h.serve(c, served)
			}
			if braked := l.publisher.Status().Braked; braked != nil && l.current() && l.wire.waiting == nil && l.publisher.Status().Err == nil {
				h.step(func() {
					l.brake.Configure(c.zone.Brake, "")
					l.brake.Configure(c.zone.Brake, braked.Token)
					l.publisher.Wake()
				}, "%s's admin releases the brake on %v", c, braked.Names)
			}
		}
	}
}

func (h *history) oneIn(n int) bool { return h.IntN(n) == 0 }

func pick[T any](h *history, choices ...T) T { return choices[h.IntN(len(choices))] }

// diff prints as what the changes remove and add.
type diff []record.Change

func (d diff) String() (text string) {
	for _, change := range d {
		for _, edit := range change.Edits() {
			if edit.Old != nil {
				text += fmt.Sprintf("\n\t- %v %v", *edit.Old, edit.Old.Owner.Holder)
			}
			if edit.New != nil {
				text += fmt.Sprintf("\n\t+ %v %v", *edit.New, edit.New.Owner.Holder)
			}
		}
	}
	return text
}
