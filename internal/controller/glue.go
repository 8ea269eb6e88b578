package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
	"github.com/zonesmith/zonesmith/internal/kube/informer"
)

// maxGlue is the schema's limit on the addresses of one name server.
const maxGlue = 16

// glueServices is the Services of the system namespace. They are watched only from
// when a zone names one.
type glueServices struct {
	cache     cache.Cache
	namespace string
	changed   func()
	// watching belongs to the one goroutine that calls watchFor.
	watching bool
	// listed says that the cache can be read without waiting.
	listed atomic.Bool
	// overdue says that the list has been waited for long enough.
	overdue atomic.Bool
}

func newGlueServices(c *cluster, namespace string, changed func()) (*glueServices, error) {
	services, err := cache.New(c.config, cache.Options{
		Scheme:            c.client.Scheme(),
		Mapper:            c.client.RESTMapper(),
		DefaultNamespaces: map[string]cache.Config{namespace: {}},
		DefaultTransform:  strip,
	})
	if err != nil {
		return nil, fmt.Errorf("make the cache: %w", err)
	}
	return &glueServices{cache: services, namespace: namespace, changed: changed}, nil
}

func namesService(spec *v1alpha1.BuiltinBackend) bool {
	return slices.ContainsFunc(spec.Glue, func(g v1alpha1.Glue) bool { return g.ServiceRef != nil })
}

// watchFor starts the watch if a spec needs it. It lasts as long as the context.
func (s *glueServices) watchFor(ctx context.Context, spec *v1alpha1.BuiltinBackend) error {
	if s.watching || !namesService(spec) {
		return nil
	}
	watch, err := informer.Watch(ctx, s.cache, &corev1.Service{}, func(_, _ *corev1.Service) { s.changed() })
	if err != nil {
		return err
	}
	s.watching = true
	go func() {
		patience := time.AfterFunc(listTimeout, func() {
			s.overdue.Store(true)
			s.changed()
		})
		defer patience.Stop()
		if informer.AwaitSync(ctx, watch) == nil {
			s.listed.Store(true)
			s.changed()
		}
	}()
	return nil
}

// awaited reports whether it is too early to say anything about a spec's Services.
func (s *glueServices) awaited(spec *v1alpha1.BuiltinBackend) bool {
	return namesService(spec) && !s.listed.Load() && !s.overdue.Load()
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
	if !s.listed.Load() {
		return nil, errors.New("the Services of that namespace have not been listed")
	}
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
