package source

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// kindHostname marks an input that is a load balancer's host name, and no object.
const kindHostname record.Kind = "host name"

// resolution is what is known of a host name's addresses.
type resolution struct {
	// addresses are those of the last lookup that found any.
	addresses []string
	tried     bool
}

// resolved returns a Service's targets with the addresses of each host name in its place.
func (b *builder) resolved(own targets) targets {
	var items []string
	for _, address := range slices.Concat(own.v4, own.v6) {
		items = append(items, address.Value)
	}
	var problem claim.Problem
	for _, target := range own.hosts {
		host := record.StoredName(target.Value)
		b.Inputs = append(b.Inputs, record.Object{Kind: kindHostname, Name: string(host)})
		known, listed := b.inventory.hostnames[host]
		if !listed {
			b.inventory.hostnames[host], b.inventory.newHostnames = known, true
		}
		if items = append(items, known.addresses...); !known.tried {
			problem = claim.Problemf(v1alpha1.CauseSyncing, "waits until %s has been looked up", host)
		} else if len(known.addresses) == 0 {
			problem = cmp.Or(problem, claim.Problemf(v1alpha1.CauseNoAddress, "waits for an address: its load balancer's name, %s, does not resolve", host))
		}
	}
	if len(own.hosts) == 0 {
		return own
	} else if !problem.None() {
		return targets{problem: problem}
	}
	return parseTargets(items)
}

// Hostnames returns the host names whose addresses claims are computed from. The caller looks
// them up, now and then, and gives each result to SetAddresses. Fresh are those that have had no result yet.
func (v *Inventory) Hostnames() (known, fresh []record.Name) {
	v.newHostnames = false
	for host, r := range v.hostnames {
		switch {
		case len(v.readers[record.Object{Kind: kindHostname, Name: string(host)}]) == 0:
			delete(v.hostnames, host)
		case r.tried:
			known = append(known, host)
		default:
			fresh = append(fresh, host)
		}
	}
	return known, fresh
}

// HasNewHostnames reports whether one has come since the last call of Hostnames.
func (v *Inventory) HasNewHostnames() bool { return v.newHostnames }

// SetAddresses takes in a lookup. One that has found nothing leaves the last addresses in force.
func (v *Inventory) SetAddresses(host record.Name, found []netip.Addr) []Update {
	before, wanted := v.hostnames[host]
	after := resolution{tried: true}
	for _, addr := range found {
		after.addresses = append(after.addresses, addr.Unmap().String())
	}
	slices.Sort(after.addresses)
	if !wanted || before.tried && (len(found) == 0 || slices.Equal(before.addresses, after.addresses)) {
		return nil
	}
	v.hostnames[host] = after
	stale := staleClaims{}
	for reader := range v.readers[record.Object{Kind: kindHostname, Name: string(host)}] {
		stale.add(reader, false)
	}
	return v.refreshWithinLimits(stale)
}
