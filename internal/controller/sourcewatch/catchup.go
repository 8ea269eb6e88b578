package sourcewatch

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/zonesmith/zonesmith/internal/kube/informer"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/zonesmith/zonesmith/internal/core/source"
)

const (
	// lagTimeout is how long a watch gets to deliver what the API server has.
	lagTimeout = 500 * time.Millisecond
	pageSize   = 2000
)

var errBehind = errors.New("its watch is behind")

// position is how much of a kind's history has been seen: there were so many objects
// at that resource version.
type position struct {
	version string
	objects int
	// sameUntil is a later version at which the objects are known to be the same. The events
	// up to it cancel out, and a leader must not act on them one by one.
	sameUntil string
}

// reached reports whether a is known to be no older than b.
func reached(a, b string) bool {
	order, err := resourceversion.CompareResourceVersion(a, b)
	return err == nil && order >= 0
}

// CatchUp makes sure that the inventory has nothing older than this moment. A watch
// can stall in silence, and a new leader that trusted it would undo the last one's
// work. Each kind that is not shown to be current within informer.SyncTimeout is forgotten,
// and listed again. It must come before Subscribe.
func (w *Watcher) CatchUp(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, informer.SyncTimeout)
	defer cancel()
	var checks sync.WaitGroup
	defer checks.Wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, k := range w.kinds {
		switch {
		case k.watched == "":
		case w.inventory.Listed(k.Name):
			resource := k.groupVersion().WithResource(k.Resource)
			checks.Go(func() {
				if err := w.verify(ctx, k, resource); err != nil {
					w.config.Log.Warn("What was read of a kind may be out of date, so it is listed again", "resource", resource.GroupResource().String(), "reason", err)
					w.change(func() []source.Update { return w.forget(k) })
				}
			})
		default:
			w.forget(k) // The list that is on its way may be an old one.
		}
	}
}

// forget has a kind listed as if for the first time.
func (w *Watcher) forget(k *kind) []source.Update {
	if w.kinds[k.Name] != k {
		return nil // Its DNSSource has gone meanwhile.
	}
	k.unwatch()
	updates := w.inventory.List(k.Name, nil)
	w.inventory.Unlist(k.Name)
	signal(w.needed)
	return updates
}

// verify compares a watch with a consistent list of the kind's metadata.
//
// A watch that has passed the list's version is current, and a busy kind's soon has.
// A quiet kind's stays at its last event. It is current if it has seen the newest object
// listed, and so all of them, and has no others.
func (w *Watcher) verify(ctx context.Context, k *kind, resource schema.GroupVersionResource) error {
	seen := func() position {
		w.mu.Lock()
		defer w.mu.Unlock()
		return k.seen
	}
	var asOf string
	var listed position
	for options := (metav1.ListOptions{Limit: pageSize}); ; {
		page, err := w.metadata.Resource(resource).List(ctx, options)
		if err != nil {
			return err
		}
		if asOf = page.ResourceVersion; reached(seen().version, asOf) {
			return nil
		}
		listed.add(page.Items)
		if options.Continue = page.Continue; options.Continue == "" {
			break
		}
	}
	if wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, lagTimeout, true, func(context.Context) (bool, error) {
		return w.markCurrent(k, listed, asOf), nil
	}) != nil {
		return errBehind
	}
	return nil
}

// markCurrent reports whether a watch has just what was listed as of a version, and notes that.
func (w *Watcher) markCurrent(k *kind, listed position, asOf string) bool {
	k.delivering.Lock()
	defer k.delivering.Unlock()
	w.mu.Lock()
	defer w.mu.Unlock()
	p := &k.seen
	if !reached(p.version, asOf) && (p.objects != listed.objects || p.objects > 0 && !reached(p.version, listed.version)) {
		return false
	}
	p.sameUntil = asOf
	return true
}

func (p *position) add(objects []metav1.PartialObjectMetadata) {
	p.objects += len(objects)
	for i := range objects {
		if version := objects[i].ResourceVersion; !reached(p.version, version) {
			p.version = version
		}
	}
}

// tracked is a store that notes its position, after it has taken each change in.
type tracked struct{ *store }

func (t tracked) Add(item any) error    { return t.deliver(t.store.Add, item, 1) }
func (t tracked) Update(item any) error { return t.deliver(t.store.Update, item, 0) }
func (t tracked) Delete(item any) error { return t.deliver(t.store.Delete, item, -1) }

// deliver takes in an event that adds so many objects, unless it is known to cancel out.
func (t tracked) deliver(take func(any) error, item any, added int) error {
	t.kind.delivering.Lock()
	defer t.kind.delivering.Unlock()
	var sameUntil string
	t.move(func(p *position) { sameUntil = p.sameUntil })
	if sameUntil != "" && reached(sameUntil, item.(metav1.Object).GetResourceVersion()) {
		return nil
	}
	defer t.move(func(p *position) { p.objects += added })
	return take(item)
}

func (t tracked) Replace(items []any, version string) error {
	t.kind.delivering.Lock()
	defer t.kind.delivering.Unlock()
	defer t.move(func(p *position) { *p = position{version: version, objects: len(items)} })
	return t.store.Replace(items, version)
}

// UpdateResourceVersion is called after each event and bookmark.
func (t tracked) UpdateResourceVersion(version string) {
	t.move(func(p *position) { p.version = version })
}

func (t tracked) move(edit func(*position)) {
	t.watcher.mu.Lock()
	defer t.watcher.mu.Unlock()
	if t.stopped() == nil {
		edit(&t.kind.seen)
	}
}
