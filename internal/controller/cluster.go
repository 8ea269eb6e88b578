package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/discovery"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

const (
	// fieldManager owns our condition on other people's objects.
	fieldManager = "zonesmith"
	// apiTimeout bounds every request that is not a watch.
	apiTimeout = 30 * time.Second
)

// cluster is the way to the API server.
type cluster struct {
	config *rest.Config
	// client never reads from the cache.
	client client.Client
	cache  cache.Cache
	// systemNamespace is the only one whose Secrets and DNSRecords are cached.
	systemNamespace string
}

// connect checks that the cluster has what Zonesmith needs, and sets up the clients.
func connect(ctx context.Context, config *rest.Config, options Options) (*cluster, error) {
	config = rest.CopyConfig(config)
	config.UserAgent = fieldManager
	// The API server's own fairness is the limit: one of ours would only add delay.
	config.QPS = -1
	// Within a cluster, compressing lists and watches costs both ends more than it saves.
	config.DisableCompression = true
	config.Wrap(keepFresh)
	bounded := rest.CopyConfig(config)
	bounded.Timeout = apiTimeout

	if err := checkKinds(ctx, bounded); err != nil {
		return nil, err
	}
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	c := &cluster{config: config, systemNamespace: options.SystemNamespace}
	var err error
	c.client, err = client.New(bounded, client.Options{Scheme: scheme, FieldOwner: fieldManager, DryRun: &options.DryRun})
	if err != nil {
		return nil, fmt.Errorf("make a Kubernetes client: %w", err)
	}

	switch err := c.client.Get(ctx, client.ObjectKey{Name: options.SystemNamespace}, &corev1.Namespace{}); {
	case apierrors.IsNotFound(err):
		return nil, fmt.Errorf("the namespace %[1]s does not exist; run `kubectl create namespace %[1]s`, or name another with --system-namespace",
			options.SystemNamespace)
	case err != nil:
		return nil, fmt.Errorf("cannot read the namespace %s; check the permissions of Zonesmith's account: %w", options.SystemNamespace, err)
	}

	if c.cache, err = cache.New(config, c.cacheOptions()); err != nil {
		return nil, fmt.Errorf("make the cache: %w", err)
	}
	return c, nil
}

func (c *cluster) cacheOptions() cache.Options {
	system := cache.ByObject{Namespaces: map[string]cache.Config{c.systemNamespace: {}}}
	return cache.Options{
		Scheme:           c.client.Scheme(),
		Mapper:           c.client.RESTMapper(),
		SyncPeriod:       new(time.Duration(0)),
		DefaultTransform: strip,
		ByObject:         map[client.Object]cache.ByObject{&corev1.Secret{}: system, &v1alpha1.DNSRecord{}: system},
	}
}

// checkKinds makes sure that the API server answers, and serves our kinds.
func checkKinds(ctx context.Context, config *rest.Config) error {
	kinds, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return fmt.Errorf("cannot use the kubeconfig; mend it, or name another with --kubeconfig: %w", err)
	}
	served, err := kinds.ServerResourcesForGroupVersionWithContext(ctx, v1alpha1.GroupVersion.String())
	switch {
	case apierrors.IsNotFound(err):
		served = &metav1.APIResourceList{}
	case err != nil:
		return fmt.Errorf("cannot reach the cluster at %s; check that it is up, or name another with --kubeconfig: %w", config.Host, err)
	}
	for _, kind := range []string{"DNSZone", "DNSAccess", "DNSRecord"} {
		if !slices.ContainsFunc(served.APIResources, func(r metav1.APIResource) bool { return r.Kind == kind }) {
			return fmt.Errorf("the cluster has no CRD for %s; run `zonesmith crds | kubectl apply --server-side -f -`", kind)
		}
	}
	return nil
}

// identity returns the default owner ID, which no two clusters share.
func (c *cluster) identity(ctx context.Context) (string, error) {
	var ns corev1.Namespace
	if err := c.client.Get(ctx, client.ObjectKey{Name: metav1.NamespaceSystem}, &ns); err != nil {
		return "", fmt.Errorf("cannot read kube-system, whose UID is the default owner ID; allow that, or set --owner-id: %w", err)
	}
	return string(ns.UID), nil
}

func strip(item any) (any, error) {
	switch obj := item.(type) {
	case *metav1.PartialObjectMetadata:
		// What is watched in this form is watched for its name.
		obj.ObjectMeta = metav1.ObjectMeta{Namespace: obj.Namespace, Name: obj.Name, ResourceVersion: obj.ResourceVersion}
	case metav1.Object:
		trim(obj)
	}
	return item, nil
}

// trim drops the bulkiest parts of an object before it is cached. Of the managed
// fields it keeps only whether we have written to the status.
func trim(obj metav1.Object) {
	var ours []metav1.ManagedFieldsEntry
	if hasOurStatus(obj) {
		ours = []metav1.ManagedFieldsEntry{{Manager: fieldManager, Subresource: "status"}}
	}
	obj.SetManagedFields(ours)
	delete(obj.GetAnnotations(), corev1.LastAppliedConfigAnnotation)
}

func hasOurStatus(obj metav1.Object) bool {
	return slices.ContainsFunc(obj.GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool {
		return e.Manager == fieldManager && e.Subresource == "status"
	})
}
