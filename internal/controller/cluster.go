package controller

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/controller/nsx"
	"github.com/zonesmith/zonesmith/internal/kube"
)

// connect returns a client, once it has checked that the cluster has what Zonesmith needs.
func connect(ctx context.Context, config *rest.Config, options Options) (*kube.Client, error) {
	c, err := kube.NewClient(kube.ForWatching(config), kube.Component, options.DryRun)
	if err != nil {
		return nil, err
	}
	if err := checkKinds(ctx, c.RequestConfig()); err != nil {
		return nil, err
	}
	switch err := c.Get(ctx, client.ObjectKey{Name: options.SystemNamespace}, &corev1.Namespace{}); {
	case apierrors.IsNotFound(err):
		return nil, fmt.Errorf("the namespace %[1]s does not exist; run `kubectl create namespace %[1]s`, or name another with --system-namespace",
			options.SystemNamespace)
	case err != nil:
		return nil, fmt.Errorf("cannot read the namespace %s; check the permissions of Zonesmith's account: %w", options.SystemNamespace, err)
	case options.NSXGrants != nil:
		return c, nsx.CheckKinds(c.RESTMapper())
	}
	return c, nil
}

// cacheOptions keeps the Secrets of every other namespace out of a cache.
func cacheOptions(systemNamespace string) cache.Options {
	return cache.Options{
		DefaultTransform: kube.TrimForCache,
		ByObject:         map[client.Object]cache.ByObject{&corev1.Secret{}: {Namespaces: map[string]cache.Config{systemNamespace: {}}}},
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
