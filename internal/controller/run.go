// Package controller is the wiring of zonesmith run: it gives each part what that uses,
// and starts the parts in order.
//
//	on every replica   sourcewatch   objects become claims
//	                   builtin       the name server follows the built-in zones
//	on the leader      zones         DNSZones get a publisher and a status
//	                   status        verdicts become conditions, Events and DNSAccesses
//	                   exposure      ServiceExposures get their Services
//	                   nsx           nsx-operator's grants become DNSZones
//
// Every replica keeps its caches warm and answers DNS. Only the leader has a
// ledger, made afresh for each term, and only the leader writes, but for the head
// of a built-in zone.
package controller

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/builtin"
	"github.com/zonesmith/zonesmith/internal/controller/nsx"
	"github.com/zonesmith/zonesmith/internal/controller/sourcewatch"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/kube"
	"github.com/zonesmith/zonesmith/internal/kube/informer"
	"github.com/zonesmith/zonesmith/internal/kube/lease"
	"github.com/zonesmith/zonesmith/internal/kube/metrics"
	"github.com/zonesmith/zonesmith/internal/kube/process"
	"github.com/zonesmith/zonesmith/internal/nameserver"
)

// Options are the flags of zonesmith run.
type Options struct {
	SystemNamespace string
	// An address of "0" turns its server off.
	DNSAddress  string
	Monitor     process.Addresses
	LeaderElect bool
	DNS         nameserver.Options
	// DNSDrain is how long the name server outlasts the rest.
	DNSDrain time.Duration
	// OwnerID is empty for the UID of kube-system.
	OwnerID string
	// Sources is empty for the default ones.
	Sources         []string
	Source          source.Options
	ConditionType   string
	RouteConditions bool
	AddressHold     time.Duration
	Resync          time.Duration
	DryRun          bool

	// SourceFlags returns the flags behind Sources and Source, as a namespace may see them.
	SourceFlags func(namespace string) []string
	// NSXGrants is nil without --nsx-grants, and else the backend of every granted zone, but for its path.
	NSXGrants *v1alpha1.NSXBackend
}

// replica is one running Zonesmith.
type replica struct {
	Options
	log     *slog.Logger
	client  *kube.Client
	watches *kube.Watches
	sources *sourcewatch.Watcher
	builtin *builtin.Authority
	ready   atomic.Bool
	// lease is nil for a replica that runs alone.
	lease *lease.Lease
	// leader is nil while this replica stands by.
	leader atomic.Pointer[leader]
}

// Run runs Zonesmith until the context ends. An error at start is one line that
// says what to do, and nothing is logged before it.
func Run(ctx context.Context, config *rest.Config, options Options, log *slog.Logger) error {
	kinds, err := source.Select(options.Sources)
	if err != nil {
		return err
	}
	servers, err := listen(options)
	if err != nil {
		return err
	}
	defer servers.close()
	r := &replica{Options: options, log: log, watches: kube.NewWatches(log)}
	if r.client, err = connect(ctx, r.watches.Config(config), options); err != nil {
		return err
	}
	if r.OwnerID == "" {
		if r.OwnerID, err = r.client.DefaultOwnerID(ctx); err != nil {
			return err
		}
	}
	// A dry run must not take the lease from a Zonesmith that does the work.
	if r.LeaderElect && !r.DryRun {
		if r.lease, err = lease.New(r.client.REST, r.SystemNamespace, kube.Component, log); err != nil {
			return err
		}
	}
	if r.sources, err = sourcewatch.New(sourcewatch.Config{REST: r.client.REST, Sources: kinds, Options: r.Source, Log: log}); err != nil {
		return err
	}
	cache, err := r.client.NewCache(cacheOptions(r.SystemNamespace))
	if err != nil {
		return err
	}
	catalog := nameserver.NewCatalog()
	r.builtin, err = builtin.New(builtin.Config{
		Client: r.client, Cache: cache, Lease: r.lease, Catalog: catalog,
		SystemNamespace: r.SystemNamespace, OwnerID: r.OwnerID, Listening: servers.dns != nil, DryRun: r.DryRun, Log: log,
	})
	if err != nil {
		return err
	}
	if servers.dns != nil {
		servers.dns.Handler = r.builtin.Handler()
	}
	servers.monitor.Register(metrics.Collector(r.collect))

	log.Info("Starting", "ownerID", r.OwnerID, "dns", servers.dnsAddress(), "dryRun", r.DryRun)
	group, groupCtx := errgroup.WithContext(ctx)
	// A replica that drains must answer with what the zones have now, so their watches end only with the servers.
	answering, drained := context.WithCancel(context.WithoutCancel(ctx))
	defer drained()
	group.Go(func() error { return cache.Start(answering) })
	group.Go(func() error { return r.watchSources(groupCtx) })
	group.Go(func() error { return r.builtin.Run(answering) })
	group.Go(func() error {
		defer drained()
		return servers.run(groupCtx, catalog, r.ready.Load)
	})
	group.Go(func() error { return r.campaign(groupCtx) })
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}

// watchSources lets the built-in zones be listed first, since their names do not answer until then.
func (r *replica) watchSources(ctx context.Context) error {
	if err := informer.AwaitSync(ctx, r.builtin.RecordsLoaded()); err != nil {
		return err
	}
	return r.sources.Run(ctx)
}

// campaign stands for election once the replica answers queries.
func (r *replica) campaign(ctx context.Context) error {
	if err := r.builtin.Load(ctx); err != nil {
		return err
	}
	r.ready.Store(true)
	return r.lease.Campaign(ctx, r.lead)
}

// collect answers a scrape. A leader's series end with its term.
func (r *replica) collect(out metrics.Samples) {
	l := r.leader.Load()
	out.Add(metrics.Leader, metrics.Bool(l != nil && !r.DryRun))
	out.Add(metrics.ResyncInterval, r.Resync.Seconds())
	r.watches.Collect(out)
	if l != nil {
		l.reporter.Collect(out)
		l.zones.Collect(out)
		l.prober.Collect(out)
	}
}

// connect returns a client, once it has checked that the cluster has what Zonesmith needs.
func connect(ctx context.Context, config *rest.Config, options Options) (*kube.Client, error) {
	c, err := kube.NewClient(config, kube.Component, options.DryRun)
	if err != nil {
		return nil, err
	}
	if err := checkKinds(ctx, c.RequestConfig()); err != nil {
		return nil, err
	}
	switch err := c.Get(ctx, client.ObjectKey{Name: options.SystemNamespace}, &corev1.Namespace{}); {
	case apierrors.IsNotFound(err):
		return nil, fmt.Errorf("the namespace %[1]s does not exist; run `kubectl create namespace %[1]s`, or name another with --system-namespace",
			options.SystemNamespace)
	case err != nil:
		return nil, fmt.Errorf("cannot read the namespace %s; check the permissions of Zonesmith's account: %w", options.SystemNamespace, err)
	case options.NSXGrants != nil:
		return c, nsx.CheckKinds(c.RESTMapper())
	}
	return c, nil
}

// cacheOptions keeps the Secrets of every other namespace out of a cache.
func cacheOptions(systemNamespace string) cache.Options {
	return cache.Options{
		DefaultTransform: kube.TrimForCache,
		ByObject:         map[client.Object]cache.ByObject{&corev1.Secret{}: {Namespaces: map[string]cache.Config{systemNamespace: {}}}},
	}
}

// checkKinds makes sure that the API server answers, and serves our kinds.
func checkKinds(ctx context.Context, config *rest.Config) error {
	kinds, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return fmt.Errorf("cannot use the kubeconfig; mend it, or name another with --kubeconfig: %w", err)
	}
	served, err := kinds.ServerResourcesForGroupVersionWithContext(ctx, v1alpha1.GroupVersion.String())
	switch {
	case apierrors.IsNotFound(err):
		served = &metav1.APIResourceList{}
	case err != nil:
		return fmt.Errorf("cannot reach the cluster at %s; check that it is up, or name another with --kubeconfig: %w", config.Host, err)
	}
	for _, kind := range []string{"DNSZone", "DNSAccess", "DNSRecord"} {
		if !slices.ContainsFunc(served.APIResources, func(r metav1.APIResource) bool { return r.Kind == kind }) {
			return fmt.Errorf("the cluster has no CRD for %s; run `zonesmith crds | kubectl apply --server-side -f -`", kind)
		}
	}
	return nil
}
