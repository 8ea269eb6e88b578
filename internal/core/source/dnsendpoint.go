package source

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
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
	Spec json.RawMessage `json:"spec"`
	// Status is ExternalDNS's own, and is not kept.
	Status ignored `json:"status,omitzero"`
}

// ignored takes any JSON.
type ignored struct{}

func (*ignored) UnmarshalJSON([]byte) error { return nil }

// DeepCopyObject implements runtime.Object.
func (e *DNSEndpoint) DeepCopyObject() runtime.Object {
	c := &DNSEndpoint{TypeMeta: e.TypeMeta, Spec: bytes.Clone(e.Spec)}
	e.DeepCopyInto(&c.ObjectMeta)
	return c
}

type dnsEndpointList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`
	Items           []DNSEndpoint `json:"items"`
}

func (l *dnsEndpointList) DeepCopyObject() runtime.Object {
	list := &dnsEndpointList{TypeMeta: l.TypeMeta}
	l.DeepCopyInto(&list.ListMeta)
	for i := range l.Items {
		list.Items = append(list.Items, *l.Items[i].DeepCopyObject().(*DNSEndpoint))
	}
	return list
}

// recordSet is one item of spec.endpoints.
type recordSet struct {
	DNSName          string     `json:"dnsName"`
	RecordType       string     `json:"recordType"`
	Targets          []string   `json:"targets"`
	RecordTTL        int64      `json:"recordTTL"`
	SetIdentifier    string     `json:"setIdentifier"`
	ProviderSpecific []property `json:"providerSpecific"`

	alias aliasChoice
}

type property struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

func dnsEndpoint(b *builder, obj *DNSEndpoint) {
	var spec struct {
		Endpoints []recordSet `json:"endpoints"`
	}
	// Decoding goes on past a field of the wrong type. So the names are still known,
	// and those that the object holds keep their records.
	var malformed *json.UnmarshalTypeError
	if errors.As(json.Unmarshal(obj.Spec, &spec), &malformed) {
		b.Refusal = claim.Problemf(v1alpha1.CauseInvalidTarget,
			"the field %s cannot be a %s; mend it", claim.Quote(strings.TrimSuffix("spec."+malformed.Field, ".")), malformed.Value)
	}
	b.AllOrNothing = b.options.StrictNames

	// A claim has one request for each name, with the sets of every type.
	var order []string
	byName := map[string][]recordSet{}
	for _, e := range spec.Endpoints {
		key := strings.TrimSpace(e.DNSName)
		if name, err := record.ParseName(key); err == nil {
			key = string(name)
		}
		if byName[key] == nil {
			order = append(order, key)
		}
		byName[key] = append(byName[key], e)
	}
	for _, name := range order {
		switch r := b.request(rawName{text: name}); {
		case r == nil:
		case malformed != nil:
			r.Refusal = b.Refusal
		default:
			sets, fault := b.endpointSets(byName[name])
			b.setRecords(r, sets, fault)
			b.applyItemProviders(r, byName[name])
		}
	}
}

// endpointSets pools the items of one name that have the same type and identifier.
func (b *builder) endpointSets(items []recordSet) ([]record.Set, error) {
	var pooled []recordSet
	for _, e := range items {
		e.RecordType = strings.ToUpper(e.RecordType)
		if e.alias = e.aliasChoice(); e.alias.alias {
			e.RecordType = string(record.CNAME)
		}
		same := func(p recordSet) bool { return p.RecordType == e.RecordType && p.SetIdentifier == e.SetIdentifier }
		if i := slices.IndexFunc(pooled, same); i >= 0 {
			pooled[i].Targets, pooled[i].alias = append(pooled[i].Targets, e.Targets...), pooled[i].alias.with(e.alias)
		} else if len(e.Targets) > 0 {
			pooled = append(pooled, e)
		}
	}

	var sets []record.Set
	for _, e := range pooled {
		set, err := b.parseSet(record.Type(e.RecordType), e.Targets)
		if err != nil {
			return nil, err
		}
		set.ID = e.SetIdentifier
		e.alias.applyTo(&set)
		if e.RecordTTL != 0 {
			set.TTL = ptr.Deref(b.readTTL(strconv.FormatInt(e.RecordTTL, 10)), 0)
		}
		sets = append(sets, set)
	}
	return sets, nil
}
