package simulation

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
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
	engine    *engine.Engine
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
func (c *cluster) start(w *wire, b backend.Backend, status v1alpha1.DNSZoneStatus, without safeguard) {
	l := &leader{
		wire:     w,
		watches:  map[record.Kind][]event{},
		seen:     map[record.Object]spec{},
		told:     map[record.Object]claim.Report{},
		unaware:  sets.New[record.Name](),
		affected: sets.New[record.Object](),
	}
	for _, object := range slices.SortedFunc(maps.Keys(c.objects), record.Object.Compare) {
		l.watches[object.Kind] = append(l.watches[object.Kind], event{object: object, spec: c.objects[object]})
	}
	for _, kind := range kinds {
		l.watches[kind] = append(l.watches[kind], event{synced: true})
	}

	l.engine = engine.New(engine.Config{AddressHold: addressHold, Notify: l.dispatch})
	l.engine.Update(func(tx engine.Tx) {
		tx.SetZones([]zoneset.Zone{{Zone: c.zone, Object: &v1alpha1.DNSZone{Status: status}}})
		for _, namespace := range namespaces {
			tx.SetNamespace(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}})
		}
		for _, kind := range kinds {
			tx.SetSynced(kind, without == syncGate)
		}
	})
	l.brake = l.engine.Brake(c.zone.Name)
	l.publisher = publisher.New(publisher.Config{
		Zone:     c.zone.Name,
		Outbox:   l.engine.Outbox(c.zone.Name),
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
		l.engine.Stop()
	}
	c.leader = l
}

func (c *cluster) stop() {
	if c.leader != nil {
		c.leader.stop()
		c.leader = nil
	}
}

func (l *leader) dispatch(effects ledger.Effects) {
	if len(effects.Zones) > 0 && l.publisher != nil {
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
	l.engine.Update(func(tx engine.Tx) {
		if e.synced {
			tx.SetSynced(kind, true)
			return
		}
		l.seen[e.object] = e.spec
		tx.SetClaims(source.Update{Claim: e.spec.claim(e.object), Explained: true})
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
	l.engine.View(func(book ledger.Reader) {
		for object := range l.affected {
			l.told[object] = book.Report(object)
		}
	})
	clear(l.affected)
}
