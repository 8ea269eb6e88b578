// Package policy is what an admin has said about a zone, parsed: who may use
// which names, and how careful Zonesmith is to be. It judges one name at a time
// and remembers nothing.
package policy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// The defaults of the DNSZone schema, for manifests that no API server has seen.
const (
	defaultTTL          = 300
	defaultReserveFor   = 10 * time.Minute
	defaultBrakeNames   = 10
	defaultBrakePercent = 30
)

// Zone is a parsed DNSZone, without its backend.
type Zone struct {
	Name   string
	Domain record.Name
	View   string
	// HostedZoneID is set for a zone in Route 53, since a claim can ask for one by it.
	HostedZoneID string
	DefaultTTL   uint32
	Rules        []Rule
	// Select and Targets are the sources' to apply. Here they only complete the Grants.
	Select  *v1alpha1.ZoneSelect
	Targets *v1alpha1.ZoneTargets
	// Privileges are the provider annotations of spec.allowAnnotations.
	Privileges []record.Privilege

	OwnerID          string
	PreviousOwnerIDs []string
	PeerOwnerIDs     []string
	// ExternalDNSNaming means that the markers may have been written by ExternalDNS.
	ExternalDNSNaming bool

	UpsertOnly  bool
	MergeAlways bool
	ReserveFor  time.Duration
	Brake       Brake
	Paused      bool
	// Heartbeat is the interval of spec.failover, or 0 without that.
	Heartbeat time.Duration
	// Dangling is empty for a zone that does not follow its records' targets.
	Dangling  v1alpha1.DanglingPolicy
	DerivePTR bool
}

// Brake holds the limits on deletions that nothing explains.
type Brake struct {
	Names, Percent int
	// PerNamespace applies them to each namespace's names too.
	PerNamespace bool
}

// Parse reads a DNSZone; ownerID is for a zone that states none. If some rules are
// invalid, the error comes with a Zone that lacks those rules. If the domain is invalid,
// the Zone's Domain is empty.
func Parse(obj *v1alpha1.DNSZone, ownerID string) (Zone, error) {
	spec := obj.Spec
	markers := ptr.Deref(spec.Markers, v1alpha1.Markers{})
	brake := ptr.Deref(spec.DeletionBrake, v1alpha1.DeletionBrake{})
	z := Zone{
		Name:        obj.Name,
		View:        cmp.Or(spec.View, v1alpha1.DefaultView),
		DefaultTTL:  uint32(ptr.Deref(spec.DefaultTTL, defaultTTL)),
		OwnerID:     cmp.Or(string(markers.OwnerID), ownerID),
		UpsertOnly:  spec.Policy == v1alpha1.PolicyUpsertOnly,
		MergeAlways: spec.Merge == v1alpha1.MergeAlways,
		ReserveFor:  defaultReserveFor,
		Paused:      spec.Paused,
		Dangling:    spec.Dangling,
		DerivePTR:   spec.DerivePTR,
		Select:      spec.Select,
		Targets:     spec.Targets,
		Brake: Brake{
			Names:        int(ptr.Deref(brake.Names, defaultBrakeNames)),
			Percent:      int(ptr.Deref(brake.Percent, defaultBrakePercent)),
			PerNamespace: brake.PerNamespace,
		},
	}
	z.ExternalDNSNaming = markers.Prefix != nil || markers.Suffix != nil
	if spec.Backend != nil && spec.Backend.Route53 != nil {
		z.HostedZoneID = spec.Backend.Route53.HostedZoneID
	}
	if spec.ReserveFor != nil {
		z.ReserveFor = spec.ReserveFor.Duration
	}
	for _, id := range markers.PreviousOwnerIDs {
		z.PreviousOwnerIDs = append(z.PreviousOwnerIDs, string(id))
	}
	for _, id := range markers.PeerOwnerIDs {
		z.PeerOwnerIDs = append(z.PeerOwnerIDs, string(id))
	}
	for _, key := range spec.AllowAnnotations {
		z.Privileges = append(z.Privileges, record.Privilege(key))
	}

	var err error
	if z.Domain, err = ParseDomain(spec.Domain); err != nil {
		return z, fmt.Errorf("spec.domain: %w", err)
	}
	var faults []error
	if spec.Failover != nil {
		if z.Heartbeat, err = parseInterval(spec.Failover.Heartbeat, defaultHeartbeat); err != nil {
			faults = append(faults, fmt.Errorf("spec.failover.heartbeat: %w", err))
		}
	}
	if z.DerivePTR && !z.Domain.IsReverse() {
		faults = append(faults, errors.New("spec.derivePTR: the domain is not under in-addr.arpa or ip6.arpa; set it on the reverse zone instead"))
	}
	for i, allow := range spec.Allow {
		rule, err := parseRule(allow, z.Domain, spec.Backend)
		if err != nil {
			faults = append(faults, fmt.Errorf("spec.allow[%d].%w", i, err))
			continue
		}
		z.Rules = append(z.Rules, rule)
	}
	return z, errors.Join(faults...)
}

// ParseDomain reads a name that is not a wildcard.
func ParseDomain(text string) (record.Name, error) {
	name, err := record.ParseName(text)
	switch {
	case err != nil:
		return "", fmt.Errorf("%q is not a domain: %w", text, err)
	case name.IsWildcard():
		return "", fmt.Errorf("%q is a wildcard; write %s, which covers all below it", text, name.Parent())
	}
	return name, nil
}

// Owns reports whether a set is marked with the zone's owner ID or a previous one.
func (z *Zone) Owns(s record.Set) bool {
	return s.Owner.ID != "" && (s.Owner.ID == z.OwnerID || slices.Contains(z.PreviousOwnerIDs, s.Owner.ID))
}
