package sourcewatch

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/metadata"
	toolscache "k8s.io/client-go/tools/cache"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

// Discovery says which versions are served. It runs a moment behind the CRDs, and
// we may not be allowed to watch those, so it is asked again after ever longer pauses.
const (
	shortestPause    = 50 * time.Millisecond
	longestPause     = time.Minute
	discoveryTimeout = 30 * time.Second
)

var crdResource = schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"}

// trackCRDs keeps the served version of each custom kind current.
func (w *Watcher) trackCRDs(ctx context.Context, running *sync.WaitGroup) error {
	if !slices.ContainsFunc(w.config.Sources, func(name record.Kind) bool { return w.kinds[name].Custom }) {
		w.endDiscovery()
		return nil
	}
	kinds, err := discovery.NewDiscoveryClientForConfigAndClient(w.config.REST, w.http)
	if err != nil {
		return fmt.Errorf("make a discovery client: %w", err)
	}
	changed := make(chan struct{}, 1)
	running.Go(func() { w.watchCRDs(ctx, w.metadata.Resource(crdResource), changed) })
	running.Go(func() {
		for pause := shortestPause; ; pause = min(2*pause, longestPause) {
			w.discover(ctx, kinds)
			select {
			case <-ctx.Done():
				return
			case <-changed:
				pause = shortestPause
			case <-time.After(pause):
			}
		}
	})
	return nil
}

// watchCRDs also notes that a CRD is deleted, which discovery cannot tell from a kind that is briefly not served.
func (w *Watcher) watchCRDs(ctx context.Context, crds metadata.ResourceInterface, changed chan<- struct{}) {
	note := func(item any, gone bool) {
		// Neither kind of item that an informer hands out can fail to have a name.
		name, _ := toolscache.DeletionHandlingMetaNamespaceKeyFunc(item)
		w.mu.Lock()
		defer w.mu.Unlock()
		for _, k := range w.kinds {
			if k.Custom && k.resource() == name {
				k.crdDeleted = gone || item.(metav1.Object).GetDeletionTimestamp() != nil
				signal(changed)
			}
		}
	}
	_, informer := toolscache.NewInformerWithOptions(toolscache.InformerOptions{
		ListerWatcher: &toolscache.ListWatch{
			ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
				return crds.List(ctx, options)
			},
			WatchFuncWithContext: crds.Watch,
		},
		ObjectType: &metav1.PartialObjectMetadata{},
		Transform: func(item any) (any, error) {
			if crd, ok := item.(*metav1.PartialObjectMetadata); ok {
				crd.Annotations, crd.ManagedFields = nil, nil
			}
			return item, nil
		},
		Handler: toolscache.ResourceEventHandlerFuncs{
			AddFunc:    func(item any) { note(item, false) },
			UpdateFunc: func(_, item any) { note(item, false) },
			DeleteFunc: func(item any) { note(item, true) },
		},
	})
	informer.RunWithContext(ctx)
}

// discover leaves a kind as it was if the cluster gives no clear answer about it.
func (w *Watcher) discover(ctx context.Context, client *discovery.DiscoveryClient) {
	limited, cancel := context.WithTimeout(ctx, discoveryTimeout)
	defer cancel()
	answers := map[string][]metav1.APIResource{}
	served := func(k source.Kind) (string, error) {
		for _, version := range k.Versions {
			gv := k.Group + "/" + version
			if _, asked := answers[gv]; !asked {
				switch list, err := client.ServerResourcesForGroupVersionWithContext(limited, gv); {
				case apierrors.IsNotFound(err):
					answers[gv] = nil
				case err != nil:
					return "", err
				default:
					answers[gv] = list.APIResources
				}
			}
			if slices.ContainsFunc(answers[gv], func(r metav1.APIResource) bool { return r.Name == k.Resource }) {
				return version, nil
			}
		}
		return "", nil
	}

	for _, k := range source.Kinds() {
		if !k.Custom {
			continue
		}
		if version, err := served(k); err == nil {
			w.change(func() []source.Update { return w.serve(w.kinds[k.Name], version) })
		} else if ctx.Err() == nil {
			w.config.Log.Warn("Cannot tell whether the cluster serves a kind, and will ask again", "kind", k.Name, "error", err)
		}
	}
	w.endDiscovery()
}

func (w *Watcher) endDiscovery() {
	w.change(func() []source.Update {
		w.discovered = true
		return nil
	})
}

// serve takes in the version that the cluster serves a kind in, or that it serves none.
func (w *Watcher) serve(k *kind, version string) []source.Update {
	switch {
	case version != "":
		if k.served == "" {
			w.inventory.Unlist(k.Name)
		}
		k.served = version
		return nil
	case k.watched != "" && !k.crdDeleted:
		// Discovery can leave a kind out for a moment while its CRD is upgraded. Its objects stay.
		return nil
	}
	k.unwatch()
	k.served = ""
	return w.inventory.List(k.Name, nil)
}
