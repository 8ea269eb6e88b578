package zonefile

import (
	"fmt"
	"maps"
	"slices"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// checkName leaves out the sets of a name that the backend or the ledger would refuse, and
// those that the old server did not answer with.
func (im *importer) checkName(name record.Name) {
	im.leaveOutIf(name, im.whyUnstorable)

	cut, redirects := im.cutAbove(name)
	servers := im.find(cut, record.NS)
	im.leaveOutIf(name, func(s *fileSet) string {
		switch {
		case cut == "":
			return ""
		case redirects:
			return fmt.Sprintf("%s has a DNAME, which hides the names below it", cut)
		case name == cut && (s.Type == record.NS || s.Type == record.DS):
			return ""
		case isAddress(s.Type) && servers != nil && servers.Has(name.FQDN()):
			return "" // It is glue.
		}
		return fmt.Sprintf("%s is delegated to other servers", cut)
	})

	hasServers := im.find(name, record.NS) != nil
	hasOthers := slices.ContainsFunc(im.sets[name], func(s *fileSet) bool { return s.Type != record.DS && !s.isTrueCNAME() })
	im.leaveOutIf(name, func(s *fileSet) string {
		switch {
		case s.Type == record.DS && !hasServers:
			return "the name has no NS records"
		case s.isTrueCNAME() && hasOthers:
			return "a DNSName cannot have a CNAME beside other records"
		}
		return ""
	})
}

// isTrueCNAME is false for an alias, which a backend also makes of a CNAME at the apex.
func (s *fileSet) isTrueCNAME() bool { return s.Type == record.CNAME && !s.Alias }

// cutAbove returns the topmost name that takes a name out of the zone's answers: a delegation
// at or above it, or a DNAME above it. It is empty if there is none.
func (im *importer) cutAbove(name record.Name) (cut record.Name, redirects bool) {
	for above := name; above != ""; above = above.Parent() {
		switch {
		case im.delegated[above]:
			cut, redirects = above, false
		case im.redirected[above] && above != name:
			cut, redirects = above, true
		}
	}
	return cut, redirects
}

// whyUnstorable gives a set its targets and settings, and says why the backend cannot store it.
func (im *importer) whyUnstorable(s *fileSet) string {
	im.fillTargets(s)
	for _, r := range s.records[1:] {
		im.mergeAnnotations(&s.annotations, r.annotations, s.first(), r)
	}
	s.annotations.dropOwnZone(s.first().value, im.Domain)

	var err error
	if s.Set, err = im.annotationReader.apply(s.annotations, s.Set); err != nil {
		return err.Error()
	}
	can := im.abilities
	s.Alias = s.Alias || s.Type == record.CNAME && s.Name == im.Domain && can.Aliases
	switch {
	case !slices.Contains(can.Types, s.Type):
		return "the zone's backend does not store this type"
	case s.Type == record.CNAME && s.Name == im.Domain && !can.Aliases:
		return "a CNAME cannot stand at the apex, beside other records; give addresses"
	case s.Alias && !can.StoresAsAlias(s.Set, s.Name == im.Domain), s.ID != "" && !can.SetIDs:
		return "the zone's backend does not store such an alias or routing policy"
	case s.Type == record.CNAME && s.Has(s.Name.FQDN()):
		return "it points at itself"
	case s.Type == record.NS && s.Name.IsWildcard():
		return "a wildcard cannot be delegated"
	}
	for _, check := range []func(record.Set) error{func(s record.Set) error { return s.CheckPlacement(im.Domain) }, can.Check, can.CheckNew} {
		if check == nil {
			continue
		}
		if err := check(s.Set); err != nil {
			return err.Error()
		}
	}
	return ""
}

// fillTargets gives a set as many of its records as can be published, and leaves out the rest.
func (im *importer) fillTargets(s *fileSet) {
	for _, r := range s.records {
		s.Targets = append(s.Targets, record.Target{Value: r.value})
	}
	why := fmt.Sprintf("a name can have only one %s", s.Type)
	if s.Type == record.CNAME || s.Type == record.DNAME {
		s.Targets = s.Targets[:1]
	} else {
		most := maxValues
		if im.abilities.MaxTargets > 0 {
			most = min(most, im.abilities.MaxTargets)
		}
		s.Targets = record.SortTargets(s.Targets)
		s.Targets = s.Targets[:min(most, len(s.Targets))]
		s.Set = s.WithinMessage()
		why = fmt.Sprintf("the name has room for only %d of its %s records", len(s.Targets), s.Type)
	}
	s.records = slices.DeleteFunc(s.records, func(r *fileRecord) bool {
		if !s.Has(r.value) {
			im.notes.leaveOut(why, r)
		}
		return !s.Has(r.value)
	})
}

// mergeAnnotations is for a record that must go into one DNSName with an earlier one. The
// earlier one's annotations count, except that a name is proxied if any of its records is: to
// drop that would give the origin's address away.
func (im *importer) mergeAnnotations(into *annotations, from annotations, earlier, r *fileRecord) {
	if from[v1alpha1.AnnotationCloudflareProxied] == "true" && (*into)[v1alpha1.AnnotationCloudflareProxied] != "true" {
		into.set(v1alpha1.AnnotationCloudflareProxied, "true")
		im.notes.add(earlier.at, "Changed %s: it shares a DNSName with the record at %s, and so is proxied too", earlier, r.at)
	}
	if !maps.Equal(*into, from) {
		im.notes.add(r.at, "Changed %s: it shares a DNSName with the record at %s, and so has its annotations", r, earlier.at)
	}
}
