package marker

import (
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// oldFormTypes are what a marker in the old form can stand for on its own.
// ExternalDNS lets it stand for any type but AAAA, but by default never touches
// the others: somebody's MX or NS beside such a marker is not ours to delete.
var oldFormTypes = []record.Type{record.A, record.CNAME, record.SRV}

// link is a marker that may be about a given set.
type link struct {
	marker
	// certain means that it is about no other.
	certain bool
}

// markersOf returns the markers of a set in the order in which they count: the
// one for its type, the one that ExternalDNS long wrote for an alias, the old one.
func (z *zone) markersOf(set record.Set) (links []link) {
	forms := []record.Type{set.Type, oldForm}
	if set.Type == record.A {
		forms = []record.Type{record.A, record.CNAME, oldForm}
	}
	for _, form := range forms {
		for _, m := range z.markersAt(z.place(subject{set.Name, form}), set.ID) {
			if subjects := z.subjectsOf(m); slices.Contains(subjects, subject{set.Name, set.Type}) {
				links = append(links, link{m, len(subjects) == 1})
			}
		}
	}
	return links
}

// inForce returns what the first certain marker says. Where several stand at one
// name, another owner's counts before ours.
func (z *zone) inForce(links []link) labels {
	first := slices.IndexFunc(links, func(l link) bool { return l.certain })
	if first < 0 {
		return nil
	}
	for _, l := range links[first:] {
		if l.certain && l.at == links[first].at && l.labels.get(ownerLabel) != z.ownerID {
			return l.labels
		}
	}
	return links[first].labels
}

// subjectsOf returns the readings of a marker that the zone bears out, or else
// the likeliest. With more than one, the marker proves nothing.
func (z *zone) subjectsOf(m marker) (subjects []subject) {
	readings := z.readings(m.at)
	if name := record.Name(m.labels.get(recordLabel)); name != "" {
		readings = slices.DeleteFunc(readings, func(s subject) bool { return s.name != name })
	}
	for _, reading := range readings {
		if s, ok := z.bearsOut(reading, m); ok {
			subjects = append(subjects, s)
		}
	}
	if len(subjects) > 0 || len(readings) == 0 {
		return subjects
	}
	if readings[0].typ == oldForm {
		readings[0], _ = z.oldFormRecord(readings[0].name, m.id)
	}
	return readings[:1]
}

// bearsOut returns the record that speaks for one reading of a marker.
func (z *zone) bearsOut(reading subject, m marker) (subject, bool) {
	if reading.typ == oldForm {
		return z.bearsOutOldForm(reading.name, m)
	}
	if alias := (subject{reading.name, record.A}); reading.typ == record.CNAME && !z.has(reading, m.id) {
		return alias, z.stored(alias, m.id).Alias
	}
	return reading, z.has(reading, m.id)
}

// bearsOutOldForm accepts a record that has no other marker, and one whose
// marker says the same: for years ExternalDNS wrote both forms.
func (z *zone) bearsOutOldForm(name record.Name, m marker) (subject, bool) {
	if s, ok := z.oldFormRecord(name, m.id); ok {
		if current := z.markersAt(z.place(s), m.id); len(current) == 0 || anySays(current, m.labels) {
			return s, true
		}
	}
	for _, t := range markedTypes {
		if s := (subject{name, t}); anySays(z.markersAt(z.place(s), m.id), m.labels) {
			return s, true
		}
	}
	return subject{}, false
}

// oldFormRecord returns the record that an old marker of this name stands for,
// or the name's A record if there is none.
func (z *zone) oldFormRecord(name record.Name, id string) (subject, bool) {
	for _, t := range oldFormTypes {
		if s := (subject{name, t}); z.has(s, id) {
			return s, true
		}
	}
	return subject{name, record.A}, false
}

func anySays(markers []marker, l labels) bool {
	return slices.ContainsFunc(markers, func(m marker) bool { return slices.Equal(m.labels, l) })
}
