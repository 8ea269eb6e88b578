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
	// Unpublished has the worst first, and leaves out names that are only being written.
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
// that nothing is known about yet.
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
	slices.SortFunc(names, func(a, b Unpublished) int {
		return cmp.Or(cmp.Compare(b.Severity(), a.Severity()), a.Object.Compare(b.Object),
			cmp.Compare(a.Name, b.Name), cmp.Compare(a.Message, b.Message))
	})
	grants := l.grants(ns)
	return Access{grants, allowedDomains(grants), names, ns.targets(), l.danglingNames(namespace)}, true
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
