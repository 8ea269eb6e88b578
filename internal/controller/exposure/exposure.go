// Package exposure runs the kind ServiceExposure. It keeps each one's Services in
// sync through package expose, and asks for their names as anyone would: by
// annotating them.
package exposure

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/controller/status"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/engine"
	"github.com/zonesmith/zonesmith/internal/kube/informer"
	"github.com/zonesmith/zonesmith/internal/kube/lease"
	"github.com/zonesmith/zonesmith/internal/kube/worker"
)

const (
	// fieldManager owns our fields of a Service. It must never change.
	fieldManager = "zonesmith-exposure"
	// A cluster that does not let us list exposures is asked again after pauses that
	// double between these two. It may be meant to stay so, and no watch tells of new rights.
	firstKindPause, maxKindPause = time.Second, time.Minute
	// statusInterval keeps a conflict over an exposure's status slow.
	statusInterval = 250 * time.Millisecond
)

// Indexes of the cache.
const (
	byServiceRef = "serviceRef"
	byPerPod     = "perPod"
	byOwner      = "owner"
)

// Config is what the controller needs of the rest of Zonesmith.
type Config struct {
	Client lease.FencedClient
	// AllServices tells of changes to every Service. Only their names are read.
	AllServices cache.Informers
	Engine      *engine.Engine
	Events      status.Recorder
	DryRun      bool
	Log         *slog.Logger
}

// Controller keeps every exposure's Services and status for one term of leadership.
type Controller struct {
	Config
	worker *worker.Worker[client.ObjectKey]
	// cache holds exposures and their whole Services, and what perPod needs once
	// it is used. It is set before running is.
	cache   cache.Cache
	running atomic.Bool
	pods    podWatch
	// pacer bounds the rate of each exposure's status writes and Events.
	pacer *worker.Pacer[client.ObjectKey]

	mu sync.Mutex
	// Only the goroutine that handles an exposure touches its state.
	states map[client.ObjectKey]*state
}

// New returns a controller that has yet to be run.
func New(config Config) *Controller {
	c := &Controller{Config: config, states: map[client.ObjectKey]*state{}, pacer: worker.NewPacer[client.ObjectKey](status.Burst)}
	c.worker = worker.NewFair("exposures", 4, config.Log, func(key client.ObjectKey) worker.Lane { return worker.Lane{Group: key.Namespace} }, c.reconcile)
	return c
}

// Run works until the context ends, and only logs its errors.
// Without the CRD, or the right to list exposures, it waits for them.
func (c *Controller) Run(ctx context.Context) {
	defer c.worker.ShutDown()
	if !c.awaitKind(ctx) {
		return
	}
	if err := c.run(ctx); ctx.Err() == nil {
		c.Log.Error("ServiceExposures are not kept in sync", "error", err)
	}
}

// VerdictChanged tells the controller that an object's report is new. It does not block.
func (c *Controller) VerdictChanged(object record.Object) {
	if object.Kind == source.KindService && c.running.Load() {
		c.queueOwnersOf(client.ObjectKey{Namespace: object.Namespace, Name: object.Name})
	}
}

// awaitKind reports true once exposures can be listed. It logs only the first failure.
func (c *Controller) awaitKind(ctx context.Context) bool {
	const unlisted = "ServiceExposures are not kept in sync until they can be listed"
	for pause := firstKindPause; ; pause = min(2*pause, maxKindPause) {
		// Only metadata is asked for, since the first exposure may be one that cannot be decoded.
		list := &metav1.PartialObjectMetadataList{}
		list.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("ServiceExposureList"))
		switch err := c.Client.List(ctx, list, client.Limit(1)); {
		case err == nil:
			return true
		case pause > firstKindPause || ctx.Err() != nil:
		case meta.IsNoMatchError(err):
			c.Log.Info("The cluster has no CRD for ServiceExposure; to use it, run `zonesmith crds | kubectl apply --server-side -f -`")
		case apierrors.IsForbidden(err):
			// Withholding the right is how exposures are turned off.
			c.Log.Info(unlisted, "error", err)
		default:
			c.Log.Warn(unlisted, "error", err)
		}
		if !worker.Sleep(ctx, pause) {
			return false
		}
	}
}

func (c *Controller) run(ctx context.Context) error {
	if err := c.makeCache(ctx); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return c.cache.Start(ctx) })
	group.Go(func() error {
		if !c.cache.WaitForCacheSync(ctx) {
			return ctx.Err()
		}
		if err := c.awaitFirst(ctx); err != nil {
			return err
		}
		c.running.Store(true)
		if err := c.watch(ctx); err != nil {
			return err
		}
		c.worker.Run(ctx)
		return nil
	})
	return group.Wait()
}

// awaitFirst returns once there is an exposure, so that a cluster with none pays for
// no second watch of all its Services.
func (c *Controller) awaitFirst(ctx context.Context) error {
	waiting, found := context.WithCancel(ctx)
	defer found()
	if _, err := informer.Watch(waiting, c.cache, &v1alpha1.ServiceExposure{}, func(_, _ *v1alpha1.ServiceExposure) { found() }); err != nil {
		return err
	}
	<-waiting.Done()
	return ctx.Err()
}

func (c *Controller) makeCache(ctx context.Context) error {
	ours, oursErr := labels.Parse(v1alpha1.LabelExposure)
	stateful, statefulErr := labels.Parse(appsv1.StatefulSetPodNameLabel)
	err := cmp.Or(oursErr, statefulErr)
	if err != nil {
		return err
	}
	c.cache, err = c.Client.NewCache(cache.Options{
		DefaultTransform: trimForCache,
		ByObject: map[client.Object]cache.ByObject{
			&corev1.Service{}: {Label: ours},
			podMetadata():     {Label: stateful},
		},
	})
	if err != nil {
		return err
	}
	return cmp.Or(
		index(ctx, c.cache, &v1alpha1.ServiceExposure{}, byServiceRef, func(e *v1alpha1.ServiceExposure) string {
			return cmp.Or(e.Spec.ServiceRef, &v1alpha1.ServiceRef{}).Name
		}),
		index(ctx, c.cache, &v1alpha1.ServiceExposure{}, byPerPod, func(e *v1alpha1.ServiceExposure) string {
			return fmt.Sprint(e.Spec.PerPod)
		}),
		index(ctx, c.cache, &corev1.Service{}, byOwner, controllerUID),
	)
}

func index[T client.Object](ctx context.Context, c cache.Cache, kind T, name string, key func(T) string) error {
	return c.IndexField(ctx, kind, name, func(obj client.Object) []string { return []string{key(obj.(T))} })
}

func (c *Controller) watch(ctx context.Context) error {
	_, exposuresErr := informer.Watch(ctx, c.cache, &v1alpha1.ServiceExposure{}, func(before, after *v1alpha1.ServiceExposure) {
		key := client.ObjectKeyFromObject(cmp.Or(after, before))
		if before != nil && after != nil && before.Generation == after.Generation {
			c.worker.AddAfter(key, statusInterval)
			return
		}
		c.worker.Add(key)
	})
	_, oursErr := informer.Watch(ctx, c.cache, &corev1.Service{}, func(before, after *corev1.Service) {
		c.queueOwnersOf(client.ObjectKeyFromObject(cmp.Or(after, before)))
	})
	// Any other Service may be followed, or may have been in the way.
	service := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Service"}}
	all, allErr := informer.Watch(ctx, c.AllServices, service, func(before, after *metav1.PartialObjectMetadata) {
		key := client.ObjectKeyFromObject(cmp.Or(after, before))
		c.queueMatching(ctx, key.Namespace, byServiceRef, key.Name)
		if after == nil {
			c.queueOwnersOf(key)
		}
	})
	if err := cmp.Or(exposuresErr, oursErr, allErr); err != nil {
		return err
	}
	// The deletion of a Service in the way would go unseen until then.
	return informer.AwaitSync(ctx, all)
}

// queueOwnersOf queues the exposures that could make a Service of this name.
func (c *Controller) queueOwnersOf(service client.ObjectKey) {
	c.worker.Add(service)
	if name, _, ok := cutOrdinal(service.Name); ok {
		c.worker.Add(client.ObjectKey{Namespace: service.Namespace, Name: name})
	}
}

func (c *Controller) queueMatching(ctx context.Context, namespace, index, value string) {
	var list v1alpha1.ServiceExposureList
	// A cache that has synced fails only when the term is over.
	_ = c.cache.List(ctx, &list, client.InNamespace(namespace), client.MatchingFields{index: value}, client.UnsafeDisableDeepCopy)
	for i := range list.Items {
		c.worker.Add(client.ObjectKeyFromObject(&list.Items[i]))
	}
}
