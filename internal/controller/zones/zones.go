// Package zones keeps the ledger's zones equal to the DNSZones, runs a publisher for
// each, and writes their status.
package zones

import (
	"cmp"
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

	"github.com/zonesmith/zonesmith/internal/builtin/store"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/source"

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
	// Sources passes the zones on to Engine, with the claims that result from their readings.
	Sources *sourcewatch.Watcher
	// Builtin has the name server's part of a zone's status.
	Builtin         *builtin.Authority
	Watches         *kube.Watches
	SystemNamespace string
	OwnerID         string
	Resync          time.Duration
	DryRun          bool
	Log             *slog.Logger
	// Applied is told of the changes to records in each batch, and must not block.
	Applied func(...publisher.Applied)
}

// Controller works for one term of leadership. It is safe for concurrent use.
type Controller struct {
	Config
	index *zoneset.Index
	// worker has one key, so that zones which change together reach the ledger in one step.
	worker   *worker.Worker[struct{}]
	statuses *worker.Worker[string]
	// pacer bounds the rate of each zone's status writes, and listPacer that of the items in them.
	pacer, listPacer *worker.Pacer[string]
	// watchesKnown says that the watches have had the time to show a fault.
	watchesKnown atomic.Bool
	accounts     publisher.Accounts
	// running is closed by Run. No publisher starts before that.
	running    chan struct{}
	publishers sync.WaitGroup
	runs       *runTable
	// cluster is shared by the zones that are stored there.
	cluster open.Cluster
	// withReading has the zones in use that have a reading, and readings has those readings,
	// oldest first. Both belong to reconcile.
	withReading map[string]zoneset.Zone
	readings    []*source.Reading

	mu sync.Mutex
	// unsaved has, by name, the DNSZones that a dry run would have created.
	unsaved map[string]v1alpha1.DNSZone
	// backlog is the last answer of Backlog, as of backlogAt.
	backlog   int
	backlogAt time.Time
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
	c.worker = worker.New("zones", 1, c.Log, func(ctx context.Context, _ struct{}) error {
		c.reconcile(ctx)
		return nil
	})
	c.statuses = worker.New("zone-status", 1, c.Log, c.writeStatus)
	c.pacer = worker.NewPacer[string](statusBurst * countInterval)
	c.listPacer = worker.NewPacer[string](listBurst)
	c.index = zoneset.NewIndex(func(z *v1alpha1.DNSZone) []string { return open.InputsOf(z.Spec, policy.Zone{}).SecretNames() })
	c.runs, c.withReading = newRunTable(), map[string]zoneset.Zone{}
	c.cluster = open.Cluster{Client: c.Client, Namespace: c.SystemNamespace, Cache: c.Builtin.NewStoreCache(), WriteLimit: store.NewWriteLimit()}
	return c
}

// Load starts the watches, and returns once the ledger has the zones that there are now. It writes nothing.
func (c *Controller) Load(ctx context.Context) error {
	zones, err := informer.Watch(ctx, c.Cache, &v1alpha1.DNSZone{}, func(before, after *v1alpha1.DNSZone) {
		c.resyncIfAsked(before, after)
		if c.index.Set(cmp.Or(after, before).Name, after) {
			c.queue()
		} else {
			c.statuses.AddAfter(after.Name, countInterval)
		}
	})
	if err != nil {
		return err
	}
	secrets, err := informer.Watch(ctx, c.Cache, &corev1.Secret{}, func(before, after *corev1.Secret) {
		if c.index.SecretChanged(cmp.Or(after, before).Name) {
			c.queue()
		}
	})
	if err != nil {
		return err
	}
	if err := informer.AwaitSync(ctx, zones); err != nil {
		return err
	}
	secretsListed := func() {
		c.index.AllSecretsChanged()
		c.queue()
	}
	if informer.AwaitSyncOrTimeout(ctx, secrets, secretsListed) {
		c.Log.Warn("Secrets have not been listed; zones that need one wait", "namespace", c.SystemNamespace)
	}
	c.reconcile(ctx)
	return nil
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
	// It has no generation to show an edit by, so it is removed first.
	c.index.Set(zone.Name, nil)
	c.index.Set(zone.Name, &zone)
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

// reconcile takes in the domains whose DNSZones or Secrets have changed.
func (c *Controller) reconcile(ctx context.Context) {
	domains, objects := c.index.TakeChanged()
	zones := zoneset.Rank(objects, c.OwnerID, open.Places)
	old, next := c.runs.inDomains(domains...), make(map[string]zoneRun, len(zones))
	replaced := slices.Collect(maps.Keys(old))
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
	c.Sources.SetZones(c.Engine, c.replaceReadings(replaced, zones), func(tx engine.Tx) { tx.ReplaceZones(replaced, zones) })

	for name, run := range next {
		if run.Invalid == nil && run.publisher == nil && run.openFault == nil {
			next[name] = c.start(ctx, run)
		}
	}
	c.runs.replace(domains, next)
	for name := range next {
		c.Wake(name)
		c.statuses.Add(name)
	}
}

// replaceReadings puts zones in the place of the named ones, and returns the readings of all zones.
func (c *Controller) replaceReadings(old []string, zones []zoneset.Zone) []*source.Reading {
	before := len(c.withReading)
	for _, name := range old {
		delete(c.withReading, name)
	}
	changed := len(c.withReading) < before
	for _, z := range zones {
		if z.Reading != nil && z.Invalid == nil {
			c.withReading[z.Name], changed = z, true
		}
	}
	if changed {
		byAge := func(a, b zoneset.Zone) int { return zoneset.CompareAge(a.Object, b.Object) }
		c.readings = zoneset.Readings(slices.SortedFunc(maps.Values(c.withReading), byAge))
	}
	return c.readings
}

// start opens the zone's backend, and publishes to it.
func (c *Controller) start(ctx context.Context, run zoneRun) zoneRun {
	log := c.Log.With("zone", run.Name)
	b, err := open.Backend(run.inputs, c.cluster)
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
		Applied:  c.Applied,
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
	if p := c.runs.publisher(name); p != nil {
		p.Wake()
		c.statuses.AddAfter(name, countInterval)
	}
}

// Reread has a built-in zone repaired after someone else has changed its DNSRecords.
func (c *Controller) Reread(key record.ZoneKey) {
	for _, run := range c.runs.inDomains(key.Domain) {
		if z := run.inputs.Builtin(); run.publisher != nil && z.Spec != nil && z.ZoneKey == key {
			run.publisher.Reread()
		}
	}
}

// Empty reports whether a zone is known to have no records of ours, and none to come.
func (c *Controller) Empty(name string) bool {
	p := c.runs.publisher(name)
	if p == nil {
		return false
	}
	progress := p.Status()
	var counts ledger.ZoneCounts
	c.Engine.View(func(book ledger.Reader) { counts = book.ZoneCounts(name) })
	return progress.Read && counts.Owned.Names == 0 && counts.Queued+counts.Held == 0 || errors.Is(progress.Err, backend.ErrNoZone)
}

// Backlog returns how many names wait to be written, in all zones. It is asked for
// each object at a start, and looks at every zone, so it repeats an answer for a short while.
func (c *Controller) Backlog() int {
	const reuseFor = 25 * time.Millisecond
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.backlogAt) >= reuseFor {
		runs := c.runs.all()
		c.backlog, c.backlogAt = 0, time.Now()
		c.Engine.View(func(book ledger.Reader) {
			for _, run := range runs {
				c.backlog += book.ZoneCounts(run.Name).Queued
			}
		})
	}
	return c.backlog
}
