package sandbox

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	fieldOwner   = client.FieldOwner("sandbox")
	serveTimeout = 30 * time.Second
)

// Apply applies the documents of a YAML stream in order, on the server's side.
// Namespaced objects that name no namespace go into "default". A CRD is served
// before the next document of another kind is applied, or Apply returns.
func (c *Cluster) Apply(ctx context.Context, manifests []byte) error {
	objects, err := Decode(manifests)
	if err != nil {
		return err
	}
	var newCRDs []*unstructured.Unstructured
	for _, object := range objects {
		if object.GetKind() == "CustomResourceDefinition" {
			newCRDs = append(newCRDs, object)
		} else {
			if err := c.waitUntilServed(ctx, newCRDs); err != nil {
				return err
			}
			newCRDs = nil
		}
		if err := c.apply(ctx, object); err != nil {
			return fmt.Errorf("apply %s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	return c.waitUntilServed(ctx, newCRDs)
}

// Decode returns the objects of a YAML stream, passing over empty documents.
func Decode(manifests []byte) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	documents := yaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(manifests)))
	for number := 1; ; number++ {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return objects, nil
		}
		var content map[string]any
		if err == nil {
			err = yaml.UnmarshalStrict(document, &content)
		}
		if err != nil {
			return nil, fmt.Errorf("read YAML document %d: %w", number, err)
		}
		if len(content) > 0 {
			objects = append(objects, &unstructured.Unstructured{Object: content})
		}
	}
}

func (c *Cluster) apply(ctx context.Context, object *unstructured.Unstructured) error {
	namespaced, err := c.Client.IsObjectNamespaced(object)
	if err != nil {
		return err
	}
	if namespaced && object.GetNamespace() == "" {
		object.SetNamespace("default")
	}
	return c.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), fieldOwner, client.ForceOwnership)
}

// waitUntilServed lists each kind. The Established condition is not enough,
// since discovery learns of a kind a moment later.
func (c *Cluster) waitUntilServed(ctx context.Context, crds []*unstructured.Unstructured) error {
	for _, crd := range crds {
		group, _, _ := unstructured.NestedString(crd.Object, "spec", "group")
		kind, _, _ := unstructured.NestedString(crd.Object, "spec", "names", "kind")
		var last error
		err := wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, serveTimeout, true, func(ctx context.Context) (bool, error) {
			last = c.list(ctx, schema.GroupKind{Group: group, Kind: kind})
			return last == nil, nil
		})
		if err != nil {
			return fmt.Errorf("wait for CRD %s: %w", crd.GetName(), errors.Join(err, last))
		}
		if err := c.backdate(ctx, crd); err != nil {
			return fmt.Errorf("backdate CRD %s: %w", crd.GetName(), err)
		}
	}
	return nil
}

// backdate makes a CRD look long established. For a moment after that the
// API server holds each creation for two seconds, which a test would take for rest.
func (c *Cluster) backdate(ctx context.Context, crd *unstructured.Unstructured) error {
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		if err := c.Client.Get(ctx, client.ObjectKeyFromObject(crd), crd); err != nil {
			return err
		}
		conditions, _, _ := unstructured.NestedSlice(crd.Object, "status", "conditions")
		for _, condition := range conditions {
			condition.(map[string]any)["lastTransitionTime"] = time.Now().Add(-time.Minute).UTC().Format(time.RFC3339)
		}
		if err := unstructured.SetNestedSlice(crd.Object, conditions, "status", "conditions"); err != nil {
			return err
		}
		return c.Client.Status().Update(ctx, crd)
	})
}

func (c *Cluster) list(ctx context.Context, kind schema.GroupKind) error {
	mapping, err := c.Client.RESTMapper().RESTMapping(kind)
	if err != nil {
		return err
	}
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(mapping.GroupVersionKind)
	return c.Client.List(ctx, list, client.Limit(1))
}
