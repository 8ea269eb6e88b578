package openstack

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
)

// server has types for the fields that the SDK's leaves untyped.
type server struct {
	ID         string `json:"id"`
	Name       string `json:"name"`
	Status     string `json:"status"`
	Zone       string `json:"OS-EXT-AZ:availability_zone"`
	AccessIPv4 string `json:"accessIPv4"`
	AccessIPv6 string `json:"accessIPv6"`
	Flavor     struct {
		Name string `json:"original_name"`
	} `json:"flavor"`
	Metadata struct {
		Hostname string `json:"hostname"`
	} `json:"metadata"`
	// Networks are by name.
	Networks map[string][]struct {
		Address string `json:"addr"`
		Kind    string `json:"OS-EXT-IPS:type"`
	} `json:"addresses"`
}

func (c *Cloud) instance(s server) cloud.Instance {
	i := cloud.Instance{State: cloud.Running, ProviderID: "openstack:///" + s.ID, Zone: s.Zone, Region: c.region, Type: s.Flavor.Name}
	switch s.Status {
	case "DELETED":
		return cloud.Instance{State: cloud.Gone}
	case "UNKNOWN", "ERROR", "":
		return cloud.Instance{Why: fmt.Errorf("the server %s has the status %q", s.ID, s.Status)}
	// A soft-deleted server can be restored.
	case "SHUTOFF", "SUSPENDED", "PAUSED", "SHELVED", "SHELVED_OFFLOADED", "SOFT_DELETED":
		i.State = cloud.Stopped
	}
	external := []string{s.AccessIPv4, s.AccessIPv6}
	for _, network := range slices.Sorted(maps.Keys(s.Networks)) {
		for _, a := range s.Networks[network] {
			if a.Kind == "floating" || slices.Contains(c.config.PublicNetworks, network) {
				external = append(external, a.Address)
			} else {
				i.Add(corev1.NodeInternalIP, a.Address)
			}
		}
	}
	i.Add(corev1.NodeExternalIP, external...)
	i.Add(corev1.NodeHostName, s.Metadata.Hostname)
	return i
}
