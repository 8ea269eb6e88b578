package webhook

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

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

// endpointOf spells a set as ExternalDNS would.
func (c Config) endpointOf(set record.Set) endpoint {
	e := endpoint{Name: string(set.Name), Type: set.Type, ID: set.ID, TTL: int64(set.TTL), Targets: set.Values()}
	// ExternalDNS always sends labels, so a provider may write to them unchecked.
	e.Labels = map[string]string{"owner": c.OwnerID}
	for i, target := range set.Targets {
		switch {
		case set.Type == record.TXT && c.PlainText && !set.Settings.Get().Marker:
			e.Targets[i] = plain(target)
		case set.Type != record.SRV && set.Type != record.NAPTR:
			e.Targets[i] = record.Undotted(target.Value)
		}
	}
	properties := set.Settings.Get().Properties.Map()
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		e.Properties = append(e.Properties, property{name, properties[name]})
	}
	return e
}

func plain(text record.Target) string { return strings.Join(text.Texts(), "") }

// checkPlain refuses text that would not read back the same without its quotes.
func checkPlain(set record.Set) error {
	if set.Type == record.TXT && slices.ContainsFunc(set.Targets, func(t record.Target) bool {
		return plain(t) == "" || !utf8.ValidString(plain(t)) || record.LooseTarget(record.TXT, plain(t)).Value != t.Value
	}) {
		return errors.New("its backend takes plain text: give each value as one string of UTF-8 that is not empty, and has no quotes around it")
	}
	return nil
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
