package controller

import (
	"cmp"
	"context"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/controller/exposure"
	"github.com/zonesmith/zonesmith/internal/controller/nsx"
	"github.com/zonesmith/zonesmith/internal/controller/prober"
	"github.com/zonesmith/zonesmith/internal/controller/status"
	"github.com/zonesmith/zonesmith/internal/controller/zones"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/engine"
	"github.com/zonesmith/zonesmith/internal/engine/lookup"
	"github.com/zonesmith/zonesmith/internal/kube/informer"
	"github.com/zonesmith/zonesmith/internal/kube/process"
	"github.com/zonesmith/zonesmith/internal/kube/worker"
	"github.com/zonesmith/zonesmith/internal/publisher"
)

// leader is the parts that exist for one term of leadership.
type leader struct {
	// cache is new, so it has nothing older than the term. Its kinds are few and small,
	// and cost less to list again than to verify as the sources are.
	cache     cache.Cache
	engine    *engine.Engine
	zones     *zones.Controller
	reporter  *status.Reporter
	exposures *exposure.Controller
	prober    *prober.Prober
	// grants is nil without --nsx-grants.
	grants *nsx.Controller
}

func (r *replica) newLeader() (*leader, error) {
	fenced, err := r.lease.Fence(r.client)
	if err != nil {
		return nil, err
	}
	l := &leader{}
	if l.cache, err = fenced.NewCache(cacheOptions(r.SystemNamespace)); err != nil {
		return nil, err
	}
	events := status.Recorder{Client: fenced, Log: r.log}
	l.engine = engine.New(engine.Config{AddressHold: r.AddressHold, NSXGrants: r.NSXGrants != nil, PostponeNames: true, Notify: l.dispatch})
	l.zones = zones.New(zones.Config{
		Client: fenced, Cache: l.cache, Engine: l.engine, Sources: r.sources, Builtin: r.builtin, Watches: r.watches,
		SystemNamespace: r.SystemNamespace, OwnerID: r.OwnerID, Resync: r.Resync, DryRun: r.DryRun, Log: r.log,
		Applied: func(batch ...publisher.Applied) { l.reporter.RecordsChanged(batch...) },
	})
	l.reporter = status.New(status.Config{
		Client: fenced, Cache: l.cache, Engine: l.engine, Events: events, State: r.sources.State, Backlog: l.zones.Backlog,
		SourceState: r.sources.SourceState, APIVersion: r.sources.APIVersion, ServiceCondition: r.ConditionType, RouteConditions: r.RouteConditions, Log: r.log,
		SourceFlags: r.SourceFlags,
	})
	l.exposures = exposure.New(exposure.Config{Client: fenced, AllServices: l.cache, Engine: l.engine, Events: events, DryRun: r.DryRun, Log: r.log})
	apiServer := &prober.APIServer{URL: r.client.REST.Host, Client: fenced, Log: r.log}
	l.prober = prober.New(prober.Config{Wanted: l.engine.Probing, Report: l.engine.SetProbeResult, Dialer: prober.NewDialer(lookup.Resolver(r.Source.Resolver), apiServer.Addresses)})
	if r.NSXGrants != nil {
		l.grants = nsx.New(nsx.Config{
			Client: fenced, Cache: l.cache, Engine: l.engine, Zones: l.zones, Events: events,
			Backend: *r.NSXGrants, SystemNamespace: r.SystemNamespace, Resync: r.Resync, DryRun: r.DryRun, Log: r.log,
		})
	}
	return l, nil
}

// lead publishes names until the context ends, and returns after the last write.
func (r *replica) lead(ctx context.Context) error {
	elected := time.Now()
	l, err := r.newLeader()
	if err != nil {
		return err
	}
	defer r.log.Info("Stopped publishing")
	r.leader.Store(l)
	defer r.leader.Store(nil)
	defer r.builtin.Lead(ctx, l.zones)()
	defer l.engine.Stop()

	term, end := context.WithCancel(ctx)
	defer end()
	switch err = r.load(term, l); {
	case ctx.Err() != nil:
		err = nil
	case err != nil:
		end() // The parts are run all the same, and only release what they hold.
	default:
		r.log.Info("Publishing", "preparedIn", time.Since(elected).Round(time.Millisecond))
	}
	parts := []func(context.Context){l.zones.Run, l.reporter.Run, l.exposures.Run, l.prober.Run, process.ReturnMemoryAtRest}
	if l.grants != nil {
		parts = append(parts, l.grants.Run)
	}
	worker.RunAll(term, parts...)
	return err
}

// load fills the ledger before any name is written, so that free names go to the
// oldest claimant rather than to the first one listed.
func (r *replica) load(ctx context.Context, l *leader) error {
	var catchingUp sync.WaitGroup
	defer catchingUp.Wait()
	// A replica that runs alone has no earlier leader to contradict.
	if r.lease != nil {
		catchingUp.Go(func() { r.sources.CatchUp(ctx) })
	}
	if err := l.startCache(ctx); err != nil {
		return err
	}
	if l.grants != nil {
		if err := l.grants.Load(ctx); err != nil {
			return err
		}
	}
	if err := l.zones.Load(ctx); err != nil {
		return err
	}
	if err := l.watchNamespaces(ctx); err != nil {
		return err
	}
	if err := l.reporter.Load(ctx); err != nil {
		return err
	}
	catchingUp.Wait()
	if informer.AwaitSyncOrTimeout(ctx, r.sources.Subscribe(ctx, l.engine, l.reporter.QueueObject), nil) {
		r.log.Warn("Not every source has been listed; the names that it holds stay as they are until then")
	}
	return nil
}

// startCache has the kinds that every term needs listed side by side.
func (l *leader) startCache(ctx context.Context) error {
	// The term does not wait for the cache to stop, which a reflector that is backing off
	// may put off for a minute. Start fails only when it is called twice.
	go func() { _ = l.cache.Start(ctx) }()
	if !l.cache.WaitForCacheSync(ctx) {
		return ctx.Err()
	}
	for _, kind := range []client.Object{&v1alpha1.DNSZone{}, &corev1.Secret{}, &corev1.Namespace{}, &v1alpha1.DNSAccess{}} {
		if _, err := informer.Start(ctx, l.cache, kind); err != nil {
			return err
		}
	}
	return nil
}

func (l *leader) watchNamespaces(ctx context.Context) error {
	synced, err := informer.Watch(ctx, l.cache, &corev1.Namespace{}, func(before, after *corev1.Namespace) {
		name := cmp.Or(after, before).Name
		l.engine.Update(func(tx engine.Tx) {
			if after == nil {
				tx.RemoveNamespace(name)
				return
			}
			tx.SetNamespace(after)
		})
	})
	if err != nil {
		return err
	}
	return informer.AwaitSync(ctx, synced)
}

// dispatch passes on what a change to the ledger affects, DNS first.
func (l *leader) dispatch(effects ledger.Effects) {
	for zone := range effects.Zones {
		l.zones.Wake(zone)
	}
	l.prober.Add(effects.Probes)
	for zone, items := range effects.Unstored {
		l.zones.QueueUnstored(zone, items)
	}
	for object := range effects.Objects {
		l.reporter.QueueObject(object, false)
		l.exposures.VerdictChanged(object)
	}
	for namespace := range effects.Namespaces {
		l.reporter.QueueAccess(namespace)
		if l.grants != nil {
			l.grants.QueueInfo(namespace)
		}
	}
}
