// Package builtin keeps a replica's name server equal to the built-in zones: their records,
// who may transfer and update them, and which secondaries are notified of changes.
//
// It runs on every replica. Package config parses a zone's settings, package store keeps its
// records in the cluster, and package locator follows the Nodes for near answers.
package builtin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend/open"
	"github.com/zonesmith/zonesmith/internal/builtin/config"
	"github.com/zonesmith/zonesmith/internal/builtin/locator"
	"github.com/zonesmith/zonesmith/internal/builtin/store"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
	"github.com/zonesmith/zonesmith/internal/kube"
	"github.com/zonesmith/zonesmith/internal/kube/informer"
	"github.com/zonesmith/zonesmith/internal/kube/lease"
	"github.com/zonesmith/zonesmith/internal/kube/worker"
	"github.com/zonesmith/zonesmith/internal/nameserver"
	"github.com/zonesmith/zonesmith/internal/nameserver/authz"
	"github.com/zonesmith/zonesmith/internal/nameserver/challenge"
	"github.com/zonesmith/zonesmith/internal/nameserver/transfer"
	"github.com/zonesmith/zonesmith/internal/nameserver/tsig"
)

// Config is what an Authority uses.
type Config struct {
	// Client is not fenced: any replica may write a zone's head, with an optimistic lock.
	Client *kube.Client
	// Cache has the DNSZones, and the Secrets of SystemNamespace.
	Cache           cache.Cache
	Lease           *lease.Lease
	Catalog         *nameserver.Catalog
	SystemNamespace string
	OwnerID         string
	// Listening is false if the replica answers no queries.
	Listening bool
	DryRun    bool
	Log       *slog.Logger
}

// Leader is what an Authority calls while its replica leads. The methods must not block.
type Leader interface {
	// Reread has a zone repaired after someone else has changed its DNSRecords.
	Reread(record.ZoneKey)
	// QueueStatus has the status of the named DNSZone written.
	QueueStatus(name string)
}

// Authority is the built-in zones of one replica. It is safe for concurrent use.
type Authority struct {
	Config
	mirror   *store.Mirror
	handler  *authz.Handler
	notifier *transfer.Notifier
	services *glueServices
	locator  *locator.Locator
	heads    *worker.Worker[record.ZoneKey]
	// term is nil while the replica stands by.
	term atomic.Pointer[term]

	index *zoneset.Index
	// refreshing keeps an older reading of the zones from replacing a newer one.
	refreshing sync.Mutex
	served     *servedZones
}

// term is what exists while the replica leads.
type term struct {
	Leader
	monitor *transfer.Monitor
	// setRecipients gives a zone's to the monitor, until the term ends.
	setRecipients func(record.ZoneKey, []transfer.Recipient)
}

// New does no I/O.
func New(c Config) (_ *Authority, err error) {
	a := &Authority{Config: c, notifier: transfer.NewNotifier(c.Log), served: newServedZones(), index: zoneset.NewIndex(config.SecretNames)}
	a.heads = worker.New("heads", 1, c.Log, a.reconcileHead)
	a.mirror = store.NewMirror(store.MirrorConfig{
		Client:    c.Client,
		Namespace: c.SystemNamespace,
		Catalog:   c.Catalog,
		Lost: func(key record.ZoneKey) {
			if t := a.term.Load(); t != nil {
				t.Reread(key)
			}
		},
		Advanced: func(key record.ZoneKey) {
			a.notifier.Changed(key)
			if t := a.term.Load(); t != nil {
				t.monitor.Changed(key)
			}
		},
		ApexChanged: a.queueStatus,
		Due:         a.heads.Add,
	})
	var store authz.Store = headMaker{a.mirror, a}
	if c.DryRun {
		store = dryStore{a.mirror}
	}
	a.handler = authz.New(c.Catalog, store, c.Log)
	if a.locator, err = newLocator(c.Client.REST, c.Catalog); err != nil {
		return nil, err
	}
	a.services, err = newGlueServices(c.Client, c.SystemNamespace, a.serviceChanged)
	return a, err
}

// Handler answers transfers and updates.
func (a *Authority) Handler() *authz.Handler { return a.handler }

// RecordsLoaded is closed once the DNSRecords have been listed.
func (a *Authority) RecordsLoaded() <-chan struct{} { return a.mirror.Loaded() }

// NewStoreCache returns the cache for the backends of a term that has begun.
func (a *Authority) NewStoreCache() *store.Cache { return a.mirror.NewCache() }

// Lead says that the replica leads until stop is called. Only then are settings written to the
// heads, and secondaries asked for their serials.
func (a *Authority) Lead(ctx context.Context, leader Leader) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	t := &term{Leader: leader, monitor: transfer.NewMonitor(a.mirror.SOA, a.queueStatus)}
	t.setRecipients = func(key record.ZoneKey, recipients []transfer.Recipient) {
		if !a.DryRun {
			t.monitor.SetRecipients(ctx, key, recipients)
		}
	}
	a.refreshing.Lock()
	defer a.refreshing.Unlock()
	a.term.Store(t)
	for _, z := range a.served.all() {
		t.setRecipients(z.ZoneKey, z.recipients)
		a.heads.Add(z.ZoneKey)
	}
	return func() {
		a.term.Store(nil)
		cancel()
		t.monitor.Wait()
	}
}

// dryStore refuses updates, so that no client of a dry run believes that one was stored.
type dryStore struct{ authz.Store }

func (dryStore) Update(context.Context, record.ZoneKey, challenge.Update) error {
	return errors.New("this replica runs with --dry-run")
}

// Run returns when the context ends.
func (a *Authority) Run(ctx context.Context) error {
	defer a.notifier.Wait()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return a.mirror.Watch(ctx, a.Client.REST) })
	group.Go(func() error { return a.services.cache.Start(ctx) })
	group.Go(func() error {
		worker.RunAll(ctx, a.locator.Run, a.heads.Run)
		return nil
	})
	return group.Wait()
}

// Load returns once the name server has the built-in zones, their records and their keys.
// Run must be running.
func (a *Authority) Load(ctx context.Context) error {
	var loaded atomic.Bool
	refresh := func() {
		if loaded.Load() {
			a.refresh(ctx)
		}
	}
	secrets, err := informer.Watch(ctx, a.Cache, &corev1.Secret{}, func(before, after *corev1.Secret) {
		if a.index.SecretChanged(cmp.Or(after, before).Name) {
			refresh()
		}
	})
	if err != nil {
		return err
	}
	zones, err := informer.Watch(ctx, a.Cache, &v1alpha1.DNSZone{}, func(before, after *v1alpha1.DNSZone) {
		if a.index.Set(cmp.Or(after, before).Name, after) {
			refresh()
		}
	})
	if err != nil {
		return err
	}
	if err := cmp.Or(informer.AwaitSync(ctx, zones), informer.AwaitSync(ctx, a.mirror.Loaded())); err != nil {
		return err
	}

	loaded.Store(true)
	a.refresh(ctx)
	a.handler.SetLoaded()
	secretsListed := func() {
		a.index.AllSecretsChanged()
		refresh()
	}
	if a.index.UsesSecrets() {
		// If Secrets cannot be listed, names answer all the same.
		informer.AwaitSyncOrTimeout(ctx, secrets, secretsListed)
	} else {
		// A zone may be given keys before the Secrets are listed, and an empty list calls no handler.
		go informer.AwaitSyncOrTimeout(ctx, secrets, secretsListed)
	}
	// Without the Nodes, a new replica would answer unlike the others.
	if informer.AwaitSyncOrTimeout(ctx, a.locator.Loaded(), nil) {
		a.Log.Warn("The Nodes have not been listed, so near answers go by the zones' own ranges for now; check that Zonesmith's account may list and watch nodes")
	}
	a.Catalog.SetLoaded()
	return nil
}

// refresh takes in the domains whose DNSZones or Secrets have changed.
func (a *Authority) refresh(ctx context.Context) {
	a.refreshing.Lock()
	defer a.refreshing.Unlock()
	domains, objects := a.index.TakeChanged()
	byDomain := map[record.Name][]servedZone{}
	for _, ranked := range zoneset.Rank(objects, a.OwnerID, open.Places) {
		if z, ok := a.parse(ctx, ranked); ok {
			byDomain[z.Domain] = append(byDomain[z.Domain], z)
		}
	}
	for _, domain := range domains {
		a.serve(ctx, domain, byDomain[domain])
	}
	if near, changed := a.served.takeNear(); changed {
		a.locator.SetZones(near)
	}
}

// parse reports false for a zone that the name server does not answer for.
func (a *Authority) parse(ctx context.Context, ranked zoneset.Zone) (_ servedZone, ok bool) {
	z := servedZone{Zone: open.InputsOf(ranked.Object.Spec, ranked.Zone).Builtin(), name: ranked.Name}
	apex, ok := z.Served()
	if !ok || ranked.Invalid != nil {
		return servedZone{}, false
	}
	// The leader puts any fault in the zone's status.
	z.access, _ = z.Access(func(key v1alpha1.TSIG) (tsig.Key, error) { return a.readKey(ctx, key) })
	z.apex, z.recipients = apex.Zone, z.access.Recipients()
	if z.Spec.NearAnswers != nil && a.Listening {
		ranges, _ := config.ParseRanges(z.Spec.NearAnswers)
		z.near = &locator.Zone{Domain: z.Domain, View: z.View, Ranges: ranges}
	}
	return z, true
}

// serve replaces the zones of one domain.
func (a *Authority) serve(ctx context.Context, domain record.Name, views []servedZone) {
	var apexes []nameserver.Zone
	var access []authz.Zone
	recipients := map[record.ZoneKey][]transfer.Recipient{}
	for _, old := range a.served.replace(domain, views) {
		recipients[old.ZoneKey] = nil
	}
	for _, z := range views {
		apexes, access, recipients[z.ZoneKey] = append(apexes, z.apex), append(access, z.access), z.recipients
	}
	a.mirror.SetViews(domain, apexes)
	a.handler.SetViews(domain, access)
	for key, zoneRecipients := range recipients {
		if a.Listening && !a.DryRun {
			a.notifier.SetRecipients(ctx, key, zoneRecipients)
		}
		if t := a.term.Load(); t != nil {
			t.setRecipients(key, zoneRecipients)
		}
	}
	for _, z := range views {
		a.heads.Add(z.ZoneKey)
		a.queueStatus(z.ZoneKey)
	}
}

func (a *Authority) readKey(ctx context.Context, key v1alpha1.TSIG) (tsig.Key, error) {
	return open.ReadSecrets(ctx, informer.NoWait{Cache: a.Cache}, a.SystemNamespace, []string{key.SecretRef.Name}).TSIGKey(key)
}

func newLocator(config *rest.Config, catalog *nameserver.Catalog) (*locator.Locator, error) {
	config = rest.CopyConfig(config)
	config.ContentType = runtime.ContentTypeProtobuf
	core, err := coreclient.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("make a client for Nodes: %w", err)
	}
	nodes := toolscache.NewListWatchFromClient(core.RESTClient(), "nodes", metav1.NamespaceAll, fields.Everything())
	return locator.New(nodes, catalog.SetNear), nil
}
