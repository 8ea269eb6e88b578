package sourcewatch

import (
	"context"
	"errors"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/zonesmith/zonesmith/internal/core/source"
)

const (
	// lagTimeout is how long a watch gets to deliver what the API server has.
	lagTimeout = 500 * time.Millisecond
	censusPage = 2000
)

var errBehind = errors.New("its watch is behind")

// position is how much of a kind's history has been seen: there were so many objects
// at that resource version.
type position struct {
	version string
	objects int
	// level is a later version at which the objects are known to be the same. The events
	// up to it cancel out, and a leader must not act on them one by one.
	level string
}

// reached reports whether a is known to be no older than b.
func reached(a, b string) bool {
	order, err := resourceversion.CompareResourceVersion(a, b)
	return err == nil && order >= 0
}

// CatchUp makes sure that the inventory has nothing older than this moment. A watch
// can stall in silence, and a new leader that trusted it would undo the last one's
// work. Each kind that is not shown to be current before the context ends is forgotten,
// and listed again. It must come before Follow.
func (f *Feed) CatchUp(ctx context.Context) {
	var checks sync.WaitGroup
	defer checks.Wait()
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, k := range f.kinds {
		switch {
		case k.watched == "":
		case f.inventory.Listed(k.Name):
			resource := k.groupVersion().WithResource(k.Resource)
			checks.Go(func() {
				if err := f.verify(ctx, k, resource); err != nil {
					f.config.Log.Warn("What was read of a kind may be out of date, so it is listed again", "resource", k.resource(), "reason", err)
					f.change(func() []source.Update { return f.forget(k) })
				}
			})
		default:
			f.forget(k) // The list that is on its way may be an old one.
		}
	}
}

// forget has a kind listed as if for the first time.
func (f *Feed) forget(k *kind) []source.Update {
	k.unwatch()
	updates := f.inventory.List(k.Name, nil)
	f.inventory.Unlist(k.Name)
	signal(f.needed)
	return updates
}

// verify compares a watch with a consistent list of the kind's metadata.
//
// A watch that has passed the list's version is current, and a busy kind's soon has.
// A quiet kind's stays at its last event. It is current if it has seen the newest object
// listed, and so all of them, and has no others.
func (f *Feed) verify(ctx context.Context, k *kind, resource schema.GroupVersionResource) error {
	seen := func() position {
		f.mu.Lock()
		defer f.mu.Unlock()
		return k.seen
	}
	var asOf string
	var listed position
	for options := (metav1.ListOptions{Limit: censusPage}); ; {
		page, err := f.metadata.Resource(resource).List(ctx, options)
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
		return f.level(k, listed, asOf), nil
	}) != nil {
		return errBehind
	}
	return nil
}

// level reports whether a watch has just what was listed as of a version, and notes that.
func (f *Feed) level(k *kind, listed position, asOf string) bool {
	k.delivering.Lock()
	defer k.delivering.Unlock()
	f.mu.Lock()
	defer f.mu.Unlock()
	p := &k.seen
	if !reached(p.version, asOf) && (p.objects != listed.objects || p.objects > 0 && !reached(p.version, listed.version)) {
		return false
	}
	p.level = asOf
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
	var level string
	t.move(func(p *position) { level = p.level })
	if level != "" && reached(level, item.(metav1.Object).GetResourceVersion()) {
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
	t.feed.mu.Lock()
	defer t.feed.mu.Unlock()
	if t.stopped() == nil {
		edit(&t.kind.seen)
	}
}
