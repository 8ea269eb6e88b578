package simulation

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/marker"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
	"github.com/zonesmith/zonesmith/internal/engine"
	"github.com/zonesmith/zonesmith/internal/publisher"
)

// event is an object's new state, or the end of its kind's first list.
type event struct {
	object record.Object
	spec   spec
	synced bool
}

// leader is one run of Zonesmith, put together as the controller does it.
type leader struct {
	history *history
	cluster *cluster
	engine  *engine.Engine

	// watches are the events that are on their way. None of slowKind arrives.
	watches  map[record.Kind][]event
	slowKind record.Kind
	// views are what the leader has been given to know, oldest first.
	views []view
	// told is what the objects' conditions say.
	told map[record.Object]claim.Report

	mu sync.Mutex
	// runs are in the order of the cluster's zones.
	runs     []*zoneRun
	affected sets.Set[record.Object]
	// stepped says that the engine has taken a step since the statuses were written.
	stepped bool
}

// zoneRun is a leader's publisher for one zone.
type zoneRun struct {
	*dnsZone
	publisher  *publisher.Publisher
	connection *connection
	stop       func()

	// A publisher waits for its turn before each use of the ledger. Otherwise the Go scheduler
	// would order the publishers of two zones, and a seed would have several histories.
	wantsTurn bool
	turn      chan struct{}

	// unaware has the names that others have changed since the last whole read.
	unaware  sets.Set[record.Name]
	removals removalRecord
}

// startLeader runs a leader that knows no object yet. It publishes at once, as a real one
// does when a kind is slow to list.
func (h *history) startLeader(c *cluster, slowKind record.Kind) {
	l := &leader{
		history:  h,
		cluster:  c,
		watches:  map[record.Kind][]event{},
		slowKind: slowKind,
		views:    []view{{at: time.Now(), rules: c.rules, objects: map[record.Object]*spec{}}},
		told:     map[record.Object]claim.Report{},
		affected: sets.New[record.Object](),
	}
	for _, object := range objects {
		if s := c.objects[object]; s.names != nil {
			l.watches[object.Kind] = append(l.watches[object.Kind], event{object: object, spec: s})
		}
	}
	l.engine = engine.New(engine.Config{AddressHold: addressHold, Notify: l.dispatch})
	for _, kind := range kinds {
		l.watches[kind] = append(l.watches[kind], event{synced: true})
		l.engine.Update(func(tx engine.Tx) { tx.SetSynced(kind, h.without == syncGate) })
	}
	l.configure()
	c.leader = l
}

// configure gives the leader the cluster's zones and namespaces as they are now.
func (l *leader) configure() {
	c := l.cluster
	l.learn(func(v *view) { v.rules = c.rules })
	runs := l.runs
	if len(runs) > len(c.zones) {
		runs[1].stop()
		runs = runs[:1:1]
		l.learn(func(v *view) { v.childRead = nil })
	}
	var zones []zoneset.Zone
	for _, z := range c.zones {
		zones = append(zones, l.history.without.weaken(c.parse(z, l.history.world, l.history.without)))
	}
	l.engine.Update(func(tx engine.Tx) {
		tx.SetZones(zones)
		for i := range namespaces {
			tx.SetNamespace(c.namespace(i))
		}
	})
	for _, z := range c.zones[len(runs):] {
		runs = append(runs, l.startPublisher(z))
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.runs = runs
	for _, run := range runs {
		run.publisher.Wake()
	}
}

func (l *leader) startPublisher(z *dnsZone) *zoneRun {
	h, name := l.history, string(z.domain)
	run := &zoneRun{
		dnsZone:    z,
		connection: newConnection(z.Zone, h.traits, h.without),
		turn:       make(chan struct{}),
		unaware:    sets.New[record.Name](),
		removals:   newRemovalRecord(),
	}
	var b backend.Backend = run.connection
	if !h.traits.Owners {
		b = marker.Wrap(b, marker.Config{Domain: z.domain, OwnerID: l.cluster.ownerID, Naming: h.naming})
	}
	if h.without == holderRecovery {
		b = &forgetful{Backend: b}
	}

	ctx, cancel := context.WithCancel(context.Background())
	outbox := l.engine.Outbox(name)
	run.publisher = publisher.New(publisher.Config{
		Zone: name,
		Outbox: func(use func(ledger.Outbox)) {
			if run.awaitTurn(ctx, h.turnWanted) {
				outbox(use)
				run.removals.inLedger = [2]int{run.removals.inLedger[1], len(l.views) - 1}
			}
		},
		Backend:  b,
		Accounts: &publisher.Accounts{},
		Brake:    l.engine.Brake(name),
		Resync:   resync,
		Log:      slog.New(slog.DiscardHandler),
		Notify:   func() {},
		Jitter:   func(most time.Duration) time.Duration { return most / 2 },
	})
	var running sync.WaitGroup
	running.Go(func() {
		defer h.judge.catchPanic()
		run.publisher.Run(ctx)
	})
	run.stop = func() {
		cancel()
		running.Wait()
	}
	return run
}

// awaitTurn reports false if the publisher is stopped first.
func (run *zoneRun) awaitTurn(ctx context.Context, wanted chan<- struct{}) bool {
	run.wantsTurn = true
	select {
	case wanted <- struct{}{}:
	default:
	}
	select {
	case <-run.turn:
		return true
	case <-ctx.Done():
		return false
	}
}

// idle reports whether the publisher has written all that it has to.
func (run *zoneRun) idle() bool {
	status := run.publisher.Status()
	return run.connection.waiting == nil && status.Read && status.Err == nil
}

func (l *leader) stop() {
	for _, run := range l.runs {
		run.stop()
	}
	l.engine.Stop()
}

func (l *leader) dispatch(effects ledger.Effects) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, run := range l.runs {
		if _, affected := effects.Zones[string(run.domain)]; affected {
			run.publisher.Wake()
		}
	}
	maps.Copy(l.affected, effects.Objects)
	l.stepped = true
}

// deliver hands the ledger the next event of a kind.
func (l *leader) deliver(kind record.Kind) {
	e := l.watches[kind][0]
	l.watches[kind] = l.watches[kind][1:]
	if e.synced {
		l.learn(func(v *view) { v.listed = append(slices.Clip(v.listed), kind) })
		l.engine.Update(func(tx engine.Tx) { tx.SetSynced(kind, true) })
		return
	}
	verdicts := l.told[e.object].Verdicts
	l.learn(func(v *view) {
		v.objects = maps.Clone(v.objects)
		v.objects[e.object] = &e.spec
		v.edited, v.editedWasTold = e.object, verdicts
	})
	l.engine.Update(func(tx engine.Tx) {
		tx.SetClaims(source.Update{Claim: l.history.without.claim(e.spec, e.object), Explained: true})
	})
}

// current reports whether every event has arrived.
func (l *leader) current() bool {
	return l.caughtUp() && len(l.watches[l.slowKind]) == 0
}

// caughtUp reports whether every event has arrived that can.
func (l *leader) caughtUp() bool {
	return !slices.ContainsFunc(kinds, func(kind record.Kind) bool { return kind != l.slowKind && len(l.watches[kind]) > 0 })
}

// runOf returns the publisher of the zone that decides on a name.
func (l *leader) runOf(name record.Name) *zoneRun {
	if l.cluster.rules.domainOf(name) == childDomain {
		return l.runs[1]
	}
	return l.runs[0]
}

// verdict returns what an object is told of a name.
func (l *leader) verdict(object record.Object, name record.Name) (claim.Verdict, bool) {
	verdicts := l.told[object].Verdicts
	if i := slices.IndexFunc(verdicts, func(v claim.Verdict) bool { return v.Name == name }); i >= 0 {
		return verdicts[i], true
	}
	return claim.Verdict{}, false
}

// writeStatuses writes those of the zones, and of the objects that the ledger said were affected.
func (l *leader) writeStatuses() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.stepped {
		return
	}
	l.engine.View(func(book ledger.Reader) {
		for object := range l.affected {
			l.told[object] = book.Report(object)
		}
	})
	for _, run := range l.runs {
		run.writeStatus(l.engine, run.publisher.Status())
	}
	clear(l.affected)
	l.stepped = false
}
