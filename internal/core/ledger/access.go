package ledger

import (
	"cmp"
	"maps"
	"slices"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// maxUnpublished bounds the list in a DNSAccess.
const maxUnpublished = 100

// Access returns a namespace's grants and its names that are not published. It
// has no answer for a namespace that it does not know, or one with a name that
// nothing is known about yet.
func (l *Ledger) Access(namespace string) (_ v1alpha1.DNSAccessStatus, ok bool) {
	ns := l.namespaces[namespace]
	if ns == nil || !ns.known || ns.removed {
		return v1alpha1.DNSAccessStatus{}, false
	}
	status := v1alpha1.DNSAccessStatus{Grants: l.grants(ns)}
	status.AllowedDomains = allowedDomains(status.Grants)

	type unpublished struct {
		object record.Object
		claim.Verdict
	}
	var names []unpublished
	for c := range ns.suspects {
		before := len(names)
		for _, v := range c.verdicts() {
			switch {
			case v.Cause == v1alpha1.CauseSyncing:
				return v1alpha1.DNSAccessStatus{}, false
			case !v.None() && v.Cause != v1alpha1.CauseWriting:
				names = append(names, unpublished{c.Object, v})
			}
		}
		if len(names) == before {
			ns.suspects.Delete(c)
		}
	}
	slices.SortFunc(names, func(a, b unpublished) int {
		return cmp.Or(cmp.Compare(b.Severity(), a.Severity()), a.object.Compare(b.object),
			cmp.Compare(a.Name, b.Name), cmp.Compare(a.Message, b.Message))
	})

	counts := map[v1alpha1.Outcome]int32{}
	for i, n := range names {
		counts[n.Outcome()]++
		if i < maxUnpublished {
			status.Unpublished = append(status.Unpublished, v1alpha1.UnpublishedName{
				Name:    string(n.Name),
				Object:  v1alpha1.ObjectRef{Kind: string(n.object.Kind), Name: n.object.Name},
				Outcome: n.Outcome(),
				Cause:   n.Cause,
				Message: n.Message,
			})
		}
	}
	status.Refused, status.Pending, status.Skipped = counts[v1alpha1.Refused], counts[v1alpha1.Pending], counts[v1alpha1.Skipped]
	return status, true
}

func (l *Ledger) grants(ns *namespace) []v1alpha1.Grant {
	var grants []v1alpha1.Grant
	for _, name := range slices.Sorted(maps.Keys(l.zones)) {
		grants = append(grants, l.zones[name].Grants(ns.Namespace)...)
	}
	return grants
}

func allowedDomains(grants []v1alpha1.Grant) []string {
	var domains []string
	for _, g := range grants {
		domains = append(domains, g.Subdomains...)
	}
	slices.Sort(domains)
	return slices.Compact(domains)
}
