package plan

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/internal/core/policy"
)

// QuotaUse counts, by zone, the names that are charged to a namespace's quota. Each item of names is
// all the holders of one name. As in the ledger, a name is not charged to a namespace that only shares
// it, nor if a rule without a quota admits it.
//
// The caller says who holds what, since a ledger that has read no backend gives each contested name to the oldest object.
func (r *Result) QuotaUse(namespace string, names [][]*Name) map[string]int {
	zones := make(map[string]*policy.Zone, len(r.Zones))
	for i, z := range r.Zones {
		zones[z.Name] = &r.Zones[i].Zone
	}
	used := map[string]int{}
	for _, holders := range names {
		var charged []string
		for _, n := range holders {
			for _, zone := range n.Zones {
				if n.Object.Namespace == namespace && !slices.Contains(charged, zone) && r.hasQuota(zones[zone], n) {
					charged = append(charged, zone)
				}
			}
		}
		for _, zone := range charged {
			if firstHolder(zones[zone], holders).Object.Namespace == namespace {
				used[zone]++
			}
		}
	}
	return used
}

func (r *Result) hasQuota(z *policy.Zone, n *Name) bool {
	asked, _ := n.askedOf(z.Name)
	quota, _ := z.AdmitHeld(r.namespaces[n.Object.Namespace], n.Name, asked)
	return quota != policy.NoQuota
}

// firstHolder returns the holder whose namespace has a name in a zone. The cluster does not say which
// that is, so it is taken to be the oldest of those that have let another's namespace in, or else the oldest.
func firstHolder(z *policy.Zone, holders []*Name) *Name {
	holders = slices.DeleteFunc(slices.Clone(holders), func(n *Name) bool { return !slices.Contains(n.Zones, z.Name) })
	namespaces := sets.New[string]()
	for _, n := range holders {
		namespaces.Insert(n.Object.Namespace)
	}
	sharing := slices.DeleteFunc(slices.Clone(holders), func(n *Name) bool {
		return !slices.ContainsFunc(n.sharedWith, func(other string) bool { return other != n.Object.Namespace && namespaces.Has(other) })
	})
	if len(sharing) > 0 && !z.MergeAlways {
		holders = sharing
	}
	return slices.MinFunc(holders, func(a, b *Name) int { return cmp.Or(a.created.Compare(b.created), a.ID().Compare(b.ID())) })
}
