package prober

import (
	"context"
	"fmt"
	"log/slog"
	"testing"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// kubernetesService lists the Service default/kubernetes and its EndpointSlice.
type kubernetesService struct{ client.Reader }

func (kubernetesService) List(_ context.Context, list client.ObjectList, _ ...client.ListOption) error {
	switch list := list.(type) {
	case *corev1.ServiceList:
		list.Items = []corev1.Service{{Spec: corev1.ServiceSpec{ClusterIPs: []string{"192.0.2.2"}, Ports: []corev1.ServicePort{{Port: 443}}}}}
	case *discoveryv1.EndpointSliceList:
		list.Items = []discoveryv1.EndpointSlice{{
			Endpoints: []discoveryv1.Endpoint{{Addresses: []string{"192.0.2.3"}}}, Ports: []discoveryv1.EndpointPort{{Port: new(int32(6443))}},
		}}
	}
	return nil
}

func TestTheAPIServerIsKnownByEachOfItsAddresses(t *testing.T) {
	a := APIServer{URL: "https://192.0.2.1:8443", Client: kubernetesService{}, Log: slog.New(slog.DiscardHandler)}
	const want = "[192.0.2.1:8443 192.0.2.2:443 192.0.2.3:6443]"
	if got, err := a.Addresses(t.Context()); err != nil || fmt.Sprint(got) != want {
		t.Errorf("got %v, %v; want %s", got, err, want)
	}
}
