package policy

import (
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// ExternalGrant is what a system outside Zonesmith grants a namespace. The zero
// value is unknown, which is not empty: it grants nothing, and takes nothing away.
type ExternalGrant struct {
	Known bool
	// Zones are the IDs that the system knows them by.
	Zones []string
	// Fault tells the namespace why the grant, or one of its zones, cannot be read.
	Fault string

	// provisional makes an unknown grant cover every zone, for names that are held already.
	provisional bool
}

// Equal reports whether two grants say the same.
func (g ExternalGrant) Equal(o ExternalGrant) bool {
	return g.Known == o.Known && g.Fault == o.Fault && slices.Equal(g.Zones, o.Zones)
}

func (g ExternalGrant) covers(zoneID string) bool {
	return zoneID != "" && (g.provisional || slices.Contains(g.Zones, zoneID))
}

// FollowsExternalGrants reports whether one of the zone's rules admits the namespaces that an external grant names.
func (z *Zone) FollowsExternalGrants() bool {
	return slices.ContainsFunc(z.Rules, func(r Rule) bool { return r.externalID != "" })
}

// AdmitHeld is Admit for a name that the namespace holds already. While the
// namespace's external grant is unknown, it presumes that the grant still covers the zone.
func (z *Zone) AdmitHeld(ns Namespace, name record.Name, sets []record.Set) (Quota, *Denial) {
	return z.Admit(ns.Holding(), name, sets)
}

// Holding returns the namespace as AdmitHeld judges it.
func (ns Namespace) Holding() Namespace {
	ns.External.provisional = !ns.External.Known
	return ns
}
