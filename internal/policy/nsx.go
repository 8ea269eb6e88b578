package policy

import (
	"slices"

	"github.com/zonesmith/zonesmith/internal/record"
)

// NSXGrant is what a namespace's VPCNetworkConfiguration says. The zero value is
// unknown, which is not empty: it grants nothing, and takes nothing away.
type NSXGrant struct {
	Known     bool
	ZonePaths []string
	// Fault tells the namespace why the grant, or one of its zones, cannot be read.
	Fault string

	// presumed makes it cover every zone.
	presumed bool
}

// Equal reports whether two grants say the same.
func (g NSXGrant) Equal(o NSXGrant) bool {
	return g.Known == o.Known && g.Fault == o.Fault && slices.Equal(g.ZonePaths, o.ZonePaths)
}

func (g NSXGrant) covers(zonePath string) bool {
	return zonePath != "" && (g.presumed || slices.Contains(g.ZonePaths, zonePath))
}

// FollowsNSX reports whether one of the zone's rules has nsxGrants.
func (z *Zone) FollowsNSX() bool {
	return slices.ContainsFunc(z.Rules, func(r Rule) bool { return r.nsxZonePath != "" })
}

// AdmitHeld is Admit for a name that the namespace holds already. While its NSX
// grant is unknown, that is presumed to cover the zone still.
func (z *Zone) AdmitHeld(ns Namespace, name record.Name, sets []record.Set) (Quota, *Denial) {
	ns.NSX.presumed = !ns.NSX.Known
	return z.Admit(ns, name, sets)
}
