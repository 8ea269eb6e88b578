package zonefile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend/marker"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// The DNSName schema's limits for one type.
const (
	maxValues      = 1000
	maxValueLength = 16384
)

// Manifests is the result of an import. The zone admits all the names.
type Manifests struct {
	Names []v1alpha1.DNSName
	// Zone is nil if the domain is not known.
	Zone *v1alpha1.DNSZone
	// Types are those that the names have, sorted.
	Types []v1alpha1.RecordType
	// Notes are in the order of the file's lines.
	Notes []Note
}

// Describe returns what the backend of a zone can store.
type Describe func(v1alpha1.DNSZone) (record.Abilities, error)

// fileSet is the records of one set, in the order of the file.
type fileSet struct {
	records     []*fileRecord
	annotations annotations
	// Set has no targets until the set has been checked.
	record.Set
}

func (s *fileSet) first() *fileRecord { return s.records[0] }

func (s *fileSet) ttl() ttl {
	if s.Alias && s.annotations.hasPrefix(awsPrefix) {
		return noTTL // An alias in Route 53 has that of its target.
	}
	return s.first().ttl
}

// importer has the sets that are still to be published, by name.
type importer struct {
	Zone
	notes notes
	sets  map[record.Name][]*fileSet
	// delegated and redirected are the names that the file gives NS records and a DNAME. They
	// hide the names below them even if those records are left out.
	delegated, redirected map[record.Name]bool
	abilities             record.Abilities
	annotationReader      annotationReader
}

// Import makes the DNSNames that publish the zone from a namespace, which may be empty, and
// the DNSZone that they need.
func (z Zone) Import(namespace string, describe Describe) (Manifests, error) {
	im := &importer{
		Zone: z, sets: map[record.Name][]*fileSet{},
		delegated: map[record.Name]bool{}, redirected: map[record.Name]bool{},
		abilities:        record.Abilities{Types: publishable, Aliases: true, SetIDs: true},
		annotationReader: newAnnotationReader(),
	}
	im.groupRecords()

	var m Manifests
	if z.Domain != "" {
		if _, err := policy.ParseDomain(string(z.Domain)); err != nil {
			return m, fmt.Errorf("no DNSZone can have the file's domain: %w", err)
		}
		var err error
		m.Zone = im.impliedZone()
		if im.abilities, err = describe(*m.Zone); err != nil {
			return m, err
		}
	}

	// A delegation is checked before its glue, which has a longer name.
	names := slices.Sorted(maps.Keys(im.sets))
	for _, name := range slices.SortedStableFunc(slices.Values(names), func(a, b record.Name) int { return cmp.Compare(len(a), len(b)) }) {
		im.checkName(name)
	}
	var planned []*plannedDNSName
	for _, name := range names {
		planned = append(planned, im.planDNSNames(name)...)
	}
	m.Names = dnsNames(planned, namespace)
	m.Types = typesOf(planned)
	if m.Zone != nil {
		allow(m.Zone, planned, namespace)
	}
	m.Notes = sortNotes(slices.Concat(z.notes, im.notes.list))
	return m, nil
}

// groupRecords makes sets of the records that have no fault of their own.
func (im *importer) groupRecords() {
	byKey := map[setKey]*fileSet{}
	var markers []*fileRecord
	for _, r := range im.records {
		if r.name.Within(im.Domain) {
			im.delegated[r.name] = im.delegated[r.name] || r.typ == record.NS && r.name != im.Domain
			im.redirected[r.name] = im.redirected[r.name] || r.typ == record.DNAME
		}
		_, isShare := marker.SharedName(r.name)
		switch why := im.whyInvalid(r); {
		case isShare:
			im.notes.addRoutine(r.at, "Left out %s: the name is kept for share records", r)
		case r.typ == record.SOA && r.fault == nil:
			im.notes.addRoutine(r.at, "Left out %s: it belongs to the zone's servers", r)
		case r.fault == nil && slices.Contains(aliasTypes, r.typ):
			im.notes.add(r.at, "Left out %s ALIAS or the like: only its provider knows the type; ask for a CNAME in its place", r.name)
		case r.typ == record.TXT && strings.Contains(r.value, "heritage=external-dns"):
			markers = append(markers, r)
		case why != "":
			im.notes.leaveOut(why, r)
		default:
			s := byKey[r.key()]
			if s == nil {
				s = &fileSet{Set: record.Set{Name: r.name, Type: r.typ}, annotations: maps.Clone(r.annotations)}
				byKey[r.key()], im.sets[r.name] = s, append(im.sets[r.name], s)
			}
			s.records = append(s.records, r)
		}
	}
	for _, r := range markers {
		if byKey[r.key()] != nil {
			im.notes.addRoutine(r.at, "Left out a part of %s: it is a marker", r)
		} else {
			im.notes.addRoutine(r.at, "Left out %s: it is a marker", r)
		}
	}
}

// whyInvalid says why no DNSName can have a record, if none can.
func (im *importer) whyInvalid(r *fileRecord) string {
	switch _, err := record.ParseName(string(r.name)); {
	case r.fault != nil:
		return r.fault.Error()
	case r.typ == "DNSKEY":
		return "the keys of a signed zone are not imported; remove the DS records from the parent zone before the move"
	case !slices.Contains(publishable, r.typ):
		return "Zonesmith does not publish this type"
	case err != nil:
		return err.Error()
	case !r.name.Within(im.Domain):
		return "it lies outside " + string(im.Domain)
	case len(r.value) > maxValueLength:
		return fmt.Sprintf("its value is longer than the %d characters that a DNSName takes", maxValueLength)
	}
	return ""
}

func isAddress(t record.Type) bool { return t == record.A || t == record.AAAA }

// find returns a name's first set of a type, or nil.
func (im *importer) find(name record.Name, t record.Type) *fileSet {
	if i := slices.IndexFunc(im.sets[name], func(s *fileSet) bool { return s.Type == t }); i >= 0 {
		return im.sets[name][i]
	}
	return nil
}

// leaveOutIf leaves out each set of a name for which why gives a reason.
func (im *importer) leaveOutIf(name record.Name, why func(*fileSet) string) {
	var kept []*fileSet
	for _, s := range im.sets[name] {
		if reason := why(s); reason != "" {
			im.notes.leaveOut(reason, s.records...)
		} else {
			kept = append(kept, s)
		}
	}
	im.sets[name] = kept
}
