package source

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// DNSEndpoint is ExternalDNS's kind for records with explicit values.
type DNSEndpoint struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	// Spec is decoded object by object. The CRD is not ours, and under a lax one a
	// single odd field would otherwise fail the whole list.
	Spec   json.RawMessage `json:"spec"`
	Status struct {
		// ObservedGeneration is 0 unless ExternalDNS has seen the object.
		ObservedGeneration int64 `json:"observedGeneration"`
	} `json:"status,omitzero"`
}

// DeepCopyObject implements runtime.Object.
func (e *DNSEndpoint) DeepCopyObject() runtime.Object { return deepCopy(e) }

// maxSetsPerName bounds the record sets at one name. Route 53 allows 100 of a type.
const maxSetsPerName = 1000

// recordSet is one item of spec.endpoints.
type recordSet struct {
	DNSName          string     `json:"dnsName"`
	RecordType       string     `json:"recordType"`
	Targets          []string   `json:"targets"`
	RecordTTL        int64      `json:"recordTTL"`
	SetIdentifier    string     `json:"setIdentifier"`
	ProviderSpecific []property `json:"providerSpecific"`
	// fault is set if one of the fields has the wrong JSON type.
	fault error
	alias aliasChoice
}

type property struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// decodeLeniently reads all the fields that have the right JSON type, and returns an error for
// the first that does not.
func decodeLeniently[T any](data json.RawMessage, path string, into *T) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(data, into)); ok {
		return fmt.Errorf("the field %s cannot be a %s; mend it", claim.Quote(strings.TrimSuffix(path+"."+wrong.Field, ".")), wrong.Value)
	}
	return nil
}

func dnsEndpoint(b *builder, obj *DNSEndpoint) {
	var spec struct {
		Endpoints []json.RawMessage `json:"endpoints"`
	}
	if err := decodeLeniently(obj.Spec, "spec", &spec); err != nil {
		b.keepRecords(v1alpha1.CauseUnreadable, "%v", err)
	}
	b.AllOrNothing = b.options.StrictNames

	// A claim has one request for each name, with the sets of every type.
	var order []string
	byName := map[string][]recordSet{}
	for _, data := range spec.Endpoints {
		var e recordSet
		e.fault = decodeLeniently(data, "spec.endpoints", &e)
		key := strings.TrimSpace(e.DNSName)
		if e.fault != nil && key == "" {
			// The item may be that of any name which the object has had.
			b.keepRecords(v1alpha1.CauseUnreadable, "%v", e.fault)
			return
		}
		if name, err := record.ParseName(key); err == nil {
			key = string(name)
		}
		if byName[key] == nil {
			order = append(order, key)
		}
		byName[key] = append(byName[key], e)
	}
	for _, name := range order {
		if r := b.request(rawName{text: name}); r != nil {
			b.addItems(r, byName[name])
		}
	}
}

// addItems gives a request the items of its name. Those of one type and identifier are one set.
func (b *builder) addItems(r *claim.Request, items []recordSet) {
	items, excluded := b.itemsInZone(items)
	var pooled []recordSet
	places := map[[2]string]int{}
	for _, e := range items {
		e.RecordType = strings.ToUpper(e.RecordType)
		if e.alias = e.aliasChoice(); e.alias.alias {
			e.RecordType = string(record.CNAME)
		}
		key := [2]string{e.RecordType, e.SetIdentifier}
		if i, ok := places[key]; ok {
			pooled[i].Targets, pooled[i].fault = append(pooled[i].Targets, e.Targets...), cmp.Or(pooled[i].fault, e.fault)
			pooled[i].alias = pooled[i].alias.with(e.alias)
		} else if len(e.Targets) > 0 || e.fault != nil {
			pooled, places[key] = append(pooled, e), len(pooled)
		}
	}
	if len(pooled) > maxSetsPerName {
		b.keepRecords(v1alpha1.CauseTooLarge, "hostname %q has more than %d record sets; use fewer set identifiers", r.Name, maxSetsPerName)
		return
	}
	if len(pooled) == 0 && excluded {
		b.setTargets(r, targets{excluded: true})
		return
	}
	if len(pooled) == 0 {
		// Unlike a balancer that has lost its address, the object says that there are none, as a
		// health checker does when it takes the last target out.
		r.Unroutable = claim.Problemf(v1alpha1.CauseNoAddress, "hostname %q waits for an address: its items have no targets", r.Name)
		return
	}

	for _, e := range pooled {
		set, err := b.parseSet(record.Type(e.RecordType), e.Targets)
		set.ID = e.SetIdentifier
		e.alias.applyTo(&set)
		if e.RecordTTL != 0 {
			set.TTL = ptr.Deref(b.readTTL(strconv.FormatInt(e.RecordTTL, 10)), 0)
		}
		b.addSet(r, set, cmp.Or(e.fault, err))
	}
	b.applyItemProviders(r, items)
}

// itemsInZone returns the items with what the builder's zone makes of their targets, and whether
// it has left out all of some item's.
func (b *builder) itemsInZone(items []recordSet) (inZone []recordSet, someExcluded bool) {
	if b.reading.spec.targets == nil {
		return items, false
	}
	for _, e := range items {
		if e.fault != nil {
			inZone = append(inZone, e)
			continue
		}
		records, excluded := b.valuesInZone(v1alpha1.Records{Type: v1alpha1.RecordType(e.RecordType), Values: e.Targets})
		for _, r := range records {
			e.RecordType, e.Targets = string(r.Type), r.Values
			inZone = append(inZone, e)
		}
		someExcluded = someExcluded || excluded
	}
	return inZone, someExcluded
}
