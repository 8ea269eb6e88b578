package prober

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// apiServerInterval is how often the API server's addresses are looked up, while there are probes.
const apiServerInterval = time.Minute

// APIServer knows where the API server listens: at the address that Zonesmith uses, and at those of and behind
// the Service kubernetes. Other ports of those addresses may be probed, as Nodes and balancers share them.
type APIServer struct {
	// URL is the API server's, and Client must not read from a cache.
	URL    string
	Client client.Reader
	Log    *slog.Logger

	mu        sync.Mutex
	addresses []netip.AddrPort
	err       error
	due       time.Time
}

// Addresses fails only until they have been found once.
func (a *APIServer) Addresses(ctx context.Context) ([]netip.AddrPort, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if time.Now().Before(a.due) {
		return a.addresses, a.err
	}
	a.due = time.Now().Add(apiServerInterval)
	if found, err := a.find(ctx); err == nil {
		a.addresses, a.err = found, nil
	} else if a.addresses == nil {
		a.err, a.due = err, time.Now().Add(longestProbe)
		a.Log.Error("No probe is sent until the API server's addresses are known", "error", err)
	}
	return a.addresses, a.err
}

func (a *APIServer) find(ctx context.Context) (found []netip.AddrPort, _ error) {
	ctx, cancel := context.WithTimeout(ctx, longestProbe)
	defer cancel()
	u, _, err := rest.DefaultServerURL(a.URL, "", schema.GroupVersion{}, true)
	if err != nil {
		return nil, err
	}
	port, err := net.LookupPort("tcp", cmp.Or(u.Port(), u.Scheme))
	if err != nil {
		return nil, err
	}
	addrs, err := net.DefaultResolver.LookupNetIP(ctx, "ip", u.Hostname())
	if err != nil {
		return nil, err
	}
	for _, addr := range addrs {
		found = append(found, netip.AddrPortFrom(addr.Unmap(), uint16(port)))
	}

	// Zonesmith may have been given another address than the Service's. It may list Services, but need not be able to get one.
	var services corev1.ServiceList
	if err := a.Client.List(ctx, &services, client.InNamespace(metav1.NamespaceDefault), client.MatchingFields{metav1.ObjectNameField: "kubernetes"}); err != nil {
		return nil, fmt.Errorf("list the Service default/kubernetes: %w", err)
	}
	for _, service := range services.Items {
		for _, text := range service.Spec.ClusterIPs {
			for _, p := range service.Spec.Ports {
				if addr, err := netip.ParseAddr(text); err == nil {
					found = append(found, netip.AddrPortFrom(addr.Unmap(), uint16(p.Port)))
				}
			}
		}
	}

	var list discoveryv1.EndpointSliceList
	if err := a.Client.List(ctx, &list, client.InNamespace(metav1.NamespaceDefault), client.MatchingLabels{discoveryv1.LabelServiceName: "kubernetes"}); err != nil {
		return nil, fmt.Errorf("list the EndpointSlices of the Service default/kubernetes: %w", err)
	}
	for _, slice := range list.Items {
		for _, e := range slice.Endpoints {
			for _, text := range e.Addresses {
				for _, p := range slice.Ports {
					if addr, err := netip.ParseAddr(text); err == nil && p.Port != nil {
						found = append(found, netip.AddrPortFrom(addr.Unmap(), uint16(*p.Port)))
					}
				}
			}
		}
	}
	return found, nil
}
