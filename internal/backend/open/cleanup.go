package open

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend/nsx"
)

// CheckOneBackend does the schema's job for a manifest that no API server has seen.
func CheckOneBackend(spec *v1alpha1.Backend) error {
	var members map[string]json.RawMessage
	data, err := json.Marshal(spec)
	if err == nil {
		err = json.Unmarshal(data, &members)
	}
	if err == nil && spec != nil && len(members) != 1 {
		return errors.New("spec.backend must have exactly one member")
	}
	return err
}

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
