package builtin

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"slices"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
	"github.com/zonesmith/zonesmith/internal/kube"
	"github.com/zonesmith/zonesmith/internal/kube/informer"
)

// maxGlue is the schema's limit on the addresses of one name server.
const maxGlue = 16

// anyService stands for all Services, in place of the name of one.
const anyService = ""

// glueServices resolves the glue that refers to Services of the system namespace. It does
// not watch them until a zone refers to one.
type glueServices struct {
	cache     informer.NoWait
	namespace string
	changed   func(service string)
	// watching belongs to the one goroutine that calls watchFor.
	watching bool
	// waited says that the Services have been listed, or that the wait for them has timed out.
	waited atomic.Bool
}

func newGlueServices(c *kube.Client, namespace string, changed func(service string)) (*glueServices, error) {
	services, err := c.NewCache(cache.Options{DefaultNamespaces: map[string]cache.Config{namespace: {}}, DefaultTransform: kube.TrimForCache})
	return &glueServices{cache: informer.NoWait{Cache: services}, namespace: namespace, changed: changed}, err
}

// serviceNames returns the Services that a spec's glue refers to.
func serviceNames(spec *v1alpha1.BuiltinBackend) (names []string) {
	for _, glue := range spec.Glue {
		if glue.ServiceRef != nil {
			names = append(names, glue.ServiceRef.Name)
		}
	}
	return names
}

func refersToService(spec *v1alpha1.BuiltinBackend) bool { return len(serviceNames(spec)) > 0 }

// watchFor starts the watch if a spec needs it. It lasts as long as the context.
func (s *glueServices) watchFor(ctx context.Context, spec *v1alpha1.BuiltinBackend) error {
	if s.watching || !refersToService(spec) {
		return nil
	}
	synced, err := informer.Watch(ctx, s.cache, &corev1.Service{}, func(before, after *corev1.Service) { s.changed(cmp.Or(after, before).Name) })
	if err != nil {
		return err
	}
	s.watching = true
	go func() {
		informer.AwaitSyncOrTimeout(ctx, synced, func() { s.changed(anyService) })
		s.waited.Store(true)
		s.changed(anyService)
	}()
	return nil
}

// syncing reports whether it is too early to say anything about a spec's Services.
func (s *glueServices) syncing(spec *v1alpha1.BuiltinBackend) bool {
	return refersToService(spec) && !s.waited.Load()
}

// resolve returns a copy of the spec with the addresses of the Services that have any.
func (s *glueServices) resolve(ctx context.Context, spec *v1alpha1.BuiltinBackend) (_ *v1alpha1.BuiltinBackend, fault *zoneset.Fault) {
	resolved := *spec
	resolved.Glue = slices.Clone(spec.Glue)
	for i, glue := range spec.Glue {
		if glue.ServiceRef == nil {
			continue
		}
		var err error
		if resolved.Glue[i].Addresses, err = s.addresses(ctx, glue.ServiceRef.Name); err != nil {
			fault = cmp.Or(fault, zoneset.Faultf(v1alpha1.ReasonNameServerPending,
				"the name server %s waits for the Service %s/%s: %v. Any addresses that it had stay, and names are published",
				glue.Name, s.namespace, glue.ServiceRef.Name, err))
		}
	}
	return &resolved, fault
}

func (s *glueServices) addresses(ctx context.Context, name string) ([]string, error) {
	var service corev1.Service
	if err := s.cache.Get(ctx, client.ObjectKey{Namespace: s.namespace, Name: name}, &service); apierrors.IsNotFound(err) {
		return nil, errors.New("there is none; create it")
	} else if err != nil {
		return nil, err
	}
	addresses := slices.Clone(service.Spec.ExternalIPs)
	switch {
	case len(addresses) > 0:
	case service.Spec.Type == corev1.ServiceTypeLoadBalancer:
		for _, ingress := range service.Status.LoadBalancer.Ingress {
			addresses = append(addresses, ingress.IP)
		}
	case service.Spec.Type == corev1.ServiceTypeClusterIP:
		addresses = slices.Clone(service.Spec.ClusterIPs)
	}
	addresses = slices.DeleteFunc(addresses, func(text string) bool {
		_, err := netip.ParseAddr(text)
		return err != nil
	})
	if len(addresses) == 0 {
		return nil, errors.New("it has no IP address; if it will get only a host name, list the addresses in the DNSZone")
	}
	slices.Sort(addresses)
	return addresses[:min(len(addresses), maxGlue)], nil
}
