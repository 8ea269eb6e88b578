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
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/engine"
	"github.com/zonesmith/zonesmith/internal/publisher"
)

const (
	addressHold = 2 * time.Minute
	resync      = 10 * time.Minute
)

// spec is what an object asks for. The zero spec is an object that does not exist.
type spec struct {
	created time.Time
	names   []record.Name
	// target has no value while the object has no address.
	target       target
	shared       bool
	allOrNothing bool
}

type target struct {
	typ   record.Type
	value string
}

func (t target) set(name record.Name) record.Set {
	return record.Set{Name: name, Type: t.typ, Targets: []record.Target{{Value: t.value}}}
}

func (s spec) asks(name record.Name) bool { return slices.Contains(s.names, name) }

func (s spec) claim(object record.Object) claim.Claim {
	c := claim.Claim{Object: object, Created: s.created, Shared: s.shared, AllOrNothing: s.allOrNothing}
	for _, name := range s.names {
		request := claim.Request{Name: name}
		if s.target.value != "" {
			request.Sets = []record.Set{s.target.set(name)}
		}
		c.Requests = append(c.Requests, request)
	}
	return c
}

// cluster is an API server's objects, and the Zonesmith that runs against it.
type cluster struct {
	zone    policy.Zone
	objects map[record.Object]spec
	// leader is nil while Zonesmith is down.
	leader *leader
}

func (c *cluster) String() string { return c.zone.OwnerID }

func (c *cluster) store(object record.Object, s spec) {
	c.objects[object] = s
	if l := c.leader; l != nil {
		l.watches[object.Kind] = append(l.watches[object.Kind], event{object: object, spec: s})
	}
}

// event is an object's new state, or the end of its kind's first list.
type event struct {
	object record.Object
	spec   spec
	synced bool
}

// leader is one run of Zonesmith, wired as the controller wires it.
type leader struct {
	clerk     *engine.Clerk
	brake     *publisher.Brake
	publisher *publisher.Publisher
	wire      *wire
	stop      func()

	// watches are the events that are on their way, and seen the last that arrived.
	watches map[record.Kind][]event
	seen    map[record.Object]spec
	// told is what the objects' conditions say.
	told map[record.Object]claim.Report
	// unaware has the names that others have changed since the last whole read.
	unaware sets.Set[record.Name]

	mu       sync.Mutex
	affected sets.Set[record.Object]
}

// start runs a leader that knows nothing yet. It publishes at once, as a real one
// does when a kind is slow to list.
func (c *cluster) start(w *wire, b backend.Backend, without safeguard) {
	l := &leader{
		brake:    publisher.NewBrake(false),
		wire:     w,
		watches:  map[record.Kind][]event{},
		seen:     map[record.Object]spec{},
		told:     map[record.Object]claim.Report{},
		unaware:  sets.New[record.Name](),
		affected: sets.New[record.Object](),
	}
	book := ledger.New(addressHold)
	book.SetZone(c.zone)
	for _, namespace := range namespaces {
		book.SetNamespace(policy.Namespace{Name: namespace})
	}
	for _, object := range slices.SortedFunc(maps.Keys(c.objects), record.Object.Compare) {
		l.watches[object.Kind] = append(l.watches[object.Kind], event{object: object, spec: c.objects[object]})
	}
	for _, kind := range kinds {
		book.Watch(kind)
		if without == syncGate {
			book.Synced(kind)
		}
		l.watches[kind] = append(l.watches[kind], event{synced: true})
	}

	l.clerk = engine.New(book, l.dispatch)
	l.brake.Configure(c.zone.Brake, "")
	l.publisher = publisher.New(publisher.Config{
		Zone:     c.zone.Name,
		Clerk:    l.clerk,
		Backend:  b,
		Accounts: &publisher.Accounts{},
		Brake:    l.brake,
		Resync:   resync,
		Log:      slog.New(slog.DiscardHandler),
		Notify:   func() {},
		Jitter:   func(most time.Duration) time.Duration { return most / 2 },
	})
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { l.publisher.Run(ctx) })
	l.stop = func() {
		cancel()
		running.Wait()
		l.clerk.Stop()
	}
	c.leader = l
}

// expectRestore comes before the leader's first read.
func (c *cluster) expectRestore() {
	c.leader.clerk.Update(func(book *ledger.Ledger) { book.ExpectRestore(c.zone.Name, ledger.Wait{}) })
}

func (c *cluster) stop() {
	if c.leader != nil {
		c.leader.stop()
		c.leader = nil
	}
}

func (l *leader) dispatch(effects ledger.Effects) {
	if len(effects.Zones) > 0 {
		l.publisher.Wake()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.Copy(l.affected, effects.Objects)
}

// deliver hands the ledger the next event of a kind.
func (l *leader) deliver(kind record.Kind) {
	e := l.watches[kind][0]
	l.watches[kind] = l.watches[kind][1:]
	l.clerk.Update(func(book *ledger.Ledger) {
		if e.synced {
			book.Synced(kind)
			return
		}
		l.seen[e.object] = e.spec
		book.SetClaim(e.spec.claim(e.object))
	})
}

// current reports whether every event has arrived.
func (l *leader) current() bool {
	return !slices.ContainsFunc(kinds, func(kind record.Kind) bool { return len(l.watches[kind]) > 0 })
}

// tell writes the conditions, but only of the objects that the ledger said were affected.
func (l *leader) tell() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.clerk.View(func(book *ledger.Ledger) {
		for object := range l.affected {
			l.told[object] = book.Report(object)
		}
	})
	clear(l.affected)
}
