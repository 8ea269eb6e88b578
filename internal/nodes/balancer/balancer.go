// Package balancer gives a load balancer to each Service of one class, and keeps its targets in
// step with the Nodes. It knows Kubernetes' side: the finalizer, the status and the Events. What
// a load balancer is made of is behind cloud.Balancers.
//
// Services are handled in batches, so that one reading of the cloud serves all that are due.
package balancer

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/record"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/internal/kube/informer"
	"github.com/zonesmith/zonesmith/internal/kube/lease"
	"github.com/zonesmith/zonesmith/internal/kube/worker"
	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
)

const (
	// batchDelay is how long a batch waits for more changes to join it.
	batchDelay = 100 * time.Millisecond
	// Up to batchBurst batches start without waiting, and after that one in each batchInterval.
	batchBurst, batchInterval = 10, 2 * time.Second
	// callTimeout bounds the reading, and then the calls for each Service.
	callTimeout = 3 * time.Minute
)

// Config is what a Controller uses.
type Config struct {
	Balancers cloud.Balancers
	Client    lease.FencedClient
	// Cache must have listed the Nodes.
	Cache    cache.Cache
	Recorder record.EventRecorder
	Log      *slog.Logger
	// InCloud reports whether a Node is managed, and lies in the cloud of Balancers.
	InCloud func(*corev1.Node) bool
	// Refresh is how often a load balancer is compared with its Service when nothing has changed.
	Refresh time.Duration
}

// Controller works for one term of leadership.
type Controller struct {
	Config
	schedule *schedule
}

// New starts to watch, until the context ends. Nothing is written before Run.
func New(ctx context.Context, config Config) (*Controller, error) {
	c := &Controller{Config: config, schedule: newSchedule()}
	if _, err := informer.Watch(ctx, c.Cache, &corev1.Service{}, c.serviceChanged); err != nil {
		return nil, err
	}
	_, err := informer.Watch(ctx, c.Cache, &corev1.Node{}, func(before, after *corev1.Node) {
		if c.targetOf(before) != c.targetOf(after) {
			c.schedule.allNow()
		}
	})
	return c, err
}

// wants reports whether a Service asks for one of our load balancers.
func (c *Controller) wants(svc *corev1.Service) bool {
	return svc.DeletionTimestamp == nil && svc.Spec.Type == corev1.ServiceTypeLoadBalancer &&
		ptr.Deref(svc.Spec.LoadBalancerClass, "") == c.Balancers.Class()
}

// concerns reports whether a Service asks for a load balancer, or has something of ours left.
func (c *Controller) concerns(svc *corev1.Service) bool {
	return svc != nil && (c.wants(svc) || hasFinalizer(svc) || conditionOf(svc) != nil)
}

func (c *Controller) serviceChanged(before, after *corev1.Service) {
	either := cmp.Or(after, before)
	switch key := (types.NamespacedName{Namespace: either.Namespace, Name: either.Name}); {
	case !c.concerns(after):
		c.schedule.forget(key)
	// Changes to the status are left out, since our own writes would each cost a batch.
	case !c.concerns(before) || before.UID != after.UID || c.wants(before) != c.wants(after) || hasFinalizer(before) && !hasFinalizer(after),
		!equality.Semantic.DeepEqual(before.Spec, after.Spec), !equality.Semantic.DeepEqual(before.Annotations, after.Annotations):
		c.schedule.now(key)
	}
}

// Run handles batches until the context ends.
func (c *Controller) Run(ctx context.Context) {
	limit := rate.NewLimiter(rate.Every(batchInterval), batchBurst)
	for throttles := 0; c.schedule.wait(ctx) && worker.Sleep(ctx, max(batchDelay, limit.Reserve().Delay())); {
		if !c.runBatch(ctx, c.schedule.take(time.Now())) {
			throttles = 0
			continue
		}
		// The SDK has already retried. The limit is the whole account's, so all Services wait.
		pause := 2 * time.Second << min(throttles, 6)
		throttles++
		c.Log.Warn("The cloud is throttling, so load balancers wait", "for", pause)
		worker.Sleep(ctx, pause)
	}
}

// runBatch stops at a throttle, and leaves the remaining Services due.
func (c *Controller) runBatch(ctx context.Context, keys []types.NamespacedName) (throttled bool) {
	read := c.reader(ctx)
	for i, key := range keys {
		settled, err := c.reconcile(ctx, key, read)
		if ctx.Err() != nil {
			return false
		}
		if isThrottle(err) {
			c.schedule.putBack(keys[i:])
			return true
		}
		if err != nil && !apierrors.IsConflict(err) {
			c.Log.Error("A load balancer could not be brought up to date, and will be tried again", "service", key, "error", err)
		}
		if settled && err == nil {
			c.schedule.refresh(key, time.Now(), c.Refresh)
		} else {
			c.schedule.retry(key, time.Now())
		}
	}
	return false
}

func isThrottle(err error) bool {
	call, ok := errors.AsType[*cloud.CallError](err)
	return ok && call.Throttled
}

// bounded returns a context for calls to the cloud, which ends when the lease lapses.
func (c *Controller) bounded(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	return c.Client.FenceContext(ctx), cancel
}

// reader returns a function that reads the cloud at its first call, if there is one.
func (c *Controller) reader(ctx context.Context) func() (cloud.BalancerBatch, error) {
	return sync.OnceValues(func() (cloud.BalancerBatch, error) {
		var nodes corev1.NodeList
		if err := c.Cache.List(ctx, &nodes, client.UnsafeDisableDeepCopy); err != nil {
			return nil, err
		}
		var targets []string
		for i := range nodes.Items {
			if target := c.targetOf(&nodes.Items[i]); target != "" {
				targets = append(targets, target)
			}
		}
		ctx, cancel := c.bounded(ctx)
		defer cancel()
		return c.Balancers.Read(ctx, targets)
	})
}

// targetOf returns the providerID of a Node that should take traffic, or nothing. Readiness is
// left to the load balancer's health check, which is faster.
func (c *Controller) targetOf(node *corev1.Node) string {
	if node == nil || node.DeletionTimestamp != nil || !c.InCloud(node) {
		return ""
	}
	excludes := func(label string) bool {
		value, present := node.Labels[label]
		exclude, err := strconv.ParseBool(value)
		return present && (exclude || err != nil)
	}
	withdraws := func(t corev1.Taint) bool { return slices.Contains(withdrawingTaints, t.Key) }
	if slices.ContainsFunc(excludingLabels, excludes) || slices.ContainsFunc(node.Spec.Taints, withdraws) {
		return ""
	}
	return node.Spec.ProviderID
}

var (
	excludingLabels   = []string{corev1.LabelNodeExcludeBalancers, "alpha.service-controller.kubernetes.io/exclude-balancer"}
	withdrawingTaints = []string{
		"node.cloudprovider.kubernetes.io/uninitialized", "node.cloudprovider.kubernetes.io/shutdown",
		corev1.TaintNodeOutOfService, "ToBeDeletedByClusterAutoscaler",
	}
)
