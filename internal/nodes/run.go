// Package nodes gives Nodes and PersistentVolumes what their clouds know of
// them: identity, placement and addresses. It keeps the keys, taints and ID
// formats of Kubernetes' cloud controller managers.
//
// No write waits for a cloud. A Node's reconciler reads the last answer, and asks
// for another if that is old; each cloud's finder answers in batches.
package nodes

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/kubernetes/scheme"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/internal/kube"
	"github.com/zonesmith/zonesmith/internal/kube/informer"
	"github.com/zonesmith/zonesmith/internal/kube/lease"
	"github.com/zonesmith/zonesmith/internal/kube/metrics"
	"github.com/zonesmith/zonesmith/internal/kube/process"
	"github.com/zonesmith/zonesmith/internal/kube/worker"
	"github.com/zonesmith/zonesmith/internal/nodes/balancer"
	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
	"github.com/zonesmith/zonesmith/internal/nodes/config"
)

// component names our lease, our writes and our Events.
const component = "zonesmith-nodes"

// Options are the flags and the file of zonesmith-nodes.
type Options struct {
	Config config.File
	// Clouds are the opened Config.Clouds, in the same order.
	Clouds []cloud.Cloud
	// An address of "0" turns its server off.
	Monitor         process.Addresses
	LeaderElect     bool
	SystemNamespace string
	// Pace is how often a busy cloud is asked. Zero means every four seconds.
	Pace time.Duration
}

// replica is one running zonesmith-nodes.
type replica struct {
	Options
	log     *slog.Logger
	lookups *prometheus.CounterVec
	client  lease.FencedClient
	cache   cache.Cache
	events  typedcorev1.EventInterface
}

// Run works until the context ends. An error at start is one line that says what to do.
func Run(ctx context.Context, cluster *rest.Config, options Options, log *slog.Logger) error {
	monitor, err := process.Listen(options.Monitor)
	if err != nil {
		return err
	}
	defer monitor.Close()
	watches := kube.NewWatches(log)
	plain, err := kube.NewClient(watches.Config(cluster), component, false)
	if err != nil {
		return err
	}
	var election *lease.Lease
	if options.LeaderElect {
		if election, err = lease.New(plain.REST, options.SystemNamespace, component, log); err != nil {
			return err
		}
	}
	r := &replica{Options: options, log: log, lookups: metrics.NodesLookups.Counters()}
	monitor.Register(r.lookups, metrics.Collector(watches.Collect))
	if r.client, err = election.Fence(plain); err != nil {
		return err
	}
	if err := r.connect(ctx); err != nil {
		return err
	}

	log.Info("Starting", "mode", options.Config.Mode, "clouds", len(options.Clouds))
	var ready atomic.Bool
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() error { return r.cache.Start(groupCtx) })
	group.Go(func() error { return monitor.Run(groupCtx, ready.Load, "the Nodes have not been read yet") })
	group.Go(func() error {
		if _, err := informer.Start(groupCtx, r.cache, &corev1.Node{}); err != nil {
			return err
		}
		ready.Store(r.cache.WaitForCacheSync(groupCtx))
		return election.Campaign(groupCtx, r.lead)
	})
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}

func (r *replica) connect(ctx context.Context) error {
	core, err := typedcorev1.NewForConfig(r.client.RequestConfig())
	if err != nil {
		return fmt.Errorf("make a client for Events: %w", err)
	}
	r.events = core.Events("")
	if err := r.client.List(ctx, &corev1.NodeList{}, client.Limit(1)); err != nil {
		return fmt.Errorf("cannot list the Nodes of %s; check that the cluster is up, and this account's permissions: %w", r.client.REST.Host, err)
	}
	if slices.ContainsFunc(r.Config.Clouds, config.Cloud.HasLoadBalancers) {
		if err := r.client.List(ctx, &corev1.ServiceList{}, client.Limit(1)); err != nil {
			return fmt.Errorf("cannot list the Services, which loadBalancers needs; check this account's permissions: %w", err)
		}
	}
	if r.LeaderElect {
		if err := r.client.Get(ctx, client.ObjectKey{Name: r.SystemNamespace}, &corev1.Namespace{}); err != nil {
			return fmt.Errorf("cannot read the lease's namespace; run `kubectl create namespace %s`, or name another with --system-namespace: %w", r.SystemNamespace, err)
		}
	}
	r.cache, err = r.client.NewCache(cache.Options{DefaultTransform: strip})
	return err
}

// strip drops the bulkiest parts of an object before it is cached. Our writes are
// patches, so they leave those alone.
func strip(item any) (any, error) {
	if obj, err := meta.Accessor(item); err == nil {
		obj.SetManagedFields(nil)
	}
	if node, ok := item.(*corev1.Node); ok {
		node.Status.Images = nil
	}
	return item, nil
}

// lead reconciles for one term of leadership. It keeps no state from an earlier term.
func (r *replica) lead(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	broadcaster := record.NewBroadcaster(record.WithContext(ctx))
	broadcaster.StartRecordingToSink(&typedcorev1.EventSinkImpl{Interface: r.events})
	report := &reporter{recorder: broadcaster.NewRecorder(scheme.Scheme, corev1.EventSource{Component: component}), log: r.log}

	n := newNodes(r, report)
	if _, err := informer.Watch(ctx, r.cache, &corev1.Node{}, n.changed); err != nil {
		return err
	}
	parts := []func(context.Context){n.worker.Run}
	for _, f := range n.finders {
		parts = append(parts, f.run)
	}
	if r.Config.Volumes {
		v := newVolumes(r, report)
		if _, err := informer.Watch(ctx, r.cache, &corev1.PersistentVolume{}, v.changed); err != nil {
			return err
		}
		parts = append(parts, v.worker.Run)
	}
	for _, f := range n.finders {
		if provider, ok := f.cloud.(cloud.BalancerProvider); ok && f.config.HasLoadBalancers() {
			balancers, err := balancer.New(ctx, balancer.Config{
				Balancers: provider.Balancers(), Client: r.client, Cache: r.cache, Recorder: report.recorder, Log: f.log, Refresh: r.Config.Refresh,
				InCloud: func(node *corev1.Node) bool {
					in, _ := route(node, n.finders)
					return in == f
				},
			})
			if err != nil {
				return err
			}
			parts = append(parts, balancers.Run)
		}
	}
	worker.RunAll(ctx, parts...)
	return nil
}
