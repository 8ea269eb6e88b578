package open

import (
	"cmp"
	"fmt"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/cloudflare"
	"github.com/zonesmith/zonesmith/internal/backend/rest"
)

type cloudflareKind struct{ *v1alpha1.CloudflareBackend }

func (k cloudflareKind) secretNames() []string { return []string{k.CredentialsSecretRef.Name} }
func (k cloudflareKind) places() []string      { return []string{"the Cloudflare zone " + k.ZoneID} }

// No setting changes what this provider can store.
func (cloudflareKind) traits(Inputs) backend.Traits { return cloudflare.Config{}.Traits() }

func (k cloudflareKind) open(in Inputs, _ Cluster) (_ backend.Backend, err error) {
	config := cloudflare.Config{
		Domain: in.Domain, ZoneID: k.ZoneID, HTTP: rest.NewHTTPClient(nil),
		Proxied: k.Proxied, Privileges: in.Privileges, RequestsPerSecond: float64(k.RequestsPerSecond),
	}
	if config.URL, err = rest.ParseURL(cmp.Or(k.Endpoint, cloudflare.DefaultURL)); err != nil {
		return nil, fmt.Errorf("spec.backend.cloudflare.endpoint: %w", err)
	}
	if config.Token, err = parseSecret(in.Secrets, k.CredentialsSecretRef, cloudflare.ParseToken); err != nil {
		return nil, err
	}
	return cloudflare.New(config), nil
}
