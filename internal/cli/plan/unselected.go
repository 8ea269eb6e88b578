package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
)

// Unselected is a name that a zone is not asked for, because its select leaves the object or the name out.
type Unselected struct {
	Name   record.Name
	Object record.Object
	Zone   string
	// By is the field of the zone's spec.
	By string
}

func (u Unselected) String() string {
	return fmt.Sprintf("spec.%s of the DNSZone %s leaves out %s of %s", u.By, u.Zone, u.Name, u.Object)
}

// noteUnselected collects what the deciding zones leave out of a claim. A name of the files that
// has no verdict for that reason gets a note, since the controller says nothing of it.
func (r *run) noteUnselected(book ledger.Reader, c claim.Claim, verdicts []claim.Verdict) {
	for _, request := range c.Requests {
		if len(request.PerZone) == 0 || request.Origin == claim.Derived || request.Optional {
			continue
		}
		judged := slices.ContainsFunc(verdicts, func(v claim.Verdict) bool { return v.Name == request.Name })
		deciding := book.Holdings(request.Name)
		for _, own := range request.PerZone {
			if own.Request != nil || !slices.ContainsFunc(deciding, func(h ledger.Holding) bool { return h.Zone == own.Zone }) {
				continue
			}
			r.Unselected = append(r.Unselected, Unselected{request.Name, c.Object, own.Zone, own.UnselectedBy})
			if !judged && r.Files.Where[c.Object] != "" {
				r.Notes = append(r.Notes, fmt.Sprintf("%s does not get %s: spec.%s of the DNSZone %s leaves it out", r.describe(c.Object), request.Name, own.UnselectedBy, own.Zone))
			}
		}
	}
}

// checkSelectedKinds warns of a word that stands for no kind. The controller cannot, since a
// DNSSource of that name may be on its way.
func (r *run) checkSelectedKinds(z zoneset.Zone) {
	for _, word := range z.Select.Kinds {
		if !slices.ContainsFunc(slices.Concat(r.kinds, source.Kinds()), func(k source.Kind) bool { return k.IsCalled(word) }) {
			r.Warnings = append(r.Warnings, fmt.Sprintf("DNSZone %s: spec.select.kinds has %s, which is no DNSSource, and none of %s",
				z.Name, claim.Quote(word), strings.Join(source.Names(), ", ")))
		}
	}
}
