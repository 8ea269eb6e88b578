// Package kube sets up the Kubernetes clients and caches of the controllers and the commands.
package kube

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

const (
	// Component is zonesmith's user agent, field manager, Event source and Lease. It must never change.
	Component = "zonesmith"
	// RequestTimeout bounds every request that is not a watch.
	RequestTimeout = 30 * time.Second
)

// Client reads and writes Kubernetes' kinds and Zonesmith's. It never reads from a cache.
type Client struct {
	client.Client
	// REST is for watches, so it has no timeout.
	REST    *rest.Config
	options client.Options
}

// NewClient returns a client that acts as the named component. It does no I/O.
func NewClient(config *rest.Config, component string, dryRun bool) (*Client, error) {
	config = rest.CopyConfig(config)
	// The API server's priority and fairness is the rate limit: one of ours would only add delay.
	config.UserAgent, config.QPS = component, -1
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	return newClient(config, client.Options{Scheme: scheme, FieldOwner: component, DryRun: &dryRun})
}

func newClient(config *rest.Config, options client.Options) (_ *Client, err error) {
	c := &Client{REST: config, options: options}
	if c.Client, err = client.New(c.RequestConfig(), options); err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig; mend it, or name another with --kubeconfig: %w", err)
	}
	c.options.Mapper = c.RESTMapper()
	return c, nil
}

// RequestConfig returns REST with RequestTimeout, for a typed client that does not watch.
func (c *Client) RequestConfig() *rest.Config {
	config := rest.CopyConfig(c.REST)
	config.Timeout = RequestTimeout
	return config
}

// WithTransport returns a client like c whose requests pass through another transport first.
func (c *Client) WithTransport(wrap func(http.RoundTripper) http.RoundTripper) (*Client, error) {
	config := rest.CopyConfig(c.REST)
	config.Wrap(wrap)
	return newClient(config, c.options)
}

// NewCache returns a cache that has yet to be started, and never resyncs.
func (c *Client) NewCache(options cache.Options) (cache.Cache, error) {
	options.Scheme, options.Mapper, options.SyncPeriod = c.Scheme(), c.RESTMapper(), new(time.Duration(0))
	if err := c.decodeTenantKindsLeniently(&options); err != nil {
		return nil, err
	}
	made, err := cache.New(c.REST, options)
	if err != nil {
		return nil, fmt.Errorf("make the cache: %w", err)
	}
	return made, nil
}

// DefaultOwnerID returns the UID of kube-system, which no two clusters share.
func (c *Client) DefaultOwnerID(ctx context.Context) (string, error) {
	var ns corev1.Namespace
	if err := c.Get(ctx, client.ObjectKey{Name: metav1.NamespaceSystem}, &ns); err != nil {
		return "", fmt.Errorf("cannot read kube-system, whose UID is the default owner ID; allow that, or set --owner-id: %w", err)
	}
	return string(ns.UID), nil
}

// TrimForCache is Trim as a cache's transform. Of an object that is watched as metadata it keeps only the name.
func TrimForCache(item any) (any, error) {
	switch obj := item.(type) {
	case *metav1.PartialObjectMetadata:
		obj.ObjectMeta = metav1.ObjectMeta{Namespace: obj.Namespace, Name: obj.Name, ResourceVersion: obj.ResourceVersion}
	case metav1.Object:
		Trim(obj)
	}
	return item, nil
}

// Trim drops the bulkiest parts of an object. Of the managed fields it keeps only what HasOurStatus needs.
func Trim(obj metav1.Object) {
	var ours []metav1.ManagedFieldsEntry
	if HasOurStatus(obj) {
		ours = []metav1.ManagedFieldsEntry{{Manager: Component, Subresource: "status"}}
	}
	obj.SetManagedFields(ours)
	delete(obj.GetAnnotations(), corev1.LastAppliedConfigAnnotation)
}

// HasOurStatus reports whether Zonesmith manages a field of the object's status.
func HasOurStatus(obj metav1.Object) bool {
	return slices.ContainsFunc(obj.GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool {
		return e.Manager == Component && e.Subresource == "status"
	})
}
