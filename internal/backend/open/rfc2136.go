package open

import (
	"fmt"

	"k8s.io/utils/ptr"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/rfc2136"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// bindMaxRecordsPerType is the schema's default, for manifests that no API server has seen.
const bindMaxRecordsPerType = 100

type rfc2136Kind struct{ *v1alpha1.RFC2136Backend }

func (k rfc2136Kind) secretNames() (names []string) {
	if k.TSIG != nil {
		names = append(names, k.TSIG.SecretRef.Name)
	}
	return append(names, tlsSecretNames(k.TLS)...)
}

// places includes the key, since that is how a server tells its own views apart.
func (k rfc2136Kind) places() []string {
	addresses, _ := rfc2136.Addresses(k.Servers, k.TLS != nil) // open reports the error.
	places := make([]string, len(addresses))
	for i, address := range addresses {
		places[i] = "the server " + address
		if k.TSIG != nil {
			places[i] += fmt.Sprintf(" (key %s)", record.StoredName(k.TSIG.KeyName))
		}
	}
	return places
}

func (k rfc2136Kind) config(in Inputs) rfc2136.Config {
	maxTargets := int(ptr.Deref(k.MaxRecordsPerType, bindMaxRecordsPerType))
	return rfc2136.Config{Domain: in.Domain, Servers: k.Servers, CallsPerSecond: float64(k.RequestsPerSecond), MaxTargets: maxTargets}
}

func (k rfc2136Kind) traits(in Inputs) backend.Traits { return k.config(in).Traits() }

func (k rfc2136Kind) open(in Inputs, _ Cluster) (_ backend.Backend, err error) {
	config := k.config(in)
	if k.TSIG != nil {
		if config.Key, err = in.Secrets.TSIGKey(*k.TSIG); err != nil {
			return nil, err
		}
	}
	if k.TLS != nil {
		if config.TLS, err = in.Secrets.tlsConfig(k.TLS.SecretRef); err != nil {
			return nil, err
		}
		config.TLS.ServerName = k.TLS.ServerName
	}
	b, err := rfc2136.New(config)
	if err != nil {
		return nil, fmt.Errorf("spec.backend.rfc2136: %w", err)
	}
	return b, nil
}
