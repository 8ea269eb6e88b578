package e2e

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/internal/testkit/sandbox"
)

// pool lends each script a cluster in its original state. Wiping a used one is
// some twenty times cheaper than starting another, so there are only as many as
// scripts run at once. One that a wipe cannot restore is thrown away.
type pool struct {
	install func(context.Context, *sandbox.Cluster) error

	mu   sync.Mutex
	idle []*cluster
}

type cluster struct {
	*sandbox.Cluster
	typed    *kubernetes.Clientset
	kinds    []schema.GroupVersionKind
	original map[types.UID]*metav1.PartialObjectMetadata
}

func newPool(t testing.TB, install func(context.Context, *sandbox.Cluster) error) *pool {
	p := &pool{install: install}
	t.Cleanup(func() {
		for _, c := range p.idle {
			if err := c.Stop(); err != nil {
				t.Error(err)
			}
		}
	})
	return p
}

// borrow returns a cluster that is t's alone until t ends.
func (p *pool) borrow(t testing.TB) *cluster {
	c := p.takeIdle()
	if c == nil {
		started, err := sandbox.Start(t.Context(), sandbox.Options{})
		if err != nil {
			t.Fatal(err)
		}
		c = &cluster{Cluster: started, typed: kubernetes.NewForConfigOrDie(started.Config)}
		if err := errors.Join(p.install(t.Context(), started), c.noteOriginal(t.Context())); err != nil {
			t.Fatal(errors.Join(err, c.Stop()))
		}
	}
	t.Cleanup(func() {
		if err := c.wipe(context.Background()); err != nil {
			t.Logf("the cluster will not be used again: %v", err)
			if err := c.Stop(); err != nil {
				t.Error(err)
			}
			return
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		p.idle = append(p.idle, c)
	})
	return c
}

func (p *pool) takeIdle() *cluster {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return nil
	}
	c := p.idle[0]
	p.idle = p.idle[1:]
	return c
}

func (c *cluster) noteOriginal(ctx context.Context) error {
	groups, err := c.typed.Discovery().ServerPreferredResources()
	if err != nil {
		return err
	}
	for _, group := range discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "delete"}}, groups) {
		for _, resource := range group.APIResources {
			c.kinds = append(c.kinds, schema.FromAPIVersionAndKind(group.GroupVersion, resource.Kind))
		}
	}
	c.original, err = c.everything(ctx)
	return err
}

// everything lists all objects but the API server's own lease, which it renews.
func (c *cluster) everything(ctx context.Context) (map[types.UID]*metav1.PartialObjectMetadata, error) {
	objects := map[types.UID]*metav1.PartialObjectMetadata{}
	for _, kind := range c.kinds {
		list := &metav1.PartialObjectMetadataList{}
		list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		if err := c.Client.List(ctx, list); err != nil {
			return nil, err
		}
		for _, object := range list.Items {
			object.SetGroupVersionKind(kind)
			if object.Labels["apiserver.kubernetes.io/identity"] == "" {
				objects[object.UID] = &object
			}
		}
	}
	return objects, nil
}

// wipe removes whatever was added since noteOriginal.
func (c *cluster) wipe(ctx context.Context) error {
	objects, err := c.everything(ctx)
	if err != nil {
		return err
	}
	for uid, original := range c.original {
		if now := objects[uid]; now == nil || now.ResourceVersion != original.ResourceVersion {
			return fmt.Errorf("%s %s was changed", original.Kind, original.Name)
		}
		delete(objects, uid)
	}
	var contents, namespaces []*metav1.PartialObjectMetadata
	for _, object := range objects {
		switch object.Kind {
		case "CustomResourceDefinition":
			return fmt.Errorf("CRD %s was added", object.Name)
		case "IPAddress": // goes with its Service
		case "Namespace":
			namespaces = append(namespaces, object)
		default:
			contents = append(contents, object)
		}
	}
	for _, object := range slices.Concat(contents, namespaces) {
		if err := client.IgnoreNotFound(c.remove(ctx, object)); err != nil {
			return err
		}
	}
	return nil
}

// remove waits for no finalizer. The namespace controller's takes five seconds.
func (c *cluster) remove(ctx context.Context, object *metav1.PartialObjectMetadata) error {
	if len(object.Finalizers) > 0 {
		patch := client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"finalizers": null}}`))
		if err := c.Client.Patch(ctx, object.DeepCopy(), patch); err != nil {
			return err
		}
	}
	if object.Kind == "Namespace" {
		return c.removeNamespace(ctx, object.Name)
	}
	return c.Client.Delete(ctx, object, client.GracePeriodSeconds(0))
}

// removeNamespace finalizes before it deletes. If the namespace controller saw the namespace terminating
// and not finalized, it would go on to empty the next script's namespace of that name.
func (c *cluster) removeNamespace(ctx context.Context, name string) error {
	namespaces := c.typed.CoreV1().Namespaces()
	namespace, err := namespaces.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if namespace.DeletionTimestamp != nil {
		return fmt.Errorf("the namespace controller may be at work on %s", name)
	}
	namespace.Spec.Finalizers = nil
	if _, err := namespaces.Finalize(ctx, namespace, metav1.UpdateOptions{}); err != nil {
		return err
	}
	// The first request only marks a namespace as terminating.
	if err := namespaces.Delete(ctx, name, metav1.DeleteOptions{}); err != nil {
		return err
	}
	return namespaces.Delete(ctx, name, metav1.DeleteOptions{})
}

func TestPoolLendsOnlyCleanClusters(t *testing.T) {
	t.Parallel()
	clusters := newPool(t, func(ctx context.Context, c *sandbox.Cluster) error {
		return c.Apply(ctx, []byte("apiVersion: v1\nkind: Namespace\nmetadata: {name: installed}"))
	})
	const litter = `
apiVersion: v1
kind: Namespace
metadata: {name: shop}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: stuck, namespace: shop, finalizers: [example.com/never]}
`
	use := func(name, manifests string) (c *cluster) {
		t.Run(name, func(t *testing.T) {
			c = clusters.borrow(t)
			var left corev1.ConfigMapList
			if err := c.Client.List(t.Context(), &left, client.InNamespace("shop")); err != nil || len(left.Items) > 0 {
				t.Errorf("found %d ConfigMaps, error %v", len(left.Items), err)
			}
			if err := c.Apply(t.Context(), []byte(manifests)); err != nil {
				t.Error(err)
			}
		})
		return c
	}
	first := use("add objects", litter)
	if use("add them again", litter) != first {
		t.Error("a cluster that could be wiped was not used again")
	}
	use("change an original", "apiVersion: v1\nkind: Namespace\nmetadata: {name: installed, labels: {a: b}}")
	if len(clusters.idle) > 0 {
		t.Error("a changed cluster was kept")
	}
}
