package ledger

import (
	"cmp"
	"maps"
	"slices"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Access is what a namespace may use, and which of its names are not published.
type Access struct {
	Grants         []v1alpha1.Grant
	AllowedDomains []string
	// Unpublished leaves out names that are only being written.
	Unpublished []Unpublished
	// Targets are those of the steered names.
	Targets  []v1alpha1.TargetStatus
	Dangling []DanglingName
}

// Unpublished is the verdict on a name of an object.
type Unpublished struct {
	Object record.Object
	claim.Verdict
}

// Access has no answer for a namespace that the ledger does not know, or one with a name
// that nothing is known about yet. The caller has the answer sorted.
func (l *Ledger) Access(namespace string) (_ Access, ok bool) {
	ns := l.namespaces[namespace]
	if ns == nil || !ns.known || ns.removed {
		return Access{}, false
	}
	var names []Unpublished
	for c := range ns.withUnpublished {
		for _, v := range c.verdicts() {
			switch {
			case v.Cause == v1alpha1.CauseSyncing:
				return Access{}, false
			case !v.None() && v.Cause != v1alpha1.CauseWriting:
				names = append(names, Unpublished{c.Object, v})
			}
		}
	}
	var targets []v1alpha1.TargetStatus
	for b := range ns.members {
		targets = append(targets, b.member.statuses...)
	}
	grants := l.grants(ns)
	return Access{grants, allowedDomains(grants), names, targets, l.danglingNames(namespace)}, true
}

// Sort puts the worst of Unpublished first, and in Targets the names with a failing one. The lists can
// be long, and this needs no ledger, so no change need wait for it.
func (a Access) Sort() {
	slices.SortFunc(a.Unpublished, func(a, b Unpublished) int {
		return cmp.Or(cmp.Compare(b.Severity(), a.Severity()), a.Object.Compare(b.Object),
			cmp.Compare(a.Name, b.Name), cmp.Compare(a.Message, b.Message))
	})
	order := map[string]int{}
	for _, t := range a.Targets {
		if Failing(t) {
			order[t.Name] = -1
		}
	}
	slices.SortFunc(a.Targets, func(a, b v1alpha1.TargetStatus) int {
		return cmp.Or(order[a.Name]-order[b.Name], cmp.Compare(a.Name, b.Name), cmp.Compare(a.Zone, b.Zone), cmp.Compare(a.Cluster, b.Cluster),
			cmp.Compare(a.Target, b.Target), cmp.Compare(a.Object.Kind, b.Object.Kind), cmp.Compare(a.Object.Name, b.Object.Name))
	})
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

// AllowedDomains returns the domains that a namespace may use. It has no answer
// while the namespace's external grant is unknown.
func (l *Ledger) AllowedDomains(namespace string) (_ []string, ok bool) {
	ns := l.namespaces[namespace]
	if ns == nil || ns.removed || !ns.External.Known {
		return nil, false
	}
	return allowedDomains(l.grants(ns)), true
}
