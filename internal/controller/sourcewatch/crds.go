package sourcewatch

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/metadata"
	toolscache "k8s.io/client-go/tools/cache"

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
	kinds, err := discovery.NewDiscoveryClientForConfigAndClient(w.config.REST, w.http)
	if err != nil {
		return fmt.Errorf("make a discovery client: %w", err)
	}
	// The CRDs are watched only once some source comes from one.
	watchCRDs := sync.OnceFunc(func() { running.Go(func() { w.watchCRDs(ctx, w.metadata.Resource(crdResource)) }) })
	running.Go(func() {
		for pause := shortestPause; ; pause = min(2*pause, longestPause) {
			custom, hasSource := w.customKinds()
			if hasSource {
				watchCRDs()
			}
			w.discover(ctx, kinds, custom)
			select {
			case <-ctx.Done():
				return
			case <-w.rediscover:
				pause = shortestPause
			case <-time.After(pause):
			}
		}
	})
	return nil
}

// watchCRDs also notes that a CRD is deleted, which discovery cannot tell from a kind that is briefly not served.
func (w *Watcher) watchCRDs(ctx context.Context, crds metadata.ResourceInterface) {
	note := func(item any, gone bool) {
		// Neither kind of item that an informer hands out can fail to have a name.
		name, _ := toolscache.DeletionHandlingMetaNamespaceKeyFunc(item)
		w.mu.Lock()
		defer w.mu.Unlock()
		w.crds.Insert(name)
		for _, k := range w.kinds {
			if k.Custom && k.resource() == name {
				k.crdDeleted = gone || item.(metav1.Object).GetDeletionTimestamp() != nil
				signal(w.rediscover)
			} else if k.Resource == "" && strings.HasSuffix(name, "."+k.Group) {
				signal(w.rediscover)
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

// customKinds returns the kinds that a cluster may lack, each with a copy of its row, and whether one is a source.
func (w *Watcher) customKinds() (custom map[*kind]source.Kind, hasSource bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	custom = map[*kind]source.Kind{}
	for _, k := range w.kinds {
		if k.Custom {
			custom[k], hasSource = k.Kind, hasSource || slices.Contains(w.sources, k.Name)
		}
	}
	return custom, hasSource
}

// discover leaves a kind as it was if the cluster gives no clear answer about it.
func (w *Watcher) discover(ctx context.Context, client *discovery.DiscoveryClient, custom map[*kind]source.Kind) {
	limited, cancel := context.WithTimeout(ctx, discoveryTimeout)
	defer cancel()
	round := discoveryRound{client: client, answers: map[schema.GroupVersion][]metav1.APIResource{}}
	for k, row := range custom {
		version, resource, err := round.find(limited, row)
		if err != nil && ctx.Err() == nil {
			w.config.Log.Warn("Cannot tell whether the cluster serves a kind, and will ask again", "kind", row.Name, "error", err)
		}
		w.change(func() []source.Update {
			if w.kinds[row.Name] != k {
				return nil // Its DNSSource has gone meanwhile.
			}
			k.asked, w.sourcesChanged = true, w.sourcesChanged || k.DefinedBy != ""
			if err != nil {
				return nil
			}
			k.Resource = cmp.Or(resource, k.Resource)
			return w.serve(k, version)
		})
	}
}

// discoveryRound asks for each version of a group once.
type discoveryRound struct {
	client  *discovery.DiscoveryClient
	answers map[schema.GroupVersion][]metav1.APIResource
}

// find returns the first of a kind's versions that the cluster serves, or "", and the kind's resource there.
func (d discoveryRound) find(ctx context.Context, k source.Kind) (version, resource string, err error) {
	versions := k.Versions
	if len(versions) == 0 {
		if versions, err = d.versionsOf(ctx, k.Group); err != nil {
			return "", "", err
		}
	}
	for _, version := range versions {
		gv := schema.GroupVersion{Group: k.Group, Version: version}
		if _, asked := d.answers[gv]; !asked {
			switch list, err := d.client.ServerResourcesForGroupVersionWithContext(ctx, gv.String()); {
			case apierrors.IsNotFound(err):
				d.answers[gv] = nil
			case err != nil:
				return "", "", err
			default:
				d.answers[gv] = list.APIResources
			}
		}
		for _, r := range d.answers[gv] {
			if r.Kind == k.Name.Unqualified() && !strings.Contains(r.Name, "/") {
				return version, r.Name, nil
			}
		}
	}
	return "", "", nil
}

// versionsOf returns those of a group, the preferred one first.
func (d discoveryRound) versionsOf(ctx context.Context, group string) (versions []string, _ error) {
	groups, err := d.client.ServerGroupsWithContext(ctx)
	if err != nil {
		return nil, err
	}
	for _, g := range groups.Groups {
		if g.Name == group {
			for _, v := range g.Versions {
				versions = append(versions, v.Version)
			}
		}
	}
	return versions, nil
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
