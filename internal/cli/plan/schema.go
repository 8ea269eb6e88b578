package plan

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/manifest"
)

// No API server has seen a manifest. This file warns of what one would refuse, or would drop in silence.

// checkName warns of a field of the metadata that the API server would refuse.
func (r *fileReader) checkName(o manifest.Object, field, value string, faults func(string) []string) {
	if value != "" && len(faults(value)) > 0 {
		r.warn("%s: %s: a cluster refuses the %s %.300q; use a short one of lower-case letters, digits and hyphens", o.WhereIs(manifest.Path{"metadata", field}), o.Kind, field, value)
	}
}

// checkDNSName warns of a DNSName that lacks what the CRD requires. The API server refuses such an
// object, so the ledger has no rule against it and would call its names Pending or Published.
func (r *fileReader) checkDNSName(o manifest.Object, name *v1alpha1.DNSName) {
	refuse := func(path manifest.Path, remedy string) {
		r.warn("%s: DNSName: a cluster refuses this %s; %s", o.WhereIs(path), path, remedy)
	}
	if len(name.Spec.Hostnames) == 0 {
		refuse(manifest.Path{"spec", "hostnames"}, "list at least one name")
	}
	if (name.Spec.ServiceRef != nil) == (len(name.Spec.Records) > 0) {
		refuse(manifest.Path{"spec"}, "give either serviceRef or records")
	}
	if i := slices.IndexFunc(name.Spec.Records, func(set v1alpha1.Records) bool { return len(set.Values) == 0 }); i >= 0 {
		refuse(manifest.Path{"spec", "records", i, "values"}, "list at least one value")
	}
}

// checkDNSEndpoint warns of fields that ExternalDNS's CRD lacks. The API server may drop them
// in silence. A value of the wrong type is left to the verdicts.
func (r *fileReader) checkDNSEndpoint(o manifest.Object) {
	var fields struct {
		Spec struct {
			Endpoints []struct {
				DNSName          any `json:"dnsName"`
				RecordType       any `json:"recordType"`
				Targets          any `json:"targets"`
				RecordTTL        any `json:"recordTTL"`
				SetIdentifier    any `json:"setIdentifier"`
				Labels           any `json:"labels"`
				ProviderSpecific []struct {
					Name  any `json:"name"`
					Value any `json:"value"`
				} `json:"providerSpecific"`
			} `json:"endpoints"`
		} `json:"spec"`
		metav1.TypeMeta `json:",inline"`
		Metadata        any `json:"metadata"`
		Status          any `json:"status"`
	}
	for _, fault := range o.Fill(&fields) {
		r.warn("%s", o.Describe(fault))
	}
}
