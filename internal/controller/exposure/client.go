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
}

func (c serviceClient) Get(ctx context.Context, key client.ObjectKey, obj client.Object, options ...client.GetOption) error {
	if _, typed := obj.(*corev1.Service); typed {
		return c.cache.Get(ctx, key, obj, options...)
	}
	return c.Client.Get(ctx, key, obj, options...)
}

// readOnlyClient fails each of the writes that package expose makes with errHeld.
type readOnlyClient struct{ client.Client }

func (readOnlyClient) Create(context.Context, client.Object, ...client.CreateOption) error {
	return errHeld
}

func (readOnlyClient) Patch(context.Context, client.Object, client.Patch, ...client.PatchOption) error {
	return errHeld
}

func (readOnlyClient) Delete(context.Context, client.Object, ...client.DeleteOption) error {
	return errHeld
}
