// Package sourcewatch watches the objects that ask for names, and keeps a ledger's claims
// equal to theirs.
//
// Each watch writes straight into a [source.Inventory], which is the only copy of
// its objects, and from there into the ledger: no queue stands between an edit and
// the publisher, unless its namespace takes more than its share of the time. A kind
// that is only an input, such as Nodes, is not watched until some claim needs it. A
// kind that cannot be listed holds up only those claims.
package sourcewatch

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/engine"
)

// Config is what a watcher is made of.
type Config struct {
	REST *rest.Config
	// Sources are the kinds that get names.
	Sources []record.Kind
	Options source.Options
	Log     *slog.Logger
}

// Watcher is safe for concurrent use. It runs on every replica, so that a standby has
// read everything already.
type Watcher struct {
	config Config
	http   *http.Client
	// metadata lists CRDs, and what is compared with a watch.
	metadata metadata.Interface
	// needed wakes Run, to start the watch of a kind that a claim waits for.
	needed chan struct{}
	// rediscover has the cluster asked for its kinds, and newHostnames has those looked up.
	rediscover, newHostnames chan struct{}

	mu        sync.Mutex
	inventory *source.Inventory
	throttle  *throttle
	kinds     map[record.Kind]*kind
	// sources and kinds are those of the inventory as of its definitions.
	sources     []record.Kind
	definitions int
	// sourcesChanged says that a DNSSource may need another status.
	sourcesChanged bool
	// crds has the name of each CRD that has been seen, even if it is gone.
	crds       sets.Set[string]
	subscriber *subscriber
}

// subscriber is the ledger of one term.
type subscriber struct {
	engine  *engine.Engine
	changed func(object record.Object, edited bool)
	// complete is what the ledger last got from SetSynced, for each watched kind.
	complete map[record.Kind]bool
	// filled is nil once it has been closed.
	filled chan struct{}
}

// New returns a watcher that watches nothing yet.
func New(config Config) (*Watcher, error) {
	client, err := rest.HTTPClientFor(config.REST)
	if err != nil {
		return nil, fmt.Errorf("make a Kubernetes client: %w", err)
	}
	w := &Watcher{
		config:       config,
		http:         client,
		needed:       make(chan struct{}, 1),
		inventory:    source.NewInventory(config.Sources, config.Options),
		crds:         sets.New[string](),
		rediscover:   make(chan struct{}, 1),
		newHostnames: make(chan struct{}, 1),
	}
	if w.metadata, err = metadata.NewForConfigAndClient(config.REST, client); err != nil {
		return nil, fmt.Errorf("make a client for metadata: %w", err)
	}
	w.throttle = newThrottle(&w.mu, w.takeIn)
	w.followDefinitions()
	return w, nil
}

// Subscribe keeps a ledger's claims current until the context ends, and calls changed,
// which must not block, for each object that may need another status. Edited says
// that a watched edit is the cause, and not a list or a change to the zones. The channel
// is closed once every kind has been listed, but for those that we may not list.
func (w *Watcher) Subscribe(ctx context.Context, e *engine.Engine, changed func(object record.Object, edited bool)) <-chan struct{} {
	filled := make(chan struct{})
	sub := &subscriber{e, changed, map[record.Kind]bool{}, filled}
	w.change(func() []source.Update {
		w.subscriber, w.sourcesChanged = sub, true
		return w.inventory.Restate()
	})
	context.AfterFunc(ctx, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.subscriber == sub {
			w.subscriber = nil
		}
	})
	return filled
}

// SetZones changes an engine's zones with setZones. In the same step the engine gets the claims
// that result from the readings, which must be those of all zones.
func (w *Watcher) SetZones(e *engine.Engine, readings []*source.Reading, setZones func(engine.Tx)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	updates := w.inventory.SetReadings(readings)
	if w.subscriber == nil || w.subscriber.engine != e {
		e.Update(setZones)
		setZones = nil
	}
	w.forward(updates, claim.Trigger{}, setZones)
}

// State is an object and the ledger's verdicts on its names, as of one moment.
type State struct {
	source.Entry
	// APIVersion is the one that the cluster serves the object in.
	APIVersion string
	Report     claim.Report
}

// State reports false if the object is gone, or no ledger is subscribed.
func (w *Watcher) State(object record.Object) (s State, ok bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if s.Entry, ok = w.inventory.Get(object); !ok || w.subscriber == nil {
		return State{}, false
	}
	s.APIVersion = w.kinds[object.Kind].groupVersion().String()
	w.subscriber.engine.View(func(book ledger.Reader) { s.Report = book.Report(object) })
	return s, true
}

// APIVersion returns the one that the cluster serves a kind in, or "" if the kind is not watched.
func (w *Watcher) APIVersion(kind record.Kind) string {
	w.mu.Lock()
	defer w.mu.Unlock()
	if k := w.kinds[kind]; k != nil && k.watched != "" {
		return k.groupVersion().String()
	}
	return ""
}

// change edits the inventory and the ledger as one step, after any edits that the throttle holds.
func (w *Watcher) change(edit func() []source.Update) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.throttle.flush()
	w.forward(edit(), claim.Trigger{}, nil)
}

// forward passes on what follows from a change. The trigger is zero unless watched edits
// are the cause. Also, if not nil, is a further change to make in the same step.
func (w *Watcher) forward(updates []source.Update, trigger claim.Trigger, also func(engine.Tx)) {
	ended := w.followDefinitions()
	if w.inventory.HasNewHostnames() {
		signal(w.newHostnames)
	}
	filled := true
	for _, k := range w.kinds {
		if !k.asked {
			filled = false
		} else if k.due(w.inventory) {
			filled = false
			signal(w.needed)
		} else if k.watched != "" && !k.forbidden && !w.inventory.Listed(k.Name) {
			filled = false
		}
	}
	sub := w.subscriber
	if sub == nil {
		return
	}

	effects := sub.engine.Update(func(tx engine.Tx) {
		tx.Because(trigger)
		if also != nil {
			also(tx)
		}
		tx.SetClaims(updates...)
		for _, name := range ended {
			delete(sub.complete, name)
			tx.Unwatch(name)
		}
		w.forwardSynced(tx)
	})
	if len(effects.Zones) > 0 {
		resolveManager(trigger)
	}
	// An object may need another status even if its verdict is the same, for a new generation.
	for _, u := range updates {
		sub.changed(u.Object, u.Edited)
	}
	if w.sourcesChanged {
		for name := range w.inventory.SourceFaults() {
			sub.changed(record.Object{Kind: source.KindDNSSource, Name: name}, true)
		}
		w.sourcesChanged = false
	}
	if filled && sub.filled != nil {
		close(sub.filled)
		sub.filled = nil
	}
}

// forwardSynced says which kinds have all their claims in. One that the cluster has
// never served is not watched, so names that its objects once held stay put.
func (w *Watcher) forwardSynced(tx engine.Tx) {
	for _, name := range w.sources {
		complete := w.inventory.Complete(name)
		if was, known := w.subscriber.complete[name]; !known && w.kinds[name].watched == "" || known && was == complete {
			continue
		}
		w.subscriber.complete[name] = complete
		tx.SetSynced(name, complete)
	}
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
