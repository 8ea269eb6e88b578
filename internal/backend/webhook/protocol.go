package webhook

import (
	"cmp"
	"maps"
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

const mediaType = "application/external.dns.webhook+json;version=1"

// endpoint is ExternalDNS's word for a set.
type endpoint struct {
	Name       string            `json:"dnsName"`
	Targets    []string          `json:"targets"`
	Type       record.Type       `json:"recordType"`
	ID         string            `json:"setIdentifier,omitempty"`
	TTL        int64             `json:"recordTTL,omitempty"`
	Labels     map[string]string `json:"labels,omitempty"`
	Properties []property        `json:"providerSpecific,omitempty"`
}

type property struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// plan is the body of a write. UpdateOld and UpdateNew pair up by index.
type plan struct {
	Create    []endpoint `json:"create,omitempty"`
	UpdateOld []endpoint `json:"updateOld,omitempty"`
	UpdateNew []endpoint `json:"updateNew,omitempty"`
	Delete    []endpoint `json:"delete,omitempty"`
}

// endpointOf spells a set as ExternalDNS would. Text keeps its quotes, the one form
// that every provider knows from markers.
func endpointOf(set record.Set) endpoint {
	e := endpoint{Name: string(set.Name), Type: set.Type, ID: set.ID, TTL: int64(set.TTL), Targets: set.Values()}
	if set.Type != record.SRV && set.Type != record.NAPTR {
		for i, value := range e.Targets {
			e.Targets[i] = record.Undotted(value)
		}
	}
	properties := set.Settings.Get().Properties.Map()
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		e.Properties = append(e.Properties, property{name, properties[name]})
	}
	return e
}

func (e endpoint) key() record.Key {
	return record.Key{Name: record.ProviderName(e.Name), Type: e.Type, ID: e.ID}
}

func (e endpoint) set() record.Set {
	set := record.Set{Name: e.key().Name, Type: e.Type, ID: e.ID, TTL: uint32(min(max(e.TTL, 0), record.MaxTTL))}
	for _, text := range e.Targets {
		set.Targets = append(set.Targets, record.LooseTarget(e.Type, text))
	}
	set.Targets = record.SortTargets(set.Targets)
	properties := map[string]string{}
	for _, p := range e.Properties {
		properties[p.Name] = p.Value
	}
	set.Settings = record.Settings{Properties: record.NewPairs(properties)}.Ref()
	return set
}

// byKey joins the endpoints of each set, for some providers list one for each target.
func byKey(endpoints []endpoint) map[record.Key]endpoint {
	joined := make(map[record.Key]endpoint, len(endpoints))
	// Sorted, so that the order of a listing does not decide whose TTL counts.
	slices.SortStableFunc(endpoints, func(a, b endpoint) int {
		return cmp.Or(cmp.Compare(a.TTL, b.TTL), slices.Compare(a.Targets, b.Targets))
	})
	for _, e := range endpoints {
		key := e.key()
		if first, found := joined[key]; found {
			first.Targets = append(first.Targets, e.Targets...)
			e = first
		}
		if len(e.Targets) > 0 {
			joined[key] = e
		}
	}
	return joined
}
