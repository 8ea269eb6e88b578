// Package zones keeps the ledger's zones equal to the DNSZones, runs a publisher for
// each, and writes their status.
package zones

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/open"
	"github.com/zonesmith/zonesmith/internal/builtin"
	"github.com/zonesmith/zonesmith/internal/controller/sourcewatch"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
	"github.com/zonesmith/zonesmith/internal/engine"
	"github.com/zonesmith/zonesmith/internal/kube"
	"github.com/zonesmith/zonesmith/internal/kube/informer"
	"github.com/zonesmith/zonesmith/internal/kube/lease"
	"github.com/zonesmith/zonesmith/internal/kube/worker"
	"github.com/zonesmith/zonesmith/internal/publisher"
)

// Config is what a Controller uses.
type Config struct {
	Client lease.FencedClient
	// Cache has the DNSZones, and the Secrets of SystemNamespace.
	Cache  cache.Cache
	Engine *engine.Engine
	// Sources passes the zones on to Engine, with the claims that their name templates make.
	Sources *sourcewatch.Watcher
	// Builtin has the name server's part of a zone's status.
	Builtin         *builtin.Authority
	Watches         *kube.Watches
	SystemNamespace string
	OwnerID         string
	Resync          time.Duration
	DryRun          bool
	Log             *slog.Logger
}

// Controller works for one term of leadership. It is safe for concurrent use.
type Controller struct {
	Config
	// worker has one key, since whether one zone is valid depends on the others.
	worker   *worker.Worker[struct{}]
	statuses *worker.Worker[string]
	// pacer bounds the rate of each zone's status writes.
	pacer *worker.Pacer[string]
	// watchesKnown says that the watches have had the time to show a fault.
	watchesKnown atomic.Bool
	accounts     publisher.Accounts
	// running is closed by Run. No publisher starts before that.
	running    chan struct{}
	publishers sync.WaitGroup
	// runs has every DNSZone by name. The map is replaced, never modified.
	runs atomic.Pointer[map[string]zoneRun]

	mu sync.Mutex
	// unsaved has, by name, the DNSZones that a dry run would have created.
	unsaved map[string]v1alpha1.DNSZone
}

// zoneRun is one zone and what works on it.
type zoneRun struct {
	zoneset.Zone
	inputs open.Inputs
	meter  *publisher.Meter
	// reason is that of the zone's condition, as last worked out. It starts as nil.
	reason *atomic.Pointer[string]
	// Unless it is Invalid, a zone has either a publisher or the fault that kept its backend from opening.
	publisher *publisher.Publisher
	openFault *zoneset.Fault
	// stop ends the publisher, and returns after its last write.
	stop func()
}

// New does no I/O.
func New(config Config) *Controller {
	c := &Controller{Config: config, running: make(chan struct{}), unsaved: map[string]v1alpha1.DNSZone{}}
	c.worker = worker.New("zones", 1, c.Log, func(ctx context.Context, _ struct{}) error { return c.reconcile(ctx) })
	c.statuses = worker.New("zone-status", 1, c.Log, c.writeStatus)
	c.pacer = worker.NewPacer[string](statusBurst * countInterval)
	c.runs.Store(&map[string]zoneRun{})
	return c
}

// Load starts the watches, and returns once the ledger has the zones that there are now. It writes nothing.
func (c *Controller) Load(ctx context.Context) error {
	_, err := informer.Watch(ctx, c.Cache, &v1alpha1.DNSZone{}, func(before, after *v1alpha1.DNSZone) {
		if zoneset.Edited(before, after) {
			c.queue()
		} else {
			c.statuses.AddAfter(after.Name, countInterval)
		}
	})
	if err != nil {
		return err
	}
	secrets, err := informer.Watch(ctx, c.Cache, &corev1.Secret{}, func(_, _ *corev1.Secret) { c.queue() })
	if err != nil {
		return err
	}
	if informer.AwaitSyncOrTimeout(ctx, secrets, c.queue) {
		c.Log.Warn("Secrets have not been listed; zones that need one wait", "namespace", c.SystemNamespace)
	}
	return c.reconcile(ctx)
}

// Run publishes until the context ends, and returns after the last write.
func (c *Controller) Run(ctx context.Context) {
	close(c.running)
	worker.RunAll(ctx, c.worker.Run, c.statuses.Run, c.followWatches)
	c.publishers.Wait()
}

func (c *Controller) queue() { c.worker.Add(struct{}{}) }

// AddUnsaved has a DNSZone treated as if it were in the cluster. It is for dry runs.
func (c *Controller) AddUnsaved(zone v1alpha1.DNSZone) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.unsaved[zone.Name] = zone
	c.queue()
}

// List returns the cached DNSZones and the unsaved ones.
func (c *Controller) List(ctx context.Context, options ...client.ListOption) ([]v1alpha1.DNSZone, error) {
	var list v1alpha1.DNSZoneList
	if err := c.Cache.List(ctx, &list, options...); err != nil {
		return nil, fmt.Errorf("list the DNSZones: %w", err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.AppendSeq(list.Items, maps.Values(c.unsaved)), nil
}

func (c *Controller) reconcile(ctx context.Context) error {
	objects, err := c.List(ctx)
	if err != nil {
		return err
	}
	zones := zoneset.Rank(objects, c.OwnerID, open.Places)
	old, next := maps.Clone(*c.runs.Load()), make(map[string]zoneRun, len(zones))
	for _, z := range zones {
		run := zoneRun{Zone: z, inputs: open.InputsOf(z.Object.Spec, z.Zone), stop: func() {}}
		run.inputs.Secrets = open.ReadSecrets(ctx, informer.NoWait{Cache: c.Cache}, c.SystemNamespace, run.inputs.SecretNames())
		if last, ok := old[z.Name]; ok && last.ContinuedBy(z) {
			delete(old, z.Name)
			run.meter, run.reason = last.meter, last.reason
			if reflect.DeepEqual(run.inputs, last.inputs) {
				run.publisher, run.openFault, run.stop = last.publisher, last.openFault, last.stop
			} else {
				last.stop()
			}
		} else {
			run.meter, run.reason = publisher.NewMeter(z.Name), new(atomic.Pointer[string])
		}
		next[z.Name] = run
	}
	for _, run := range old {
		run.stop()
	}

	// One step, so that no name is judged by half of the zones.
	c.Sources.SetZones(c.Engine, zones)

	for name, run := range next {
		if run.Invalid == nil && run.publisher == nil && run.openFault == nil {
			next[name] = c.start(ctx, run)
		}
	}
	c.runs.Store(&next)
	for name := range next {
		c.Wake(name)
		c.statuses.Add(name)
	}
	return nil
}

// start opens the zone's backend, and publishes to it.
func (c *Controller) start(ctx context.Context, run zoneRun) zoneRun {
	log := c.Log.With("zone", run.Name)
	b, err := open.Backend(run.inputs, open.Cluster{Client: c.Client, Namespace: c.SystemNamespace})
	if err != nil {
		run.openFault = zoneset.Faultf(open.Reason(err), "%v", err)
		log.Error("Cannot open the backend", "reason", run.openFault.Reason, "error", err)
		c.Engine.Outbox(run.Name)(func(outbox ledger.Outbox) { outbox.Fail(run.openFault.Reason) })
		return run
	}
	name := run.Name
	p := publisher.New(publisher.Config{
		Zone:     name,
		Outbox:   c.Engine.Outbox(name),
		Backend:  b,
		Accounts: &c.accounts,
		Brake:    c.Engine.Brake(name),
		Meter:    run.meter,
		Resync:   c.Resync,
		DryRun:   c.DryRun,
		Log:      log,
		Notify:   func() { c.statuses.Add(name) },
	})
	ctx, cancel := context.WithCancel(ctx)
	stopped := make(chan struct{})
	c.publishers.Go(func() {
		defer close(stopped)
		select {
		case <-ctx.Done():
		case <-c.running:
			p.Run(c.Client.FenceContext(ctx))
		}
		if err := b.Close(); err != nil {
			log.Debug("Cannot close the backend", "error", err)
		}
	})
	run.publisher, run.stop = p, func() {
		cancel()
		<-stopped
	}
	return run
}

// Wake says that the ledger has something new for a zone.
func (c *Controller) Wake(name string) {
	if p := (*c.runs.Load())[name].publisher; p != nil {
		p.Wake()
		c.statuses.AddAfter(name, countInterval)
	}
}

// Reread has a built-in zone repaired after someone else has changed its DNSRecords.
func (c *Controller) Reread(key record.ZoneKey) {
	for _, run := range *c.runs.Load() {
		if z := run.inputs.Builtin(); run.publisher != nil && z.Spec != nil && z.ZoneKey == key {
			run.publisher.Reread()
		}
	}
}

// Empty reports whether a zone is known to have no records of ours, and none to come.
func (c *Controller) Empty(name string) bool {
	p := (*c.runs.Load())[name].publisher
	if p == nil {
		return false
	}
	progress := p.Status()
	var counts ledger.ZoneCounts
	c.Engine.View(func(book ledger.Reader) { counts = book.ZoneCounts(name) })
	return progress.Read && counts.Owned.Names == 0 && counts.Queued == 0 || errors.Is(progress.Err, backend.ErrNoZone)
}

// Backlog returns how many names wait to be written in the zone that has the most.
func (c *Controller) Backlog() (names int) {
	c.Engine.View(func(book ledger.Reader) {
		for zone := range *c.runs.Load() {
			names = max(names, book.ZoneCounts(zone).Queued)
		}
	})
	return names
}
