package controller

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	toolscache "k8s.io/client-go/tools/cache"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend/open"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
	"github.com/zonesmith/zonesmith/internal/kube/informer"
	"github.com/zonesmith/zonesmith/internal/kube/worker"
	"github.com/zonesmith/zonesmith/internal/publisher"
)

// zoneKeeper keeps the ledger's zones equal to the DNSZones, and a publisher
// running for each.
type zoneKeeper struct {
	*leader
	// worker has one key, since what becomes of one zone depends on the others.
	worker   *worker.Worker[struct{}]
	status   *worker.Worker[string]
	accounts publisher.Accounts
	secrets  toolscache.ResourceEventHandlerRegistration
	// filled is closed when publishers may start.
	filled <-chan struct{}
	// runs has every DNSZone by name. The map is replaced, never modified.
	runs atomic.Pointer[map[string]zoneRun]
}

// zoneRun is one zone and what works on it.
type zoneRun struct {
	zoneset.Zone
	Inputs open.Inputs
	meter  *publisher.Meter
	// reason is that of the zone's condition, as last worked out. It starts as nil.
	reason *atomic.Pointer[string]
	// Unless it is Invalid, a zone has either a publisher or the fault that kept its backend from opening.
	publisher *publisher.Publisher
	shut      *zoneset.Fault
	// stop ends the publisher, and returns after its last write.
	stop func()
}

func newZoneKeeper(l *leader) *zoneKeeper {
	k := &zoneKeeper{leader: l}
	k.worker = worker.New("zones", 1, l.log, func(ctx context.Context, _ struct{}) error { return k.reconcile(ctx) })
	k.status = worker.New("zone-status", 1, l.log, k.writeStatus)
	k.runs.Store(&map[string]zoneRun{})
	return k
}

// watch returns once the ledger has the zones that there are now.
func (k *zoneKeeper) watch(ctx context.Context, filled <-chan struct{}) error {
	k.filled = filled
	k.authority.tendAll()
	_, err := informer.Watch(ctx, k.cluster.cache, &v1alpha1.DNSZone{}, func(before, after *v1alpha1.DNSZone) {
		if zoneEdited(before, after) {
			k.worker.Add(struct{}{})
		} else {
			k.status.AddAfter(after.Name, countInterval)
		}
	})
	if err != nil {
		return err
	}
	k.secrets, err = informer.Watch(ctx, k.cluster.cache, &corev1.Secret{}, func(_, _ *corev1.Secret) { k.worker.Add(struct{}{}) })
	if err != nil {
		return err
	}
	// If Secrets cannot be listed, only the zones that need one wait for them.
	patience, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	if informer.AwaitSync(patience, k.secrets) != nil {
		k.log.Warn("Secrets have not been listed; zones that need one wait", "namespace", k.SystemNamespace)
		k.running.Go(func() {
			if informer.AwaitSync(ctx, k.secrets) == nil {
				k.worker.Add(struct{}{})
			}
		})
	}
	return k.reconcile(ctx)
}

// readSecrets returns those of the named Secrets that there are.
func (k *zoneKeeper) readSecrets(ctx context.Context, names []string) open.Secrets {
	if !k.secrets.HasSynced() {
		names = nil // The cache would wait for its list.
	}
	return open.ReadSecrets(ctx, k.cluster.cache, k.SystemNamespace, names)
}

func (k *zoneKeeper) reconcile(ctx context.Context) error {
	zones, err := k.cluster.zones(ctx, k.OwnerID, k.grants.unsavedZones()...)
	if err != nil {
		return err
	}
	old, next := maps.Clone(*k.runs.Load()), make(map[string]zoneRun, len(zones))
	for _, z := range zones {
		run := zoneRun{Zone: z, Inputs: inputsOf(z), stop: func() {}}
		run.Inputs.Secrets = k.readSecrets(ctx, run.Inputs.SecretNames())
		if last, ok := old[z.Name]; ok && last.ContinuedBy(z) {
			delete(old, z.Name)
			run.meter, run.reason = last.meter, last.reason
			if reflect.DeepEqual(run.Inputs, last.Inputs) {
				run.publisher, run.shut, run.stop = last.publisher, last.shut, last.stop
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
	k.feed.SetZones(k.engine, zones)

	for name, run := range next {
		if run.Invalid == nil && run.publisher == nil && run.shut == nil {
			next[name] = k.start(ctx, run)
		}
	}
	k.runs.Store(&next)
	for name := range next {
		k.wake(name)
		k.status.Add(name)
	}
	return nil
}

func inputsOf(z zoneset.Zone) open.Inputs { return open.InputsOf(z.Object.Spec, z.Zone) }

// start opens the zone's backend, and publishes to it.
func (k *zoneKeeper) start(ctx context.Context, run zoneRun) zoneRun {
	log := k.log.With("zone", run.Name)
	b, err := open.Backend(run.Inputs, open.Cluster{Client: k.cluster.client, Namespace: k.SystemNamespace})
	if err != nil {
		run.shut = openFault(err)
		log.Error("Cannot open the backend", "reason", run.shut.Reason, "error", err)
		k.engine.Outbox(run.Name)(func(outbox ledger.Outbox) { outbox.Fail(run.shut.Reason) })
		return run
	}
	name := run.Name
	p := publisher.New(publisher.Config{
		Zone:     name,
		Outbox:   k.engine.Outbox(name),
		Backend:  b,
		Accounts: &k.accounts,
		Brake:    k.engine.Brake(name),
		Meter:    run.meter,
		Resync:   k.Resync,
		DryRun:   k.DryRun,
		Log:      log,
		Notify:   func() { k.status.Add(name) },
	})
	ctx, cancel := context.WithCancel(ctx)
	stopped := make(chan struct{})
	k.running.Go(func() {
		defer close(stopped)
		select {
		case <-ctx.Done():
		case <-k.filled:
			p.Run(k.lease.FenceContext(ctx))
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

// wake says that the ledger has something new for a zone.
func (k *zoneKeeper) wake(name string) {
	if p := (*k.runs.Load())[name].publisher; p != nil {
		p.Wake()
		k.status.AddAfter(name, countInterval)
	}
}

// reread has a built-in zone repaired after someone else has changed its store.
func (k *zoneKeeper) reread(domain record.Name, view string) {
	for _, run := range *k.runs.Load() {
		if run.publisher != nil && run.Inputs.Backend.Builtin != nil && run.Domain == domain && run.View == view {
			run.publisher.Reread()
		}
	}
}

// zoneEdited tells a change that matters from a write to the status.
func zoneEdited(before, after *v1alpha1.DNSZone) bool {
	return before == nil || after == nil || before.UID != after.UID || before.Generation != after.Generation ||
		before.Annotations[v1alpha1.AnnotationAllowDeletions] != after.Annotations[v1alpha1.AnnotationAllowDeletions]
}

// zones ranks the cluster's DNSZones together with any that exist only in memory.
func (c *cluster) zones(ctx context.Context, ownerID string, unsaved ...v1alpha1.DNSZone) ([]zoneset.Zone, error) {
	var list v1alpha1.DNSZoneList
	if err := c.cache.List(ctx, &list); err != nil {
		return nil, fmt.Errorf("list the DNSZones: %w", err)
	}
	return zoneset.Rank(append(list.Items, unsaved...), ownerID, open.Places), nil
}
