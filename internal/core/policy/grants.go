package policy

import (
	"slices"

	"k8s.io/utils/ptr"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

// Grants returns the zone's rules as they apply to one namespace. They say
// nothing of other namespaces.
func (z *Zone) Grants(ns Namespace) []v1alpha1.Grant {
	selection := z.Select
	if selection != nil && len(selection.Namespaces) > 0 {
		if ns.Name != "" && !slices.Contains(selection.Namespaces, ns.Name) {
			return nil
		}
		selection = new(*selection)
		selection.Namespaces = nil
	}
	var grants []v1alpha1.Grant
	for i := range z.Rules {
		r := &z.Rules[i]
		if !r.appliesTo(ns) {
			continue
		}
		g := v1alpha1.Grant{
			Zone:          z.Name,
			Domain:        string(z.Domain),
			View:          z.View,
			Subdomains:    retype[string](r.subdomainsFor(ns)),
			Wildcards:     r.wildcards,
			Apex:          r.apex,
			RecordTypes:   retype[v1alpha1.RecordType](r.types),
			TargetDomains: retype[string](r.targetDomains),
			Select:        selection,
			Targets:       z.Targets,
		}
		for _, prefix := range r.targetCIDRs {
			g.TargetCIDRs = append(g.TargetCIDRs, v1alpha1.CIDR(prefix.String()))
		}
		if r.probes != nil {
			g.Probes = r.probes.spec
		}
		if r.quota != NoQuota {
			g.MaxNames = ptr.To(int32(r.quota))
		}
		grants = append(grants, g)
	}
	return grants
}

func retype[To, From ~string](from []From) []To {
	var to []To
	for _, s := range from {
		to = append(to, To(s))
	}
	return to
}
