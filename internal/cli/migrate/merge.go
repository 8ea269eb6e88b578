package migrate

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

// addZones adds those of one installation. Several installations can write to one zone at a
// provider, but only one DNSZone can, so such zones are merged.
func (r *Result) addZones(t *translation) {
	had := len(r.Zones)
	for _, zone := range t.Zones {
		i := slices.IndexFunc(r.Zones[:had], func(z v1alpha1.DNSZone) bool { return isFilledIn(z.Spec) && t.config.SameRecords(z.Spec, zone.Spec) })
		if i < 0 {
			r.Zones = append(r.Zones, *zone.DeepCopy())
			continue
		}
		into := &r.Zones[i]
		if conflict := merge(&into.Spec, zone.Spec); conflict != "" {
			t.report("provider", Unsupported, fmt.Sprintf("the DNSZone %s has this zone for another Deployment, with %s; edit it to suit both", into.Name, conflict))
		} else if zone.Spec.Markers.OwnerID != into.Spec.Markers.OwnerID {
			t.report("txt-owner-id", Differs, fmt.Sprintf("markers.previousOwnerIDs of the DNSZone %s, which rewrites the markers with its own owner ID", into.Name))
		}
	}
	if len(r.Zones) == had {
		t.Secrets = slices.DeleteFunc(t.Secrets, func(s Secret) bool { return !s.forSidecar })
	}
}

func isFilledIn(spec v1alpha1.DNSZoneSpec) bool {
	text, _ := json.Marshal(spec.Backend) // It has only strings and numbers.
	return !strings.Contains(string(text), strings.Trim(placeholder, "<>"))
}

// merge makes a zone do the work of another too. If the result would publish what neither did, it
// changes nothing, and says what they differ in.
func merge(into *v1alpha1.DNSZoneSpec, more v1alpha1.DNSZoneSpec) (conflict string) {
	a, b := into.Markers, more.Markers
	selection, joined := joinSelect(*into.Select, *more.Select)
	switch {
	case !reflect.DeepEqual([]*string{a.Prefix, a.Suffix, a.WildcardReplacement}, []*string{b.Prefix, b.Suffix, b.WildcardReplacement}),
		(a.EncryptionKeyRef == nil) != (b.EncryptionKeyRef == nil):
		return "another form of markers"
	case !joined:
		return "filters that one select cannot join with these"
	case !reflect.DeepEqual(into.Targets, more.Targets):
		return "other targets"
	case into.NameTemplate != more.NameTemplate || into.CombineNameTemplate != more.CombineNameTemplate:
		return "another template"
	case *into.DefaultTTL != *more.DefaultTTL:
		return "another TTL"
	case into.Paused != more.Paused:
		return "another --dry-run"
	case into.Backend.Cloudflare != nil && into.Backend.Cloudflare.Proxied != more.Backend.Cloudflare.Proxied:
		return "another --cloudflare-proxied"
	}
	into.Select = &selection
	for _, rule := range more.Allow {
		if !slices.ContainsFunc(into.Allow, func(known v1alpha1.AllowRule) bool { return reflect.DeepEqual(known, rule) }) {
			into.Allow = append(into.Allow, rule)
		}
	}
	a.PreviousOwnerIDs = slices.DeleteFunc(union(a.PreviousOwnerIDs, append(b.PreviousOwnerIDs, b.OwnerID)), func(id v1alpha1.OwnerID) bool { return id == a.OwnerID })
	return ""
}

// joinSelect returns the select that takes just what either of two takes, if there is one.
func joinSelect(a, b v1alpha1.ZoneSelect) (v1alpha1.ZoneSelect, bool) {
	a, b = withIdleFieldsOf(a, b), withIdleFieldsOf(b, a)
	for _, field := range []func(*v1alpha1.ZoneSelect) *[]string{
		func(s *v1alpha1.ZoneSelect) *[]string { return &s.Kinds },
		func(s *v1alpha1.ZoneSelect) *[]string { return &s.Namespaces },
		func(s *v1alpha1.ZoneSelect) *[]string { return &s.IngressClasses },
		func(s *v1alpha1.ZoneSelect) *[]string { return &s.Gateways },
	} {
		var both []string // An empty list takes all.
		if len(*field(&a)) > 0 && len(*field(&b)) > 0 {
			both = union(*field(&a), *field(&b))
		}
		x, y := a, b
		if *field(&x), *field(&y) = both, both; reflect.DeepEqual(x, y) {
			return x, true
		}
	}
	return a, false
}

// withIdleFieldsOf gives a select the other's fields for the kinds that it does not take.
func withIdleFieldsOf(s, other v1alpha1.ZoneSelect) v1alpha1.ZoneSelect {
	if !slices.Contains(s.Kinds, "service") {
		s.ServiceTypes = other.ServiceTypes
	}
	if !slices.Contains(s.Kinds, "ingress") {
		s.IngressClasses, s.IngressHosts = other.IngressClasses, other.IngressHosts
	}
	if !slices.ContainsFunc(s.Kinds, usesGateways) {
		s.Gateways, s.GatewaySelector = other.Gateways, other.GatewaySelector
	}
	return s
}
