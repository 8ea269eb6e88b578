package open

import (
	"context"
	"fmt"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/nsx"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

type nsxKind struct{ *v1alpha1.NSXBackend }

func (k nsxKind) secretNames() []string { return []string{k.CredentialsSecretRef.Name} }

func (k nsxKind) places() (places []string) {
	for _, text := range k.Managers {
		if manager, err := nsx.ParseManager(text); err == nil { // open reports the error.
			places = append(places, fmt.Sprintf("the NSX zone %s at %s", k.ZonePath, manager))
		}
	}
	return places
}

func (nsxKind) traits(in Inputs) backend.Traits { return nsx.Traits(in.Domain) }

func (k nsxKind) open(in Inputs, _ Cluster) (backend.Backend, error) {
	config, err := k.config(in.Secrets)
	if err != nil {
		return nil, err
	}
	config.Domain, config.OwnerID = in.Domain, in.OwnerID
	return nsx.New(config), nil
}

// NSXDomain asks NSX for the domain of the zone that a spec leads to. Its errors
// are those of Backend and of a backend's Read.
func NSXDomain(ctx context.Context, spec *v1alpha1.NSXBackend, secrets Secrets) (record.Name, error) {
	config, err := nsxKind{spec}.config(secrets)
	if err != nil {
		return "", err
	}
	return nsx.Domain(ctx, config.Connection, config.Zone)
}

func (k nsxKind) config(secrets Secrets) (config nsx.Config, err error) {
	config.AdoptCluster, config.BesideOperator = k.AdoptCluster, k.BesideOperator
	if config.Zone, err = nsx.ParseZonePath(k.ZonePath); err != nil {
		return config, fmt.Errorf("spec.backend.nsx.zonePath: %w", err)
	}
	if config.Managers, err = nsx.ParseManagers(k.Managers); err != nil {
		return config, fmt.Errorf("spec.backend.nsx.managers: %w", err)
	}
	if config.Thumbprints, err = nsx.ParseThumbprints(k.Thumbprints); err != nil {
		return config, fmt.Errorf("spec.backend.nsx.thumbprints: %w", err)
	}
	if config.TLS, err = secrets.tlsConfig(&k.CredentialsSecretRef); err != nil {
		return config, err
	}

	name := k.CredentialsSecretRef.Name
	// A value that came from a file often ends in a line break.
	value := func(key string) string { return strings.TrimRight(string(secrets.Data[name][key]), "\r\n") }
	config.Username, config.Password, config.Token = value("username"), value("password"), strings.TrimSpace(value("token"))
	switch {
	case config.Token != "" && config.Username+config.Password != "":
		return config, fmt.Errorf("%w: the Secret %s/%s has a token beside a username or password; keep one of the two",
			backend.ErrCredentials, secrets.Namespace, name)
	case strings.ContainsAny(config.Token, "\r\n"):
		return config, fmt.Errorf("%w: the token in the Secret %s/%s has several lines", backend.ErrCredentials, secrets.Namespace, name)
	case (config.Username == "") != (config.Password == ""), config.Username+config.Token == "" && config.TLS.Certificates == nil:
		return config, fmt.Errorf("%w a key: give %s/%s username and password, or token, or tls.crt and tls.key",
			ErrSecretMissing, secrets.Namespace, name)
	}
	return config, nil
}
