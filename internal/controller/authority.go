package controller

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	toolscache "k8s.io/client-go/tools/cache"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend/open"
	"github.com/zonesmith/zonesmith/internal/builtin/locator"
	"github.com/zonesmith/zonesmith/internal/builtin/store"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
	"github.com/zonesmith/zonesmith/internal/kube/informer"
	"github.com/zonesmith/zonesmith/internal/kube/worker"
	"github.com/zonesmith/zonesmith/internal/nameserver"
	"github.com/zonesmith/zonesmith/internal/nameserver/authz"
	"github.com/zonesmith/zonesmith/internal/nameserver/challenge"
	"github.com/zonesmith/zonesmith/internal/nameserver/transfer"
)

// authority keeps a replica's name server equal to the built-in zones: their records,
// who may transfer and update them, and who is told of changes.
type authority struct {
	*replica
	mirror   *store.Mirror
	gate     *authz.Gate
	notifier *transfer.Notifier
	services *glueServices
	locator  *locator.Locator
	heads    *worker.Worker[zoneID]
	secrets  toolscache.ResourceEventHandlerRegistration

	// refreshing keeps an older reading of the zones from replacing a newer one.
	refreshing sync.Mutex
	// served is replaced, never modified.
	served atomic.Pointer[map[zoneID]zoneset.Zone]
}

type zoneID struct {
	Domain record.Name
	View   string
}

func newAuthority(r *replica) (*authority, error) {
	a := &authority{replica: r, notifier: transfer.NewNotifier(r.log)}
	a.served.Store(&map[zoneID]zoneset.Zone{})
	a.heads = worker.New("heads", 1, r.log, a.tend)
	a.mirror = store.NewMirror(store.MirrorConfig{
		Client:    r.cluster.client,
		Namespace: r.SystemNamespace,
		Catalog:   r.catalog,
		Lost: func(domain record.Name, view string) {
			if l := r.leader.Load(); l != nil {
				l.zones.reread(domain, view)
			}
		},
		Advanced:    a.notifier.Changed,
		ApexChanged: func(domain record.Name, view string) { a.restate(zoneID{domain, view}) },
		Due:         func(domain record.Name, view string) { a.heads.Add(zoneID{domain, view}) },
	})
	var store authz.Store = a.mirror
	if r.DryRun {
		store = dryStore{a.mirror}
	}
	a.gate = authz.New(r.catalog, store, r.log)
	var err error
	if a.locator, err = newLocator(r); err != nil {
		return nil, err
	}
	a.services, err = newGlueServices(r.cluster, r.SystemNamespace, a.serviceChanged)
	return a, err
}

// dryStore tells no client that an update was made.
type dryStore struct{ authz.Store }

func (dryStore) Update(context.Context, record.Name, string, challenge.Update) error {
	return errors.New("this replica runs with --dry-run")
}

// run returns when the context ends.
func (a *authority) run(ctx context.Context) error {
	defer a.notifier.Wait()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return a.mirror.Follow(ctx, a.cluster.config) })
	group.Go(func() error { return a.services.cache.Start(ctx) })
	group.Go(func() error {
		a.heads.Run(ctx, a.mirror.Loaded())
		return nil
	})
	group.Go(func() error {
		a.locator.Run(ctx)
		return nil
	})
	return group.Wait()
}

// load returns once the name server has the built-in zones, their records and their keys.
func (a *authority) load(ctx context.Context) (err error) {
	var loaded atomic.Bool
	refresh := func() {
		if loaded.Load() {
			a.refresh(ctx)
		}
	}
	if a.secrets, err = informer.Watch(ctx, a.cluster.cache, &corev1.Secret{}, func(_, _ *corev1.Secret) { refresh() }); err != nil {
		return err
	}
	zones, err := informer.Watch(ctx, a.cluster.cache, &v1alpha1.DNSZone{}, func(before, after *v1alpha1.DNSZone) {
		if zoneEdited(before, after) {
			refresh()
		}
	})
	if err != nil {
		return err
	}
	if err := informer.AwaitSync(ctx, zones); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-a.mirror.Loaded():
	}

	loaded.Store(true)
	listed := a.secrets.HasSynced()
	if needsKeys := a.refresh(ctx); !listed {
		refreshed := make(chan struct{})
		go func() {
			defer close(refreshed)
			if informer.AwaitSync(ctx, a.secrets) == nil {
				a.refresh(ctx)
			}
		}()
		// If Secrets cannot be listed, names answer all the same.
		if needsKeys {
			select {
			case <-refreshed:
			case <-time.After(listTimeout):
			}
		}
	}
	a.awaitNodes(ctx)
	a.catalog.SetLoaded()
	return nil
}

// refresh takes in the DNSZones and the Secrets as they are now.
func (a *authority) refresh(ctx context.Context) (needsKeys bool) {
	a.refreshing.Lock()
	defer a.refreshing.Unlock()
	all, err := a.cluster.zones(ctx, a.OwnerID)
	if err != nil {
		a.log.Error("Cannot list the zones", "error", err)
		return false
	}
	var (
		served     = map[zoneID]zoneset.Zone{}
		zones      []nameserver.Zone
		gates      []authz.Zone
		recipients []transfer.Recipient
	)
	for _, z := range all {
		apex, ok := inputsOf(z).Served()
		if !ok || z.Invalid != nil {
			continue
		}
		access, _ := a.access(ctx, z) // The leader puts the fault in the zone's status.
		served[zoneID{z.Domain, z.View}], zones, gates = z, append(zones, apex.Zone), append(gates, access)
		recipients = append(recipients, access.Recipients()...)
		needsKeys = needsKeys || len(inputsOf(z).KeySecretNames()) > 0
	}
	a.served.Store(&served)
	a.mirror.SetZones(zones)
	a.gate.SetZones(gates)
	a.locate(all)
	if !a.DryRun && a.DNSAddress != "0" {
		a.notifier.SetRecipients(ctx, recipients)
	}
	a.tendAll()
	return needsKeys
}

func (a *authority) access(ctx context.Context, z zoneset.Zone) (authz.Zone, error) {
	var names []string
	if a.secrets.HasSynced() { // Else the cache would wait for its list.
		names = inputsOf(z).KeySecretNames()
	}
	return inputsOf(z).Gate(open.ReadSecrets(ctx, a.cluster.cache, a.SystemNamespace, names))
}
