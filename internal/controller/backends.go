package controller

import (
	"context"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/builtin"
)

// backendInputs are all that a backend is opened with. When they change it is
// opened again.
type backendInputs struct {
	spec    *v1alpha1.Backend
	ownerID string
}

func (l *leader) backendInputs(_ context.Context, z *zone) backendInputs {
	return backendInputs{spec: z.object.Spec.Backend, ownerID: z.OwnerID}
}

// places names where a backend keeps its domain, beyond what the view says.
func places(*v1alpha1.Backend) []string { return nil }

// openBackend returns a zone's backend. It does no I/O.
func (l *leader) openBackend(z *zone, in backendInputs) (backend.Backend, *zoneFault) {
	if !z.builtin() {
		return nil, faultf(v1alpha1.ReasonInvalidSpec, "this version of Zonesmith does not know the zone's backend; upgrade it")
	}
	if _, err := z.serving(); err != nil {
		return nil, faultf(v1alpha1.ReasonInvalidSpec, "%v", err)
	}
	return builtin.New(builtin.Config{
		Client:    l.cluster.client,
		Namespace: l.SystemNamespace,
		Domain:    z.Domain,
		View:      z.View,
		OwnerID:   in.ownerID,
	}), nil
}
