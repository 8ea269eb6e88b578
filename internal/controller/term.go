package controller

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/kube/informer"
)

// termCluster returns the way to the API server for one term. Its writes are fenced by
// the lease. Its cache is new, so it has nothing older than the term: the kinds in it are
// few and small, and cost less to list than to verify as the feed's are.
func (r *replica) termCluster(ctx context.Context) (*cluster, error) {
	c := &cluster{config: r.lease.FenceClients(r.cluster.config)}
	bounded := *c.config
	bounded.Timeout = apiTimeout
	var err error
	c.client, err = client.New(&bounded, client.Options{
		Scheme: r.cluster.client.Scheme(), Mapper: r.cluster.client.RESTMapper(), FieldOwner: fieldManager, DryRun: &r.DryRun,
	})
	if err != nil {
		return nil, fmt.Errorf("make a Kubernetes client: %w", err)
	}
	if c.cache, err = cache.New(c.config, r.cluster.cacheOptions()); err != nil {
		return nil, fmt.Errorf("make the cache: %w", err)
	}
	// The term does not wait for it to stop, which a reflector that is backing off may
	// put off for a minute. Start fails only when it is called twice.
	go func() { _ = c.cache.Start(ctx) }()
	if !c.cache.WaitForCacheSync(ctx) {
		return nil, ctx.Err()
	}
	for _, kind := range []client.Object{&v1alpha1.DNSZone{}, &corev1.Secret{}, &corev1.Namespace{}, &v1alpha1.DNSAccess{}} {
		if _, err := informer.Start(ctx, c.cache, kind); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// catchUp keeps the term from acting on what a stalled watch has left in the feed. A
// replica that runs alone has no earlier leader to contradict.
func (r *replica) catchUp(ctx context.Context) {
	if r.lease != nil {
		ctx, cancel := context.WithTimeout(ctx, listTimeout)
		defer cancel()
		r.feed.CatchUp(ctx)
	}
}
