package policy

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// ListsBase reports whether a rule that admits the sets of an underscore name has the very base
// name among its subdomains. That is the admin's word that the namespace may speak for it.
func (z *Zone) ListsBase(ns Namespace, name record.Name, sets []record.Set) bool {
	listing := Zone{Domain: z.Domain}
	for _, r := range z.Rules {
		if slices.Contains(r.subdomainsFor(ns), name.Base(z.Domain)) {
			listing.Rules = append(listing.Rules, r)
		}
	}
	_, denial := listing.AdmitHeld(ns, name, sets)
	return denial == nil
}

// OnlyFor reports whether the zone's rules can admit no other namespace, whatever its labels.
func (z *Zone) OnlyFor(namespace string) bool {
	return !slices.ContainsFunc(z.Rules, func(r Rule) bool {
		_, selects := r.selector.Requirements()
		only, exact := r.selector.RequiresExactMatch(corev1.LabelMetadataName)
		return r.nodes || r.externalID != "" || selects && (!exact || only != namespace) ||
			slices.ContainsFunc(r.namespaces, func(other string) bool { return other != namespace })
	})
}
