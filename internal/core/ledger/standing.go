package ledger

import (
	"maps"
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Standing is how one name stands in one zone.
type Standing struct {
	Zone string
	// Seated are the objects that have the name, the holder first.
	Seated []record.Object
	// Sets are what they have published, or are to.
	Sets []record.Set
}

// Standings returns the name's standing in each view that has a zone for it.
func (l *Ledger) Standings(name record.Name) (standings []Standing) {
	for _, view := range slices.Sorted(maps.Keys(l.views)) {
		z := l.zoneFor(view, name)
		if z == nil {
			continue
		}
		s := Standing{Zone: z.Name}
		if e := z.entries[name]; e != nil {
			s.Sets = e.wanted
			for _, a := range e.seats {
				s.Seated = append(s.Seated, a.by.Object)
			}
		}
		standings = append(standings, s)
	}
	return standings
}
