// Package config parses spec.backend.builtin of a DNSZone. It does no I/O.
package config

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/builtin/store"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver/near"
	"github.com/zonesmith/zonesmith/internal/nameserver/tsig"
)

// Zone is a zone's settings, as yet unparsed.
type Zone struct {
	record.ZoneKey
	// Spec is nil for a zone with another backend. Only Served allows for that.
	Spec *v1alpha1.BuiltinBackend
}

// Parse returns the apex, or the first fault in any of the settings. It reads no keys.
func (z Zone) Parse() (store.Apex, error) {
	_, clientsErr := z.clients()
	apex, apexErr := store.ParseApex(z.ZoneKey, z.Spec)
	_, accessErr := z.access(func(v1alpha1.TSIG) (tsig.Key, error) { return tsig.Key{}, nil })
	_, nearErr := ParseRanges(z.Spec.NearAnswers)
	return apex, withPath(cmp.Or(clientsErr, apexErr, accessErr, nearErr))
}

// Served returns the zone as the built-in server answers for it, or false if it does not.
// A zone with a fault is still served, unless the fault leaves it unclear who may see it.
func (z Zone) Served() (store.Apex, bool) {
	if z.Spec == nil {
		return store.Apex{}, false
	}
	clients, err := z.clients()
	if err != nil {
		return store.Apex{}, false
	}
	apex, _ := store.ParseApex(z.ZoneKey, z.Spec) // Parse reports the error.
	apex.Clients = clients
	return apex, true
}

func (z Zone) clients() ([]netip.Prefix, error) {
	clients, err := policy.ParseCIDRs(z.Spec.ClientCIDRs)
	if err != nil {
		return nil, fmt.Errorf("clientCIDRs: %w", err)
	}
	return clients, nil
}

// withPath completes an error that starts with the name of a field.
func withPath(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("spec.backend.builtin.%w", err)
}

// ParseRanges reads the ranges of a zone, which may give no near answers. Its error starts
// with the field at fault, and comes with the ranges that have none.
func ParseRanges(spec *v1alpha1.NearAnswers) (ranges []near.Range, first error) {
	if spec == nil {
		return nil, nil
	}
	for i, r := range spec.Ranges {
		prefixes, err := policy.ParseCIDRs([]v1alpha1.CIDR{r.CIDR})
		switch {
		case err != nil:
		case slices.ContainsFunc(ranges, func(o near.Range) bool { return o.Prefix == prefixes[0] }):
			err = fmt.Errorf("%q is the range %s, which is listed already; list it once", r.CIDR, prefixes[0])
		default:
			ranges = append(ranges, near.Range{Prefix: prefixes[0], AvailabilityZone: r.AvailabilityZone})
			continue
		}
		first = cmp.Or(first, fmt.Errorf("nearAnswers.ranges[%d]: %w", i, err))
	}
	return ranges, first
}
