package open

import (
	"fmt"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/builtin"
	"github.com/zonesmith/zonesmith/internal/nameserver"
	"github.com/zonesmith/zonesmith/internal/policy"
)

type builtinKind struct{}

func (builtinKind) secretNames() []string { return nil }
func (builtinKind) places() []string      { return nil }

func (builtinKind) open(in Inputs, cluster Cluster) (backend.Backend, error) {
	if _, err := in.serving(); err != nil {
		return nil, err
	}
	return builtin.New(builtin.Config{
		Client:    cluster.Client,
		Namespace: cluster.Namespace,
		Domain:    in.Domain,
		View:      in.View,
		OwnerID:   in.OwnerID,
	}), nil
}

// Served returns the zone as our own name server is to answer for it, if it is. A
// fault in the spec is for Backend to report: the zone answers meanwhile, unless
// it is unclear who may see it.
func (in Inputs) Served() (nameserver.Zone, bool) {
	if in.Backend.Builtin == nil {
		return nameserver.Zone{}, false
	}
	zone, _ := in.serving()
	return zone, zone.Domain != ""
}

func (in Inputs) serving() (nameserver.Zone, error) {
	spec := in.Backend.Builtin
	clients, err := policy.ParseCIDRs(spec.ClientCIDRs)
	if err != nil {
		return nameserver.Zone{}, fmt.Errorf("spec.backend.builtin.clientCIDRs: %w", err)
	}
	zone := nameserver.Zone{Domain: in.Domain, View: in.View, Clients: clients}
	for _, text := range spec.NameServers {
		name, err := policy.ParseDomain(text)
		if err != nil {
			return zone, fmt.Errorf("spec.backend.builtin.nameServers: %w", err)
		}
		zone.NameServers = append(zone.NameServers, name)
	}
	return zone, nil
}
