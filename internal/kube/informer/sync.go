package informer

import (
	"context"
	"fmt"
	"reflect"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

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
