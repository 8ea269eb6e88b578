package open

import (
	"cmp"
	"fmt"
	"net/netip"
	"strings"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/builtin/locator"
	"github.com/zonesmith/zonesmith/internal/builtin/store"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver/authz"
	"github.com/zonesmith/zonesmith/internal/nameserver/challenge"
	"github.com/zonesmith/zonesmith/internal/nameserver/tsig"
)

const defaultChallengeLifetime = time.Hour

type builtinKind struct{}

// secretNames leaves out the keys. They are the name server's, and names are
// published whatever becomes of them.
func (builtinKind) secretNames() []string { return nil }
func (builtinKind) places() []string      { return nil }

func (builtinKind) open(in Inputs, cluster Cluster) (backend.Backend, error) {
	_, clientsErr := in.clients()
	apex, apexErr := store.ParseApex(in.Domain, in.View, in.Backend.Builtin)
	_, gateErr := in.gate(func(v1alpha1.TSIG) (tsig.Key, error) { return tsig.Key{}, nil })
	_, nearErr := locator.ParseRanges(in.Backend.Builtin.NearAnswers)
	if err := cmp.Or(clientsErr, apexErr, gateErr, nearErr); err != nil {
		return nil, fmt.Errorf("spec.backend.builtin.%w", err)
	}
	return store.New(store.Config{
		Client:    cluster.Client,
		Namespace: cluster.Namespace,
		Domain:    in.Domain,
		View:      in.View,
		Apex:      apex,
		OwnerID:   in.OwnerID,
	}), nil
}

// Served returns the zone as our own name server is to answer for it, if it is. A
// fault in the spec is for Backend to report: the zone answers meanwhile, unless
// it is unclear who may see it.
func (in Inputs) Served() (store.Apex, bool) {
	if in.Backend.Builtin == nil {
		return store.Apex{}, false
	}
	clients, err := in.clients()
	if err != nil {
		return store.Apex{}, false
	}
	apex, _ := store.ParseApex(in.Domain, in.View, in.Backend.Builtin)
	apex.Clients = clients
	return apex, true
}

func (in Inputs) clients() ([]netip.Prefix, error) {
	clients, err := policy.ParseCIDRs(in.Backend.Builtin.ClientCIDRs)
	if err != nil {
		return nil, fmt.Errorf("clientCIDRs: %w", err)
	}
	return clients, nil
}

// KeySecretNames lists the Secrets that Gate needs.
func (in Inputs) KeySecretNames() (names []string) {
	_, _ = in.gate(func(key v1alpha1.TSIG) (tsig.Key, error) { // Gate reports the error.
		names = append(names, key.SecretRef.Name)
		return tsig.Key{}, nil
	})
	return names
}

// Gate returns who may transfer and update a built-in zone. An entry with a fault
// opens nothing and leaves the others as they are; the error is the first one's.
func (in Inputs) Gate(secrets Secrets) (authz.Zone, error) {
	zone, err := in.gate(func(key v1alpha1.TSIG) (tsig.Key, error) {
		return parseSecret(secrets, key.SecretRef, func(secret []byte) (tsig.Key, error) {
			return tsig.ParseKey(key.KeyName, key.Algorithm, secret)
		})
	})
	if err != nil {
		err = fmt.Errorf("spec.backend.builtin.%w", err)
	}
	return zone, err
}

type keyReader func(v1alpha1.TSIG) (tsig.Key, error)

func (in Inputs) gate(readKey keyReader) (_ authz.Zone, first error) {
	zone := authz.Zone{Domain: in.Domain, View: in.View}
	zone.Clients, _ = in.clients() // Such a zone is not served.
	for i, spec := range in.Backend.Builtin.Secondaries {
		if secondary, err := parseSecondary(spec, readKey); err == nil {
			zone.Secondaries = append(zone.Secondaries, secondary)
		} else if first == nil {
			first = fmt.Errorf("secondaries[%d]: %w", i, err)
		}
	}
	for i, spec := range in.Backend.Builtin.ChallengeKeys {
		if solver, err := parseSolver(spec, in.Domain, readKey); err == nil {
			zone.Solvers = append(zone.Solvers, solver)
		} else if first == nil {
			first = fmt.Errorf("challengeKeys[%d]: %w", i, err)
		}
	}
	return zone, first
}

func parseSecondary(spec v1alpha1.Secondary, readKey keyReader) (secondary authz.Secondary, err error) {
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

func parseSolver(spec v1alpha1.ChallengeKey, domain record.Name, readKey keyReader) (solver authz.Solver, err error) {
	solver.Grant = challenge.Grant{Lifetime: defaultChallengeLifetime}
	if spec.Lifetime != nil {
		solver.Lifetime = spec.Lifetime.Duration
	}
	for _, text := range spec.Subdomains {
		name, err := policy.ParseDomain(text)
		if err != nil {
			return solver, err
		} else if !name.Within(domain) {
			return solver, fmt.Errorf("the subdomain %s is outside %s; give the whole name", name, domain)
		}
		solver.Subdomains = append(solver.Subdomains, name)
	}
	solver.Key, err = readKey(spec.TSIG)
	return solver, err
}
