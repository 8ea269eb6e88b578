package cli

import (
	"fmt"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/kube/process"
)

// pickZone returns the zone of that name, or with no name the only one.
func pickZone(zones []v1alpha1.DNSZone, name, where string) (*v1alpha1.DNSZone, error) {
	var names []string
	var matches []*v1alpha1.DNSZone
	for i, zone := range zones {
		if names = append(names, process.Printable(zone.Name)); name == "" || zone.Name == name {
			matches = append(matches, &zones[i])
		}
	}
	switch list := strings.Join(names, ", "); {
	case len(matches) == 1:
		return matches[0], nil
	case len(zones) == 0:
		return nil, fmt.Errorf("%s has no DNSZone", where)
	case len(matches) == 0:
		return nil, fmt.Errorf("%s has no DNSZone %q, only %.500s", where, name, list)
	default:
		return nil, fmt.Errorf("%s has several DNSZones (%.500s); name one that it has once", where, list)
	}
}
