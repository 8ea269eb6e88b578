package controller

import (
	"cmp"
	"context"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/zonesmith/zonesmith/internal/controller/exposure"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/engine"
	"github.com/zonesmith/zonesmith/internal/kube/informer"
	"github.com/zonesmith/zonesmith/internal/kube/process"
	"github.com/zonesmith/zonesmith/internal/kube/worker"
)

// listTimeout is how long a term waits at its start for a kind that is slow to
// list. After that it goes on, and leaves alone whatever depends on that kind.
const listTimeout = 10 * time.Second

// leader is all that exists for one term of leadership.
type leader struct {
	*replica
	// cluster is the term's own, and hides the replica's.
	cluster   *cluster
	engine    *engine.Engine
	zones     *zoneKeeper
	reporter  *reporter
	access    *accessWriter
	grants    *grantKeeper
	exposures *exposure.Controller
	// running counts the goroutines of the term.
	running sync.WaitGroup
}

// lead publishes names until the context ends, and returns after the last write.
func (r *replica) lead(ctx context.Context) error {
	elected := time.Now()
	term, end := context.WithCancel(ctx)
	defer end()
	cluster, err := r.termCluster(term)
	if ctx.Err() != nil {
		return nil
	} else if err != nil {
		return err
	}
	l := &leader{replica: r, cluster: cluster}
	l.engine = engine.New(engine.Config{AddressHold: r.AddressHold, NSXGrants: r.NSXGrants != nil, Notify: l.dispatch})
	l.zones, l.reporter, l.access = newZoneKeeper(l), newReporter(l), newAccessWriter(l)
	l.grants = newGrantKeeper(l)
	l.exposures = newExposures(l)
	r.leader.Store(l)

	defer func() {
		end()
		l.running.Wait()
		l.engine.Stop()
		r.leader.Store(nil)
		r.log.Info("Stopped publishing")
	}()
	switch err := l.start(term); {
	case ctx.Err() != nil:
	case err != nil:
		return err
	default:
		r.log.Info("Publishing", "preparedIn", time.Since(elected).Round(time.Millisecond))
		process.ReturnMemoryAtRest(ctx)
	}
	<-ctx.Done()
	return nil
}

// start fills the ledger before anything is written, so that free names go to the
// oldest claimant rather than to the first one listed.
func (l *leader) start(ctx context.Context) error {
	filled, current := make(chan struct{}), make(chan struct{})
	l.running.Go(func() {
		defer close(current)
		l.catchUp(ctx)
	})
	for _, w := range []worker.Runner{l.zones.worker, l.zones.status, l.reporter.worker, l.access.worker, l.grants.paths, l.grants.infos, l.exposures} {
		l.running.Go(func() { w.Run(ctx, filled) })
	}
	if err := l.grants.watch(ctx); err != nil {
		return err
	}
	if err := l.zones.watch(ctx, filled); err != nil {
		return err
	}
	if err := l.watchNamespaces(ctx); err != nil {
		return err
	}
	if err := l.access.watch(ctx); err != nil {
		return err
	}

	l.reporter.recallEarlierTerm(ctx)
	<-current
	select {
	case <-ctx.Done():
	case <-l.feed.Follow(ctx, l.engine, l.reporter.changed):
	case <-time.After(listTimeout):
		l.log.Warn("Not every source has been listed; the names that it holds stay as they are until then")
	}
	close(filled)
	return nil
}

func (l *leader) watchNamespaces(ctx context.Context) error {
	registration, err := informer.Watch(ctx, l.cluster.cache, &corev1.Namespace{}, func(before, after *corev1.Namespace) {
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
	return informer.AwaitSync(ctx, registration)
}

// dispatch passes on what a change to the ledger affects, DNS first.
func (l *leader) dispatch(effects ledger.Effects) {
	for zone := range effects.Zones {
		l.zones.wake(zone)
	}
	for object := range effects.Objects {
		l.reporter.worker.Add(object)
		l.exposures.VerdictChanged(object)
	}
	for namespace := range effects.Namespaces {
		l.access.schedule(namespace)
		l.grants.scheduleInfo(namespace)
	}
}
