package open

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/powerdns"
	"github.com/zonesmith/zonesmith/internal/backend/rest"
)

type powerDNSKind struct{ *v1alpha1.PowerDNSBackend }

func (k powerDNSKind) secretNames() []string {
	return append([]string{k.APIKeyRef.Name}, tlsSecretNames(k.TLS)...)
}

func (k powerDNSKind) places() []string {
	url, err := k.url()
	if err != nil {
		return nil // open reports the error.
	}
	return []string{fmt.Sprintf("the PowerDNS server %s at %s", k.serverID(), url)}
}

func (k powerDNSKind) serverID() string { return cmp.Or(k.ServerID, "localhost") }

// url forgives the path that PowerDNS's manual shows.
func (k powerDNSKind) url() (string, error) {
	url, err := rest.ParseURL(k.URL)
	return strings.TrimSuffix(url, "/api/v1"), err
}

func (k powerDNSKind) config(in Inputs) powerdns.Config {
	return powerdns.Config{
		Domain: in.Domain, ServerID: k.serverID(), Aliases: k.Aliases,
		MaxTargets: int(k.MaxRecordsPerType), RequestsPerSecond: float64(k.RequestsPerSecond),
	}
}

func (k powerDNSKind) traits(in Inputs) backend.Traits { return k.config(in).Traits() }

func (k powerDNSKind) open(in Inputs, _ Cluster) (_ backend.Backend, err error) {
	config := k.config(in)
	if config.URL, err = k.url(); err != nil {
		return nil, fmt.Errorf("spec.backend.powerdns.url: %w", err)
	}
	if config.APIKey, err = parseSecret(in.Secrets, k.APIKeyRef, parseToken); err != nil {
		return nil, err
	}
	if config.HTTP, err = in.Secrets.httpClient("spec.backend.powerdns", config.URL, k.TLS); err != nil {
		return nil, err
	}
	return powerdns.New(config), nil
}
