// Package controller connects Zonesmith to Kubernetes. It feeds the ledger from
// watches, runs a publisher for each zone, and writes the verdicts back as
// conditions and Events.
//
// Every replica keeps its caches warm and answers DNS. Only the leader has a
// ledger, made afresh for each term, and only the leader writes, but for the head
// of a built-in zone.
package controller

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/controller/sourcewatch"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/kube/lease"
	"github.com/zonesmith/zonesmith/internal/kube/metrics"
	"github.com/zonesmith/zonesmith/internal/nameserver"
)

const leaseName = "zonesmith"

// Options are the flags of zonesmith run.
type Options struct {
	SystemNamespace string
	// An address of "0" turns its server off.
	DNSAddress, MetricsAddress, HealthAddress string
	LeaderElect                               bool
	DNS                                       nameserver.Options
	// DNSDrain is how long the name server outlasts the rest.
	DNSDrain time.Duration
	// OwnerID is empty for the UID of kube-system.
	OwnerID string
	// Sources is empty for the default ones.
	Sources       []string
	Source        source.Options
	ConditionType string
	AddressHold   time.Duration
	Resync        time.Duration
	DryRun        bool
	// NSXGrants is nil without --nsx-grants, and else the backend of every granted zone, but for its path.
	NSXGrants *v1alpha1.NSXBackend
}

// replica is one running Zonesmith.
type replica struct {
	Options
	log       *slog.Logger
	cluster   *cluster
	feed      *sourcewatch.Feed
	catalog   *nameserver.Catalog
	authority *authority
	ready     atomic.Bool
	// lease is nil for a replica that runs alone.
	lease *lease.Lease
	// leader is nil while this replica stands by.
	leader atomic.Pointer[leader]
}

// Run runs Zonesmith until the context ends. An error at start is one line that
// says what to do, and nothing is logged before it.
func Run(ctx context.Context, config *rest.Config, options Options, log *slog.Logger) error {
	sources, err := source.Select(options.Sources)
	if err != nil {
		return err
	}
	servers, err := listen(options)
	if err != nil {
		return err
	}
	defer servers.close()
	cluster, err := connect(ctx, config, options)
	if err != nil {
		return err
	}
	if options.NSXGrants != nil {
		if err := cluster.checkOperatorKinds(); err != nil {
			return err
		}
	}
	if options.OwnerID == "" {
		if options.OwnerID, err = cluster.identity(ctx); err != nil {
			return err
		}
	}

	claims, err := sourcewatch.New(sourcewatch.Config{REST: cluster.config, Sources: sources, Options: options.Source, Trim: trim, Log: log})
	if err != nil {
		return err
	}

	r := &replica{Options: options, log: log, cluster: cluster, feed: claims, catalog: nameserver.NewCatalog()}
	if r.authority, err = newAuthority(r); err != nil {
		return err
	}
	if servers.dns != nil {
		servers.dns.Handler = r.authority.gate
	}
	servers.monitor.Register(metrics.Collector(r.collect))
	// A dry run must not take the lease from a Zonesmith that does the work.
	if options.LeaderElect && !options.DryRun {
		if r.lease, err = lease.New(cluster.config, options.SystemNamespace, leaseName, log); err != nil {
			return err
		}
	}
	log.Info("Starting", "ownerID", options.OwnerID, "dns", servers.dnsAddress(), "dryRun", options.DryRun)
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() error { return cluster.cache.Start(groupCtx) })
	group.Go(func() error { return r.runFeed(groupCtx) })
	group.Go(func() error { return r.authority.run(groupCtx) })
	group.Go(func() error { return servers.run(groupCtx, r.catalog, r.ready.Load) })
	group.Go(func() error { return r.run(groupCtx) })
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}

// runFeed lets the built-in zones be listed first, since their names do not answer until then.
func (r *replica) runFeed(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return nil
	case <-r.authority.mirror.Loaded():
		return r.feed.Run(ctx)
	}
}

func (r *replica) run(ctx context.Context) error {
	if err := r.authority.load(ctx); err != nil {
		return err
	}
	r.ready.Store(true)
	return r.lease.Campaign(ctx, r.lead)
}
