package open

import (
	"cmp"
	"fmt"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/google"
	"github.com/zonesmith/zonesmith/internal/backend/rest"
)

type googleKind struct{ *v1alpha1.GoogleBackend }

func (k googleKind) secretNames() []string { return namesOf(k.CredentialsSecretRef) }

func (k googleKind) places() []string {
	return []string{fmt.Sprintf("the Cloud DNS zone %s of the project %s", k.ManagedZone, k.Project)}
}

// No setting changes what this provider can store.
func (googleKind) traits(Inputs) backend.Traits { return google.Config{}.Traits() }

func (k googleKind) open(in Inputs, _ Cluster) (_ backend.Backend, err error) {
	config := google.Config{Domain: in.Domain, Project: k.Project, ManagedZone: k.ManagedZone, HTTP: rest.NewHTTPClient(nil)}
	if config.URL, err = rest.ParseURL(cmp.Or(k.Endpoint, google.DefaultURL)); err != nil {
		return nil, fmt.Errorf("spec.backend.google.endpoint: %w", err)
	}
	if ref := k.CredentialsSecretRef; ref != nil {
		if config.Key, err = parseSecret(in.Secrets, *ref, google.ParseKey); err != nil {
			return nil, err
		}
	}
	return google.New(config), nil
}
