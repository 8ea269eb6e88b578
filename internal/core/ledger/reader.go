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
	Adoptable(zone string) []Adoptable
	Undeletable(zone string) []record.Name
	Restore(zone string) (Restore, bool)
	Reservations(zone string) []Reservation
	References(zone string) []Reference
	DanglingRecords(zone string) int
	ChildHolders(zone string) ([]ChildHolder, bool)
	NameCounts() map[Class]int
	PausedObjects() int
	ZoneCounts(zone string) ZoneCounts
	QueuedSince(zone string) time.Time
	Probing(Probe) (ProbeResult, bool)
}

// Names returns a zone's names that are asked for or have records, sorted.
func (l *Ledger) Names(zone string) (names []record.Name) {
	if z := l.zones[zone]; z != nil {
		for name, e := range z.entries {
			if len(e.slots)+len(e.observed) > 0 {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names
}

// Holding is who has one name in one zone.
type Holding struct {
	Zone string
	// Slots has an item for each record type that is held. The address types count as one.
	Slots []HeldSets
}

// HeldSets is the sets of one record type that are published, or are to be.
type HeldSets struct {
	// Holders are the holder, and then those who share with it.
	Holders []record.Object
	Sets    []record.Set
}

// Holdings returns who has the name in each view that has a zone for it.
func (l *Ledger) Holdings(name record.Name) (holdings []Holding) {
	for _, view := range slices.Sorted(maps.Keys(l.views)) {
		z := l.zoneFor(view, name)
		if z == nil {
			continue
		}
		holding := Holding{Zone: z.Name}
		if e := z.entries[name]; e != nil {
			holding.Slots = e.heldSets()
		}
		holdings = append(holdings, holding)
	}
	return holdings
}

func (e *entry) heldSets() (all []HeldSets) {
	for _, s := range e.slots {
		held := HeldSets{Sets: filter(e.desired, s.group.contains)}
		if s.frozen() {
			held.Sets = filter(s.ours(), record.Set.Live)
		}
		for _, b := range s.holders {
			held.Holders = append(held.Holders, b.object())
		}
		if held.Holders != nil {
			all = append(all, held)
		}
	}
	return all
}
