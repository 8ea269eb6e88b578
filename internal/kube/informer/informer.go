// Package informer starts informers, and hands their events to typed handlers.
package informer

import (
	"context"
	"fmt"
	"reflect"
	"time"

	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Start starts caching a kind, and does not wait for it: a kind that cannot be
// listed must hold up no other.
func Start(ctx context.Context, c cache.Informers, obj client.Object) (cache.Informer, error) {
	informer, err := c.GetInformer(ctx, obj, cache.BlockUntilSynced(false))
	if err != nil {
		return nil, fmt.Errorf("watch %T: %w", obj, err)
	}
	return informer, nil
}

// Watch calls handle for each object of a kind and each change to one, until the
// context ends. Before is nil for a new object, and after for a deleted one. The channel
// is closed once handle has seen every object of the first list.
func Watch[T client.Object](ctx context.Context, c cache.Informers, kind T, handle func(before, after T)) (synced <-chan struct{}, _ error) {
	informer, err := Start(ctx, c, kind)
	if err != nil {
		return nil, err
	}
	var none T
	registration, err := informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc:    func(obj any) { handle(none, obj.(T)) },
		UpdateFunc: func(before, after any) { handle(before.(T), after.(T)) },
		DeleteFunc: func(obj any) {
			if missed, ok := obj.(toolscache.DeletedFinalStateUnknown); ok {
				obj = missed.Obj
			}
			handle(obj.(T), none)
		},
	})
	if err != nil {
		return nil, fmt.Errorf("watch %T: %w", kind, err)
	}
	// Removal fails only for a handle that the informer never gave out.
	context.AfterFunc(ctx, func() { _ = informer.RemoveEventHandler(registration) })
	return registration.HasSyncedChecker().Done(), nil
}

// SyncTimeout is how long a start waits for a kind that is slow to list, or that it may
// not list. After that it goes on, and leaves alone whatever depends on that kind.
const SyncTimeout = 10 * time.Second

// HasSynced reports whether synced is closed.
func HasSynced(synced <-chan struct{}) bool {
	select {
	case <-synced:
		return true
	default:
		return false
	}
}

// AwaitSync returns once synced is closed, or else the context's error.
func AwaitSync(ctx context.Context, synced <-chan struct{}) error {
	select {
	case <-synced:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// AwaitSyncOrTimeout is AwaitSync for at most SyncTimeout. It calls onSync, unless that is
// nil, when synced is closed: before it returns, or after a timeout in the background.
func AwaitSyncOrTimeout(ctx context.Context, synced <-chan struct{}, onSync func()) (timedOut bool) {
	finish := func() {
		if onSync != nil && AwaitSync(ctx, synced) == nil {
			onSync()
		}
	}
	select {
	case <-ctx.Done():
	case <-synced:
		finish()
	case <-time.After(SyncTimeout):
		go finish()
		return true
	}
	return false
}

// NoWait is a cache of one namespace whose Get fails until the kind has been listed. The
// cache's own would wait, and for ever if the list is forbidden.
type NoWait struct{ cache.Cache }

// Get never says NotFound of a kind that has not been listed.
func (c NoWait) Get(ctx context.Context, key client.ObjectKey, obj client.Object, options ...client.GetOption) error {
	informer, err := Start(ctx, c.Cache, obj)
	if err != nil {
		return err
	}
	if !informer.HasSynced() {
		return fmt.Errorf("the %ss of that namespace have not been listed; let Zonesmith's account list and watch them", reflect.TypeOf(obj).Elem().Name())
	}
	return c.Cache.Get(ctx, key, obj, options...)
}
