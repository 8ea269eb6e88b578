package open

import (
	"slices"

	"github.com/zonesmith/zonesmith/internal/backend/nsx"
)

// SameRecords reports whether two zones' backends lead to the same records.
func (in Inputs) SameRecords(other Inputs) bool {
	if in.Backend.Builtin != nil && other.Backend.Builtin != nil {
		return in.Domain == other.Domain && in.View == other.View
	}
	places := other.kind().places()
	return in.Domain == other.Domain && slices.ContainsFunc(in.kind().places(), func(p string) bool { return slices.Contains(places, p) })
}

// WithoutAdoption returns inputs for a backend that passes nobody else's records
// off as ours, and the owner IDs that those records then have.
func (in Inputs) WithoutAdoption() (_ Inputs, adopted []string) {
	if spec := in.Backend.NSX; spec != nil && spec.AdoptCluster != "" {
		adopted = append(adopted, nsx.OperatorOwnerID(spec.AdoptCluster))
		in.Backend.NSX = spec.DeepCopy()
		in.Backend.NSX.AdoptCluster = ""
	}
	return in, adopted
}
