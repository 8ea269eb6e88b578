package marker

import (
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// oldFormTypes are the types that a marker in the old form can mark by itself. ExternalDNS
// lets it mark any type but AAAA, but by default never touches the others, so an MX or NS
// record beside such a marker is not ours to delete.
var oldFormTypes = []record.Type{record.A, record.CNAME, record.SRV}

// match is a marker that may belong to a given set.
type match struct {
	marker
	// unambiguous means that the marker can belong to no other set.
	unambiguous bool
}

// markersOf returns the markers of a set, in order of precedence: the marker for its type, the
// CNAME marker that ExternalDNS long wrote for an alias, and the old form.
func (z *zoneCopy) markersOf(set record.Set) (matches []match) {
	forms := []record.Type{set.Type, oldForm}
	if set.Type == record.A {
		forms = []record.Type{record.A, record.CNAME, oldForm}
	}
	for _, form := range forms {
		for _, m := range z.markersAt(z.markerName(recordKey{set.Name, form}), set.ID) {
			if keys := z.recordsMarkedBy(m); slices.Contains(keys, recordKey{set.Name, set.Type}) {
				matches = append(matches, match{m, len(keys) == 1})
			}
		}
	}
	return matches
}

// ownerOf returns what the markers say of a stored set.
func (z *zoneCopy) ownerOf(set record.Set) record.Owner {
	matches := z.markersOf(set)
	if len(matches) == 0 {
		matches = z.borrowedMarkers(set)
	}
	return z.effectiveLabels(matches).owner()
}

// borrowedMarkers returns, for an AAAA alias, the markers of the A alias to the same target. Before
// v0.16 ExternalDNS made the two for one dual-stack balancer, and marked them as one CNAME.
func (z *zoneCopy) borrowedMarkers(set record.Set) []match {
	if set.Type != record.AAAA || !set.Alias {
		return nil
	}
	twin := z.stored(recordKey{set.Name, record.A}, set.ID)
	if !twin.Alias || !slices.Equal(twin.Values(), set.Values()) {
		return nil
	}
	matches, current := z.markersOf(twin), z.markerName(recordKey{set.Name, record.A})
	if !slices.ContainsFunc(matches, func(m match) bool { return m.at != current }) {
		return nil
	}
	return matches
}

// effectiveLabels returns the labels of the first unambiguous marker. If there are several at
// that name, another owner's marker wins over ours.
func (z *zoneCopy) effectiveLabels(matches []match) labels {
	first := slices.IndexFunc(matches, func(m match) bool { return m.unambiguous })
	if first < 0 {
		return nil
	}
	for _, m := range matches[first:] {
		if m.unambiguous && m.at == matches[first].at && m.labels.get(ownerLabel) != z.ownerID {
			return m.labels
		}
	}
	return matches[first].labels
}

// recordsMarkedBy returns those of a marker's candidates that the zone confirms, or else the
// likeliest candidate. More than one means that the marker is ambiguous.
func (z *zoneCopy) recordsMarkedBy(m marker) (keys []recordKey) {
	candidates := z.candidates(m.at)
	if name := record.Name(m.labels.get(recordLabel)); name != "" {
		candidates = slices.DeleteFunc(candidates, func(key recordKey) bool { return key.name != name })
	}
	for _, candidate := range candidates {
		if key, ok := z.confirm(candidate, m); ok {
			keys = append(keys, key)
		}
	}
	if len(keys) > 0 || len(candidates) == 0 {
		return keys
	}
	if candidates[0].typ == oldForm {
		candidates[0], _ = z.oldFormRecord(candidates[0].name, m.id)
	}
	return candidates[:1]
}

// confirm reports whether the zone has a record for one of a marker's candidates, and returns
// that record. For a CNAME it may be an alias of type A.
func (z *zoneCopy) confirm(candidate recordKey, m marker) (recordKey, bool) {
	if candidate.typ == oldForm {
		return z.confirmOldForm(candidate.name, m)
	}
	if alias := (recordKey{candidate.name, record.A}); candidate.typ == record.CNAME && !z.has(candidate, m.id) {
		return alias, z.stored(alias, m.id).Alias
	}
	return candidate, z.has(candidate, m.id)
}

// confirmOldForm accepts a record that has no marker in the current form, or has one with the
// same labels: for years ExternalDNS wrote both forms.
func (z *zoneCopy) confirmOldForm(name record.Name, m marker) (recordKey, bool) {
	if key, ok := z.oldFormRecord(name, m.id); ok {
		if current := z.markersAt(z.markerName(key), m.id); len(current) == 0 || anyHasLabels(current, m.labels) {
			return key, true
		}
	}
	for _, t := range markedTypes {
		if key := (recordKey{name, t}); anyHasLabels(z.markersAt(z.markerName(key), m.id), m.labels) {
			return key, true
		}
	}
	return recordKey{}, false
}

// oldFormRecord returns the record that an old marker of this name stands for,
// or the name's A record if there is none.
func (z *zoneCopy) oldFormRecord(name record.Name, id string) (recordKey, bool) {
	for _, t := range oldFormTypes {
		if key := (recordKey{name, t}); z.has(key, id) {
			return key, true
		}
	}
	return recordKey{name, record.A}, false
}

func anyHasLabels(markers []marker, l labels) bool {
	return slices.ContainsFunc(markers, func(m marker) bool { return slices.Equal(m.labels, l) })
}
