package status

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

// observeEndpoint keeps up the observedGeneration that ExternalDNS has left on a DNSEndpoint. Helm and
// Flux wait for that to equal the generation, and do not wait for an object that has none.
func (r *Reporter) observeEndpoint(ctx context.Context, object record.Object, kind metav1.TypeMeta, obj source.Object) error {
	endpoint, ok := obj.(*source.DNSEndpoint)
	if !ok || endpoint.Status.ObservedGeneration == 0 || endpoint.Status.ObservedGeneration == endpoint.Generation {
		return nil
	}
	r.writes.Spend(object, WriteCost)
	target := &metav1.PartialObjectMetadata{TypeMeta: kind, ObjectMeta: metav1.ObjectMeta{Namespace: obj.GetNamespace(), Name: obj.GetName()}}
	body := fmt.Appendf(nil, `{"status": {"observedGeneration": %d}}`, endpoint.Generation)
	switch err := r.Client.Status().Patch(ctx, target, client.RawPatch(types.MergePatchType, body)); {
	case apierrors.IsForbidden(err):
		// The object's Events must not wait for a right that older manifests do not grant.
		r.Log.Warn("Cannot write the observedGeneration of a DNSEndpoint; let Zonesmith's account patch dnsendpoints/status", "object", client.ObjectKeyFromObject(obj))
	case client.IgnoreNotFound(err) != nil:
		return fmt.Errorf("write the observedGeneration: %w", err)
	}
	return nil
}
