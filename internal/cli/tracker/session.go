package tracker

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/kube"
	"github.com/zonesmith/zonesmith/internal/kube/worker"
)

const (
	// gatherTime lets an edit and the controller's verdict on it arrive together, so that the
	// name is not shown without a verdict in between.
	gatherTime = 100 * time.Millisecond
	// probeInterval is how often the kinds that could not be listed are tried again, and host names looked up.
	probeInterval = 30 * time.Second
	// rewatchPause is the least time between two watches of one kind.
	rewatchPause = time.Second
)

// session is the watches that go on from one listing.
type session struct {
	tracker *Tracker
	model   *Model
	cluster plan.Cluster
	rest    *rest.Config

	mu      sync.Mutex
	pending []plan.Edit
	// arrived has an item while there are pending edits.
	arrived chan struct{}
}

// follow returns nil when the context ends, or when the cluster has to be listed again.
func (s *session) follow(ctx context.Context) error {
	watcher, err := dynamic.NewForConfig(s.rest)
	if err != nil {
		return err
	}
	var running sync.WaitGroup
	defer running.Wait()
	ctx, end := context.WithCancel(ctx)
	defer end()
	s.arrived = make(chan struct{}, 1)
	for _, listing := range s.model.world.Listings {
		running.Go(func() {
			defer end()
			s.watch(ctx, watcher.Resource(listing.Resource).Namespace(listing.Namespace), listing)
		})
	}
	running.Go(func() {
		defer end()
		for worker.Sleep(ctx, probeInterval) {
			if s.cluster.HasMore(ctx, s.model.world, s.model.namespace) {
				return
			}
		}
	})

	lookups := time.NewTicker(probeInterval)
	defer lookups.Stop()
	for {
		var lookUpAll bool
		select {
		case <-ctx.Done():
			return nil
		case <-lookups.C:
			lookUpAll = true
		case <-s.arrived:
			worker.Sleep(ctx, gatherTime)
		}
		s.mu.Lock()
		edits := s.pending
		s.pending = nil
		s.mu.Unlock()
		if slices.ContainsFunc(edits, s.needsListing) {
			return nil
		}
		s.tracker.mu.Lock()
		changed, err := s.model.Apply(ctx, edits, lookUpAll)
		s.tracker.mu.Unlock()
		if ctx.Err() != nil {
			return nil
		} else if err != nil {
			return err
		}
		if changed {
			s.tracker.publish(State{Snapshot: s.model.Snapshot()})
		}
	}
}

// watch returns when it cannot go on from the last version that it saw. A user who may list a
// kind and not watch it thus gets one listing after another.
func (s *session) watch(ctx context.Context, resource dynamic.ResourceInterface, listing plan.Listing) {
	for version := listing.ResourceVersion; ; {
		next := time.Now().Add(rewatchPause)
		events, err := resource.Watch(ctx, metav1.ListOptions{ResourceVersion: version, AllowWatchBookmarks: true})
		if err != nil {
			return
		}
		for event := range events.ResultChan() {
			item, ok := event.Object.(*unstructured.Unstructured)
			if !ok || event.Type == watch.Error {
				events.Stop()
				return
			}
			if version = item.GetResourceVersion(); event.Type != watch.Bookmark {
				s.add(plan.Edit{Kind: listing.Kind, Item: item, Deleted: event.Type == watch.Deleted})
			}
		}
		if !worker.Sleep(ctx, time.Until(next)) || !reachable(ctx, resource) {
			return
		}
	}
}

// reachable lists one object, since Watch cannot tell. After a timeout or a closed connection
// client-go returns an empty watch and no error, just as when the server has ended a quiet one.
func reachable(ctx context.Context, resource dynamic.ResourceInterface) bool {
	ctx, cancel := context.WithTimeout(ctx, kube.RequestTimeout)
	defer cancel()
	_, err := resource.List(ctx, metav1.ListOptions{Limit: 1})
	return err == nil
}

func (s *session) add(edit plan.Edit) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pending = append(s.pending, edit)
	select {
	case s.arrived <- struct{}{}:
	default:
	}
}

// needsListing reports whether an edit can change which kinds are read: it is one to a
// DNSSource's spec, or it shows that the controller has other flags now.
func (s *session) needsListing(e plan.Edit) bool {
	config, id := s.tracker.config, e.ID()
	switch {
	case id.Kind == source.KindDNSSource:
		old := s.model.world.Objects[id]
		return e.Deleted || old == nil || old.GetGeneration() != e.Item.GetGeneration()
	case id.Kind == plan.KindAccess && !e.Deleted && id.Namespace == cmp.Or(s.model.namespace, config.SystemNamespace):
		flags, _, _ := unstructured.NestedStringSlice(e.Item.Object, "status", "sourceFlags")
		return !slices.Equal(flags, s.model.world.Access[id.Namespace].SourceFlags)
	}
	return false
}
