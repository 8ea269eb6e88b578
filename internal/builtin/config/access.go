package config

import (
	"fmt"
	"net/netip"
	"strings"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver/authz"
	"github.com/zonesmith/zonesmith/internal/nameserver/challenge"
	"github.com/zonesmith/zonesmith/internal/nameserver/tsig"
)

const defaultChallengeLifetime = 24 * time.Hour

// KeyReader reads a TSIG key from its Secret.
type KeyReader func(v1alpha1.TSIG) (tsig.Key, error)

// SecretNames returns the Secrets that have a DNSZone's keys, if it is a built-in zone.
func SecretNames(zone *v1alpha1.DNSZone) (names []string) {
	if zone.Spec.Backend == nil || zone.Spec.Backend.Builtin == nil {
		return nil
	}
	for _, secondary := range zone.Spec.Backend.Builtin.Secondaries {
		if secondary.TSIG != nil {
			names = append(names, secondary.TSIG.SecretRef.Name)
		}
	}
	for _, key := range zone.Spec.Backend.Builtin.ChallengeKeys {
		names = append(names, key.TSIG.SecretRef.Name)
	}
	return names
}

// Access returns who may transfer and update the zone. An entry with a fault
// allows nothing and leaves the others as they are; the error is the first one's.
func (z Zone) Access(readKey KeyReader) (authz.Zone, error) {
	zone, err := z.access(readKey)
	return zone, withPath(err)
}

func (z Zone) access(readKey KeyReader) (_ authz.Zone, first error) {
	zone := authz.Zone{ZoneKey: z.ZoneKey}
	zone.Clients, _ = z.clients() // A zone with this fault is not served.
	for i, spec := range z.Spec.Secondaries {
		if secondary, err := parseSecondary(spec, readKey); err == nil {
			zone.Secondaries = append(zone.Secondaries, secondary)
		} else if first == nil {
			first = fmt.Errorf("secondaries[%d]: %w", i, err)
		}
	}
	for i, spec := range z.Spec.ChallengeKeys {
		if solver, err := parseSolver(spec, z.Domain, readKey); err == nil {
			zone.Solvers = append(zone.Solvers, solver)
		} else if first == nil {
			first = fmt.Errorf("challengeKeys[%d]: %w", i, err)
		}
	}
	return zone, first
}

func parseSecondary(spec v1alpha1.Secondary, readKey KeyReader) (secondary authz.Secondary, err error) {
	if secondary.Clients, err = policy.ParseCIDRs(spec.ClientCIDRs); err != nil {
		return secondary, err
	}
	for _, text := range spec.Notify {
		address, err := netip.ParseAddrPort(strings.TrimSpace(text))
		if addr, bare := netip.ParseAddr(strings.TrimSpace(text)); bare == nil {
			address, err = netip.AddrPortFrom(addr, 53), nil
		}
		if err != nil || address.Port() == 0 {
			return secondary, fmt.Errorf("%q in notify is not an address such as 192.0.2.53 or [2001:db8::53]:5353", text)
		}
		secondary.Notify = append(secondary.Notify, address)
	}
	if spec.TSIG != nil {
		secondary.Key, err = readKey(*spec.TSIG)
	}
	return secondary, err
}

func parseSolver(spec v1alpha1.ChallengeKey, domain record.Name, readKey KeyReader) (solver authz.Solver, err error) {
	solver.Grant = challenge.Grant{Lifetime: defaultChallengeLifetime}
	if spec.Lifetime != nil {
		solver.Lifetime = spec.Lifetime.Duration
	}
	for _, text := range spec.Subdomains {
		switch name, err := policy.ParseDomain(text); {
		case err != nil:
			return solver, err
		case challenge.HasLabel(domain) && domain.Within(name):
			// The zone is itself a challenge's name, and so proves control of a name outside it.
			solver.Subdomains = append(solver.Subdomains, domain.Parent())
		case name.Within(domain):
			solver.Subdomains = append(solver.Subdomains, name)
		default:
			return solver, fmt.Errorf("the subdomain %s is outside %s; give the whole name, or list in names where its CNAME leads", name, domain)
		}
	}
	for _, text := range spec.Names {
		name, err := record.ParseName(text)
		if err != nil {
			return solver, fmt.Errorf("%q in names is not a name: %w", text, err)
		} else if !name.Within(domain) {
			return solver, fmt.Errorf("%s in names is outside %s; give the whole name that the CNAME leads to", name, domain)
		}
		solver.Names = append(solver.Names, name)
	}
	solver.Key, err = readKey(spec.TSIG)
	return solver, err
}
