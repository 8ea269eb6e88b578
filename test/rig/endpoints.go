package rig

import (
	"context"

	discoveryv1 "k8s.io/api/discovery/v1"
	discoveryv1ac "k8s.io/client-go/applyconfigurations/discovery/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// SliceName is that of the EndpointSlice which SetEndpoint writes.
func SliceName(service string) string { return service + "-by-hand" }

// SetEndpoint gives a Service one endpoint, in an EndpointSlice that no controller manages.
func SetEndpoint(ctx context.Context, c client.Client, namespace, service string, ready bool) error {
	slice := discoveryv1ac.EndpointSlice(SliceName(service), namespace).
		WithLabels(map[string]string{discoveryv1.LabelServiceName: service}).
		WithAddressType(discoveryv1.AddressTypeIPv4).
		WithEndpoints(discoveryv1ac.Endpoint().WithAddresses("198.51.100.99").WithConditions(discoveryv1ac.EndpointConditions().WithReady(ready)))
	return c.Apply(ctx, slice, client.FieldOwner("rig"), client.ForceOwnership)
}
