package plan

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
)

// Shared returns the namespaces of each name that several of them ask for.
func (r *Result) Shared() map[record.Name][]string {
	shared := map[record.Name][]string{}
	for _, n := range r.Names {
		if len(n.Zones) > 0 && !slices.Contains(shared[n.Name], n.Object.Namespace) {
			shared[n.Name] = append(shared[n.Name], n.Object.Namespace)
		}
	}
	maps.DeleteFunc(shared, func(_ record.Name, namespaces []string) bool { return len(namespaces) < 2 })
	return shared
}

// TightestGrants returns, by zone, the narrowest rules that admit each namespace's
// published and pending names. Wildcards and the apex get rules of their own, so that
// they widen no other.
func (r *Result) TightestGrants() map[string][]v1alpha1.AllowRule {
	grants := map[string][]v1alpha1.AllowRule{}
	for _, z := range r.Zones {
		byNamespace := map[string][]Name{}
		for _, n := range r.Names {
			if slices.Contains(n.Zones, z.Name) && (n.Outcome == v1alpha1.Published || n.Outcome == v1alpha1.Pending) {
				byNamespace[n.Object.Namespace] = append(byNamespace[n.Object.Namespace], n)
			}
		}
		for _, namespace := range slices.Sorted(maps.Keys(byNamespace)) {
			for _, kind := range []v1alpha1.AllowRule{{}, {Wildcards: true}, {Apex: true}, {Wildcards: true, Apex: true}} {
				if rule := tightest(kind, z, byNamespace[namespace]); rule.Subdomains != nil {
					if rule.Nodes = namespace == ""; !rule.Nodes {
						rule.Namespaces = []string{namespace}
					}
					grants[z.Name] = append(grants[z.Name], rule)
				}
			}
		}
	}
	return grants
}

// tightest completes a rule for those of the names that need just its two switches.
func tightest(rule v1alpha1.AllowRule, z zoneset.Zone, names []Name) v1alpha1.AllowRule {
	roots, types := sets.New[record.Name](), sets.New[v1alpha1.RecordType]()
	for _, n := range names {
		root := n.Name.Base(z.Domain)
		if n.Name.IsWildcard() != rule.Wildcards || (root == z.Domain) != rule.Apex {
			continue
		}
		if root.IsWildcard() {
			root = root.Parent()
		}
		asked, _ := n.askedOf(z.Name)
		if roots.Insert(root); len(asked) == 0 {
			types.Insert("A", "AAAA", "CNAME")
		}
		for _, s := range asked {
			types.Insert(v1alpha1.RecordType(s.Type))
		}
	}
	for _, root := range sets.List(roots) {
		above := root.Parent()
		for above != "" && !roots.Has(above) {
			above = above.Parent()
		}
		if above == "" {
			rule.Subdomains = append(rule.Subdomains, string(root))
		}
	}
	rule.RecordTypes = sets.List(types)
	return rule
}
