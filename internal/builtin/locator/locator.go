// Package locator tells a replica's name server where the clients of the zones with
// near answers are. It watches the Nodes only while there is such a zone, keeps only
// their ranges, and does nothing more for a change that leaves those as they are.
package locator

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	toolscache "k8s.io/client-go/tools/cache"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/kube/worker"
	"github.com/zonesmith/zonesmith/internal/nameserver"
	"github.com/zonesmith/zonesmith/internal/nameserver/near"
)

// pause follows each new set of tables, so that many Nodes joining at once cause one rebuild.
const pause = 250 * time.Millisecond

// Zone is a view of a domain that gives near answers.
type Zone struct {
	Domain record.Name
	View   string
	Ranges []near.Range
}

// Locator is safe for concurrent use.
type Locator struct {
	source  toolscache.ListerWatcher
	publish func([]nameserver.NearZone)
	due     chan struct{}
	loaded  chan struct{}

	mu    sync.Mutex
	zones []Zone
	// nodes is nil until they have been listed.
	nodes Nodes
}

// New returns a locator that gets Nodes from the source. It does nothing until Run and SetZones.
func New(source toolscache.ListerWatcher, publish func([]nameserver.NearZone)) *Locator {
	return &Locator{source: source, publish: publish, due: make(chan struct{}, 1), loaded: make(chan struct{})}
}

// Loaded is closed once the tables have the Nodes, or there is no zone to need them.
func (l *Locator) Loaded() <-chan struct{} { return l.loaded }

// SetZones replaces the zones.
func (l *Locator) SetZones(zones []Zone) {
	zones = append([]Zone{}, zones...) // Unlike nil, so that the first call counts.
	l.change(func() bool {
		changed := !reflect.DeepEqual(l.zones, zones)
		l.zones = zones
		return changed
	})
}

func (l *Locator) change(edit func() (changed bool)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if edit() {
		select {
		case l.due <- struct{}{}:
		default:
		}
	}
}

// Run returns when the context ends.
func (l *Locator) Run(ctx context.Context) {
	loaded := sync.OnceFunc(func() { close(l.loaded) })
	var unwatch func()
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
			continue
		case <-l.due:
		}
		l.mu.Lock()
		zones, nodes := l.zones, maps.Clone(l.nodes)
		l.mu.Unlock()

		if len(zones) > 0 && unwatch == nil {
			unwatch = l.watch(ctx)
		} else if len(zones) == 0 && unwatch != nil {
			unwatch()
			unwatch = nil
		}
		l.publish(tables(zones, nodes.Ranges()))
		if len(zones) == 0 || nodes != nil {
			loaded()
		}
		worker.Sleep(ctx, pause)
	}
	if unwatch != nil {
		unwatch()
	}
}

// tables gives zones with the same ranges one table.
func tables(zones []Zone, nodes []near.Range) []nameserver.NearZone {
	made := make([]nameserver.NearZone, len(zones))
	byRanges := map[string]*near.Table{}
	for i, z := range zones {
		key := fmt.Sprintf("%q", z.Ranges)
		if byRanges[key] == nil {
			byRanges[key] = near.NewTable(slices.Concat(z.Ranges, nodes))
		}
		made[i] = nameserver.NearZone{Domain: z.Domain, View: z.View, Clients: byRanges[key]}
	}
	return made
}

// watch follows the Nodes until unwatch, which forgets them.
func (l *Locator) watch(ctx context.Context) (unwatch func()) {
	ctx, cancel := context.WithCancel(ctx)
	reflector := toolscache.NewReflectorWithOptions(l.source, &corev1.Node{}, store{l}, toolscache.ReflectorOptions{Name: "nodes"})
	var running sync.WaitGroup
	running.Go(func() { reflector.RunWithContext(ctx) })
	return func() {
		cancel()
		running.Wait()
		l.mu.Lock()
		defer l.mu.Unlock()
		l.nodes = nil
	}
}

// store is a reflector's, which calls Replace first.
type store struct{ *Locator }

var _ toolscache.TransformingStore = store{}

func (s store) Resync() error        { return nil }
func (s store) Add(object any) error { return s.Update(object) }

func (s store) Update(object any) error {
	s.change(func() bool { return s.nodes.Set(object.(*corev1.Node)) })
	return nil
}

func (s store) Delete(object any) error {
	s.change(func() bool {
		name := object.(*corev1.Node).Name
		_, had := s.nodes[name]
		delete(s.nodes, name)
		return had
	})
	return nil
}

func (s store) Replace(objects []any, _ string) error {
	nodes := Nodes{}
	for _, object := range objects {
		nodes.Set(object.(*corev1.Node))
	}
	s.change(func() bool {
		s.nodes = nodes
		return true
	})
	return nil
}

// Transformer drops the bulk of each Node while a list is gathered.
func (s store) Transformer() toolscache.TransformFunc {
	return func(object any) (any, error) {
		if n, ok := object.(*corev1.Node); ok {
			n.ManagedFields, n.Annotations, n.Status = nil, nil, corev1.NodeStatus{Addresses: n.Status.Addresses}
		}
		return object, nil
	}
}
