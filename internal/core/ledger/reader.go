package ledger

import (
	"maps"
	"slices"
	"time"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Reader is the ledger's query side. No method changes the ledger, so several may run at once.
type Reader interface {
	Report(record.Object) claim.Report
	Access(namespace string) (Access, bool)
	AllowedDomains(namespace string) ([]string, bool)
	Names(zone string) []record.Name
	Holdings(record.Name) []Holding
	Undeletable(zone string) []record.Name
	Restore(zone string) (Restore, bool)
	NameCounts() map[Class]int
	ZoneCounts(zone string) ZoneCounts
	QueuedSince(zone string) time.Time
}

// Names returns a zone's names that are asked for or have records, sorted.
func (l *Ledger) Names(zone string) (names []record.Name) {
	if z := l.zones[zone]; z != nil {
		for name, e := range z.entries {
			if len(e.bindings)+len(e.observedParts) > 0 {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names
}

// Undeletable returns the names that the backend refuses to delete, sorted. They
// have no claimant to be told.
func (l *Ledger) Undeletable(zone string) (names []record.Name) {
	if z := l.zones[zone]; z != nil {
		for _, e := range byName(z.refused) {
			if e.holder() == nil {
				names = append(names, e.name)
			}
		}
	}
	return names
}

// Holding is how one name stands in one zone.
type Holding struct {
	Zone string
	// Holders are the objects that have the name, the holder first.
	Holders []record.Object
	// Sets are what they have published, or are to.
	Sets []record.Set
}

// Holdings returns the name's standing in each view that has a zone for it.
func (l *Ledger) Holdings(name record.Name) (holdings []Holding) {
	for _, view := range slices.Sorted(maps.Keys(l.views)) {
		z := l.zoneFor(view, name)
		if z == nil {
			continue
		}
		s := Holding{Zone: z.Name}
		if e := z.entries[name]; e != nil {
			s.Sets = e.desired
			for _, a := range e.holders {
				s.Holders = append(s.Holders, a.by.Object)
			}
		}
		holdings = append(holdings, s)
	}
	return holdings
}
