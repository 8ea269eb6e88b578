package sourcewatch

import (
	"context"
	"fmt"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"

	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/kube"
)

// kind is how far a kind is being watched.
type kind struct {
	source.Kind
	// served is the version that the cluster has, and watched the one that is being
	// watched. Each is empty for none.
	served, watched string
	stop            context.CancelFunc
	// asked says that the cluster has been asked whether it serves the kind.
	asked bool
	// forbidden says that the last list was refused, and watchForbidden that the last watch was.
	forbidden, watchForbidden bool
	// crdDeleted says that its CRD is being deleted, or has been.
	crdDeleted bool
	// seen is how far the watch has come.
	seen position
	// delivering is held while an event is taken in, and before the watcher's lock.
	delivering sync.Mutex
}

func (k *kind) groupVersion() schema.GroupVersion {
	return schema.GroupVersion{Group: k.Group, Version: k.watched}
}

func (k *kind) resource() string {
	return schema.GroupResource{Group: k.Group, Resource: k.Resource}.String()
}

// due reports whether a watch has to be started, or moved to another version.
func (k *kind) due(inventory *source.Inventory) bool {
	return k.served != "" && k.served != k.watched && (k.watched != "" || inventory.Needs(k.Name))
}

// Run watches until the context ends.
func (w *Watcher) Run(ctx context.Context) error {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if err := w.trackCRDs(ctx, &running); err != nil {
		return err
	}
	running.Go(func() { w.followHostnames(ctx) })
	for {
		var err error
		w.change(func() []source.Update {
			for _, k := range w.kinds {
				if err == nil && k.due(w.inventory) {
					err = w.watch(ctx, k, &running)
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-w.needed:
		}
	}
}

// watch starts to watch the served version of a kind. The caller holds the lock.
func (w *Watcher) watch(ctx context.Context, k *kind, running *sync.WaitGroup) error {
	k.unwatch()
	k.watched = k.served
	client, err := w.clientFor(k)
	if err != nil {
		return fmt.Errorf("make a client for %s: %w", k.resource(), err)
	}
	w.inventory.Unlist(k.Name)
	ctx, k.stop = context.WithCancel(ctx)
	s := &store{watcher: w, kind: k, row: k.Kind, stopped: ctx.Err}

	lw := toolscache.NewListWatchFromClient(client, k.Resource, metav1.NamespaceAll, fields.Everything())
	list := lw.ListWithContextFunc
	lw.ListWithContextFunc = func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		objects, err := list(ctx, options)
		if apierrors.IsForbidden(err) {
			s.forbid()
		}
		return objects, err
	}
	open := lw.WatchFuncWithContext
	lw.WatchFuncWithContext = func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
		events, err := open(ctx, options)
		if s.row.DefinedBy != "" && options.SendInitialEvents == nil {
			s.noteWatch(apierrors.IsForbidden(err))
		}
		return events, err
	}
	reflector := toolscache.NewReflectorWithOptions(lw, k.New(), tracked{s}, toolscache.ReflectorOptions{Name: k.resource()})
	w.config.Log.Debug("Watching", "resource", k.resource(), "version", k.watched)
	running.Go(func() { reflector.RunWithContext(ctx) })
	return nil
}

func (k *kind) unwatch() {
	if k.watched != "" {
		k.stop()
		k.watched, k.forbidden, k.watchForbidden = "", false, false
	}
}

// clientFor decodes whichever version is watched into the kind's one Go type.
func (w *Watcher) clientFor(k *kind) (*rest.RESTClient, error) {
	gv, scheme := k.groupVersion(), runtime.NewScheme()
	scheme.AddKnownTypeWithName(gv.WithKind(k.Name.Unqualified()), k.New())
	scheme.AddKnownTypeWithName(gv.WithKind(k.Name.Unqualified()+"List"), k.NewList())
	metav1.AddToGroupVersion(scheme, gv)

	config := rest.CopyConfig(w.config.REST)
	config.GroupVersion, config.APIPath = &gv, "/apis"
	config.NegotiatedSerializer = kube.LenientCodecs(scheme)
	if gv.Group == "" {
		config.APIPath = "/api"
	}
	if !k.Custom {
		config.ContentType = runtime.ContentTypeProtobuf
	}
	return rest.RESTClientForConfigAndClient(config, w.http)
}

// store is where one watch puts what it sees.
type store struct {
	watcher *Watcher
	kind    *kind
	// row is the kind as it was defined when the watch began. It can be read without the watcher's lock.
	row     source.Kind
	stopped func() error
	// crdPresentAt is a resource version of the kind that its CRD is known to have
	// outlasted, and crdChecked is when the CRD was looked up.
	crdPresentAt string
	crdChecked   time.Time
}

var _ toolscache.TransformingStore = (*store)(nil)

// change ignores the last events of a watch that has been stopped.
func (s *store) change(edit func(*source.Inventory) []source.Update) error {
	s.watcher.change(func() []source.Update {
		if s.stopped() != nil {
			return nil
		}
		return edit(s.watcher.inventory)
	})
	return nil
}

func (s *store) strip(item any) source.Object {
	obj := item.(source.Object)
	kube.Trim(obj)
	source.Strip(s.row.Name, obj)
	return s.row.Evaluate(obj)
}

// Transformer has a streamed list stripped and packed as it arrives.
func (s *store) Transformer() toolscache.TransformFunc {
	return func(item any) (any, error) { return s.row.Pack(s.strip(item)), nil }
}

func (s *store) Add(item any) error { return s.Update(item) }

func (s *store) Update(item any) error {
	version, managed := item.(source.Object).GetResourceVersion(), item.(source.Object).GetManagedFields()
	e := edit{Edit: source.Edit{Kind: s.row.Name, Object: s.strip(item)}, managed: managed, stopped: s.stopped}
	if e.Object.GetDeletionTimestamp() != nil {
		return s.withdraw(e, version)
	}
	return s.add(e)
}

func (s *store) Delete(item any) error {
	obj := item.(source.Object)
	return s.withdraw(edit{Edit: source.Edit{Kind: s.row.Name, Object: obj, Removed: true}, stopped: s.stopped}, obj.GetResourceVersion())
}

func (s *store) add(e edit) error {
	s.watcher.mu.Lock()
	defer s.watcher.mu.Unlock()
	// A late edit of a stopped watch must not take the place of one from the next watch.
	if s.stopped() == nil {
		s.watcher.throttle.add(e)
	}
	return nil
}

func (s *store) Replace(items []any, _ string) error {
	objects := make([]source.Object, len(items))
	for i, item := range items {
		objects[i] = s.strip(item)
	}
	s.crdPresentAt = "" // Resource versions start again from a lower one after a restore of etcd.
	return s.change(func(v *source.Inventory) []source.Update {
		s.kind.forbidden, s.watcher.sourcesChanged = false, true
		return v.List(s.row.Name, objects)
	})
}

func (s *store) Resync() error { return nil }

func (s *store) forbid() {
	s.watcher.change(func() []source.Update {
		if !s.kind.forbidden && s.stopped() == nil {
			s.kind.forbidden, s.watcher.sourcesChanged = true, true
			s.watcher.config.Log.Warn("May not list a kind, so the names that depend on it stay as they are; let Zonesmith's account list and watch it, or narrow --sources",
				"resource", s.kind.resource())
		}
		return nil
	})
}

func (s *store) noteWatch(forbidden bool) {
	s.watcher.change(func() []source.Update {
		if s.kind.watchForbidden != forbidden && s.stopped() == nil {
			s.kind.watchForbidden, s.watcher.sourcesChanged = forbidden, true
		}
		return nil
	})
}
