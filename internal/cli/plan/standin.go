package plan

import (
	"net/netip"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

// standIns is a reserved range (RFC 1112). In the cluster an object with no address
// takes no name, but a manifest must be judged as it will be once it has one.
var standIns = netip.MustParsePrefix("240.0.0.0/4")

// addressBook hands out stand-ins, one for each load balancer, so that objects which
// will share an address do not seem to conflict.
type addressBook struct {
	last  netip.Addr
	given map[record.Object]record.Target
	known map[balancedName][]record.Set
	// real has the targets that objects ask for, which no stand-in may equal.
	real sets.Set[string]
}

type balancedName struct {
	balancer record.Object
	name     record.Name
}

func newAddressBook(claims []claim.Claim) *addressBook {
	b := &addressBook{last: standIns.Addr(), given: map[record.Object]record.Target{}, known: map[balancedName][]record.Set{}, real: sets.New[string]()}
	for _, c := range claims {
		for _, r := range c.Requests {
			if len(r.Sets) > 0 {
				b.known[balancedName{balancer(c), r.Name}] = r.Sets
			}
			for _, s := range r.Sets {
				b.real.Insert(s.Values()...)
			}
		}
	}
	return b
}

// balancer returns what a claim's address will come from. Ingresses are taken to have
// one controller.
func balancer(c claim.Claim) record.Object {
	if c.Object.Kind == source.KindIngress {
		return record.Object{Kind: source.KindIngress}
	}
	for _, input := range c.Inputs {
		if input.Kind == source.KindService || input.Kind == source.KindGateway {
			return input
		}
	}
	return c.Object
}

// fill returns the claim with an address for each name that lacks one.
func (b *addressBook) fill(c claim.Claim) claim.Claim {
	c.Requests = slices.Clone(c.Requests)
	from := balancer(c)
	for i, r := range c.Requests {
		c.Requests[i] = b.fillRequest(from, r)
	}
	return c
}

func (b *addressBook) fillRequest(from record.Object, r claim.Request) claim.Request {
	r.PerZone = slices.Clone(r.PerZone)
	for i, own := range r.PerZone {
		if own.Request != nil {
			r.PerZone[i].Request = new(b.fillRequest(from, *own.Request))
		}
	}
	if len(r.Sets)+len(r.Malformed) > 0 || !r.Refusal.None() || !r.Unroutable.None() {
		return r
	}
	if r.Sets, r.NoTargetReason = b.known[balancedName{from, r.Name}], ""; r.Sets == nil {
		if _, given := b.given[from]; !given {
			for b.last = b.last.Next(); b.real.Has(b.last.String()); {
				b.last = b.last.Next()
			}
			_, b.given[from] = record.AddressTarget(b.last)
		}
		r.Sets, r.StandIn = []record.Set{{Name: r.Name, Type: record.A, Targets: []record.Target{b.given[from]}}}, true
	}
	return r
}

// Unassigned is shown in place of an address that the cluster has yet to give.
const Unassigned = "<pending>"

func (b *addressBook) isStandIn(value string) bool {
	addr, err := netip.ParseAddr(value)
	return err == nil && standIns.Addr().Less(addr) && !b.last.Less(addr) && !b.real.Has(value)
}
