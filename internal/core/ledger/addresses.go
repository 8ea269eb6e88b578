package ledger

import (
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// The kinds whose status has addresses.
const (
	kindService record.Kind = "Service"
	kindIngress record.Kind = "Ingress"
	kindGateway record.Kind = "Gateway"
	kindNode    record.Kind = "Node"
)

// addressTable knows which objects the cluster has assigned each address to. A balancer's host name
// counts as an address. The table has a row for every Service, so it is laid out to be small.
type addressTable struct {
	scopes map[scopeKey]*scope
	// sole has the addresses of exactly one object, and shared all others.
	sole   map[string]*scope
	shared map[string]*addressOwners
}

type scopeKey struct {
	kind      record.Kind
	namespace string
}

// scope is the objects of one kind in one namespace.
type scope struct {
	scopeKey
	// addresses has each object's, joined by spaces, by the object's name.
	addresses map[string]string
}

// addressOwners counts the objects that have one address.
type addressOwners struct {
	// services and ingresses are by namespace. Gateways count as Ingresses: the address of either
	// may be that of a proxy which many share.
	services, ingresses map[string]int
	nodes               int
	// behind is whose the address is if only Ingresses have it: the last Service that had it beside
	// them, or else Shared once several namespaces have had it. It is zero until then.
	behind v1alpha1.TargetOwner
}

func (o *addressOwners) add(of scopeKey, n int) {
	count := func(counts *map[string]int) {
		if *counts == nil {
			*counts = map[string]int{}
		}
		if (*counts)[of.namespace] += n; (*counts)[of.namespace] == 0 {
			delete(*counts, of.namespace)
		}
	}
	switch of.kind {
	case kindNode:
		o.nodes += n
	case kindService:
		count(&o.services)
		o.behind = v1alpha1.TargetOwner{Kind: v1alpha1.OwnerService, Namespace: of.namespace}
	default:
		if count(&o.ingresses); len(o.ingresses) > 1 && o.behind.Kind == "" {
			o.behind.Kind = v1alpha1.OwnerShared
		}
	}
}

func (o *addressOwners) count(of scopeKey) int {
	switch of.kind {
	case kindNode:
		return o.nodes
	case kindService:
		return o.services[of.namespace]
	default:
		return o.ingresses[of.namespace]
	}
}

// SetAddresses says which addresses an object has in its status, sorted. Call it before SetClaim.
func (l *Ledger) SetAddresses(object record.Object, addresses []string) {
	if l.hasReverseZones() {
		l.toDerive = append(l.toDerive, object)
	}
	t, key := &l.addresses, scopeKey{object.Kind, object.Namespace}
	before := t.of(object)
	if slices.Equal(before, addresses) {
		return
	}
	l.reviewKeptPTRs(l.claimants[object])
	if t.scopes == nil {
		*t = addressTable{map[scopeKey]*scope{}, map[string]*scope{}, map[string]*addressOwners{}}
	}
	s := t.scopes[key]
	if s == nil {
		s = &scope{key, map[string]string{}}
		t.scopes[key] = s
	}
	joined := strings.Join(addresses, " ")
	if s.addresses[object.Name] = joined; joined == "" {
		delete(s.addresses, object.Name)
	}
	for address := range strings.FieldsSeq(joined) {
		if !slices.Contains(before, address) {
			t.assign(address, s)
			l.addressChanged(address, key, false)
		}
	}
	for _, address := range before {
		if !slices.Contains(addresses, address) {
			l.noteReleased(address, key)
			t.release(address, s)
			l.addressChanged(address, key, true)
		}
	}
	if len(s.addresses) == 0 {
		delete(t.scopes, key)
	}
}

func (t *addressTable) assign(address string, to *scope) {
	if first := t.sole[address]; first != nil {
		delete(t.sole, address)
		t.shared[address] = &addressOwners{}
		t.shared[address].add(first.scopeKey, 1)
	}
	if owners := t.shared[address]; owners != nil {
		owners.add(to.scopeKey, 1)
	} else {
		t.sole[address] = to
	}
}

func (t *addressTable) release(address string, from *scope) {
	delete(t.sole, address)
	if owners := t.shared[address]; owners != nil {
		if owners.add(from.scopeKey, -1); len(owners.services)+len(owners.ingresses)+owners.nodes == 0 {
			delete(t.shared, address)
		}
	}
}

// of returns an object's addresses, sorted.
func (t *addressTable) of(object record.Object) []string {
	if s := t.scopes[scopeKey{object.Kind, object.Namespace}]; s != nil {
		return strings.Fields(s.addresses[object.Name])
	}
	return nil
}

// owners returns a value that the caller must not change.
func (t *addressTable) owners(address string) (owners addressOwners) {
	if shared := t.shared[address]; shared != nil {
		return *shared
	}
	if s := t.sole[address]; s != nil {
		owners.add(s.scopeKey, 1)
	}
	return owners
}

// addressesKnown reports whether an address that the table lacks is really nobody's.
func (l *Ledger) addressesKnown() bool {
	for _, kind := range []record.Kind{kindIngress, kindGateway, kindNode} {
		if synced, watched := l.synced[kind]; watched && !synced {
			return false
		}
	}
	return l.synced[kindService]
}
