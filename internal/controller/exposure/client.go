package exposure

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// errHeld is what a write returns in a dry run, or while a conflict is backed off from.
var errHeld = errors.New("the write is held back")

// serviceClient is the client that package expose gets. Like an operator's, it reads
// typed Services from the cache.
type serviceClient struct {
	client.Client
	cache client.Reader
	held  bool
}

func (c serviceClient) Get(ctx context.Context, key client.ObjectKey, obj client.Object, options ...client.GetOption) error {
	if _, typed := obj.(*corev1.Service); typed {
		return c.cache.Get(ctx, key, obj, options...)
	}
	return c.Client.Get(ctx, key, obj, options...)
}

func (c serviceClient) Create(ctx context.Context, obj client.Object, options ...client.CreateOption) error {
	if c.held {
		return errHeld
	}
	return c.Client.Create(ctx, obj, options...)
}

func (c serviceClient) Patch(ctx context.Context, obj client.Object, patch client.Patch, options ...client.PatchOption) error {
	if c.held {
		return errHeld
	}
	return c.Client.Patch(ctx, obj, patch, options...)
}

func (c serviceClient) Delete(ctx context.Context, obj client.Object, options ...client.DeleteOption) error {
	if c.held {
		return errHeld
	}
	return c.Client.Delete(ctx, obj, options...)
}
