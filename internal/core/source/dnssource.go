package source

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// DefinitionFault is why a DNSSource is not Ready.
type DefinitionFault struct{ Reason, Message string }

// Define returns the kind that a DNSSource describes, or else why it describes none.
func Define(s *v1alpha1.DNSSource) (Kind, *DefinitionFault) {
	k := expressionKind(Kind{Name: qualified(s.Spec.Group, s.Spec.Kind), Group: s.Spec.Group, Flag: s.Name, DefinedBy: s.Name})
	if k.Group == "" && s.Spec.Kind == "Secret" {
		return k, &DefinitionFault{v1alpha1.ReasonInvalidKind, "spec.kind: what is read would reach Events and DNS, so Secrets are not; choose another kind"}
	}
	for _, known := range kinds {
		switch {
		case known.Name != k.Name && known.GroupKind() != k.GroupKind():
		case known.preset == nil:
			return k, &DefinitionFault{v1alpha1.ReasonInvalidKind, fmt.Sprintf("spec.kind: Zonesmith reads %s by itself; delete this DNSSource, and see --sources", known.GroupKind())}
		default:
			k.ExternalDNSFlag = known.ExternalDNSFlag
		}
	}
	var err error
	if k.expressions, err = compileExpressions(s.Spec); err != nil {
		return k, &DefinitionFault{v1alpha1.ReasonInvalidExpression, err.Error()}
	}
	if s.Spec.Version != "" {
		k.Versions = []string{s.Spec.Version}
	}
	spec, _ := json.Marshal(s.Spec) // It has only strings.
	k.Definition = s.Name + string(spec)
	return k, nil
}

// DefineAll returns the kinds that some DNSSources describe, and by name the faults of those that
// describe none. Of two for one kind, the older counts.
func DefineAll(sources []*v1alpha1.DNSSource) (defined []Kind, faults map[string]*DefinitionFault) {
	faults = map[string]*DefinitionFault{}
	takenBy := map[record.Kind]string{}
	for _, s := range slices.SortedFunc(slices.Values(sources), func(a, b *v1alpha1.DNSSource) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	}) {
		k, fault := Define(s)
		// A source with a fault keeps its kind, or a typing error would hand the objects to other expressions.
		if older, taken := takenBy[k.Name]; !taken {
			takenBy[k.Name] = s.Name
		} else if fault == nil {
			fault = &DefinitionFault{v1alpha1.ReasonInvalidKind, fmt.Sprintf("spec.kind: the older DNSSource %s reads %s already; join the two", older, k.Name)}
		}
		if faults[s.Name] = fault; fault == nil {
			defined = append(defined, k)
		}
	}
	return defined, faults
}

// redefine makes the inventory's kinds follow its DNSSources. The objects of a kind with new
// expressions stay until the kind is listed again, and what that list deletes is unexplained.
func (v *Inventory) redefine() []Update {
	var sources []*v1alpha1.DNSSource
	wanted := maps.Clone(v.presets)
	for _, it := range v.stores[KindDNSSource].items {
		s := it.object.(*v1alpha1.DNSSource)
		sources = append(sources, s)
		delete(wanted, qualified(s.Spec.Group, s.Spec.Kind))
	}
	defined, faults := DefineAll(sources)
	for _, k := range defined {
		wanted[k.Name] = k
	}
	v.sourceFaults, v.definitions = faults, v.definitions+1

	var updates []Update
	for name, s := range v.stores {
		next, stays := wanted[name]
		switch {
		case s.expressions == nil:
		case !stays || !next.SameResource(s.Kind):
			updates = append(updates, v.list(name, nil)...)
			delete(v.stores, name)
		case next.Definition != s.Definition:
			s.Kind, s.listed = next, false
		}
	}
	for name, k := range wanted {
		if v.stores[name] == nil {
			v.stores[name] = newKindStore(k, true)
		}
	}
	return updates
}

// SameResource reports whether two definitions of a kind are read from the same place, and differ
// at most in their expressions.
func (k Kind) SameResource(o Kind) bool {
	return (k.DefinedBy == "") == (o.DefinedBy == "") && slices.Equal(k.Versions, o.Versions)
}

// Definitions changes whenever a DNSSource does. [Inventory.Kinds] may then have changed too.
func (v *Inventory) Definitions() int { return v.definitions }

// SourceFaults has an item for each DNSSource, which is nil if it has no fault. It must not be modified.
func (v *Inventory) SourceFaults() map[string]*DefinitionFault { return v.sourceFaults }
