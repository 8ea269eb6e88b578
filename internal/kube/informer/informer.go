// Package informer starts informers, and hands their events to typed handlers.
package informer

import (
	"context"
	"fmt"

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
