// Package transfer hands a zone to its secondaries: whole (RFC 5936), as the changes
// since a serial (RFC 1995), and by telling them that there are some (RFC 1996).
package transfer

import (
	"slices"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// JournalRecords is the most records in a journal, the two SOAs of each step included.
const JournalRecords = 10_000

// step leads from one serial to a later one.
type step struct {
	from, to       *dns.SOA
	removed, added []record.Set
}

func (s *step) records() int {
	n := 2
	for _, set := range slices.Concat(s.removed, s.added) {
		n += len(set.Targets)
	}
	return n
}

// Edit is the records of one name, before and after.
type Edit struct {
	Old, New []record.Set
}

// Journal is the latest changes to one zone. The zero Journal is empty. It is not
// safe for concurrent use, but a Transfer stays valid whatever becomes of it.
type Journal struct {
	soa *dns.SOA
	// steps are oldest first, and each starts where the last ended.
	steps   []*step
	records int
}

// SOA returns the newest SOA, or nil before the first Advance.
func (j *Journal) SOA() *dns.SOA { return j.soa }

// Advance notes that the edits have led to a later SOA, and forgets the oldest
// changes that there is no room for.
func (j *Journal) Advance(soa *dns.SOA, edits []Edit) {
	s := &step{from: j.soa, to: soa}
	if j.soa = soa; s.from == nil {
		return
	}
	for _, edit := range edits {
		s.removed = append(s.removed, without(edit.Old, edit.New)...)
		s.added = append(s.added, without(edit.New, edit.Old)...)
	}
	j.steps = append(j.steps, s)
	for j.records += s.records(); j.records > JournalRecords; j.steps = j.steps[1:] {
		j.records -= j.steps[0].records()
		j.steps[0] = nil
	}
}

// Since returns what brings a secondary up to date from a serial, if the journal
// reaches back that far.
//
// A secondary with a newer serial got it from a replica whose watch is ahead of ours.
// Like one that is up to date, it gets the SOA alone and keeps what it has.
func (j *Journal) Since(serial uint32) (_ Transfer, ok bool) {
	if int32(serial-j.soa.Serial) >= 0 { // Serials wrap round (RFC 1982).
		return Transfer{SOA: j.soa}, true
	}
	i := slices.IndexFunc(j.steps, func(s *step) bool { return s.from.Serial == serial })
	if i < 0 {
		return Transfer{}, false
	}
	return Transfer{SOA: j.soa, steps: slices.Clone(j.steps[i:])}, true
}

// without returns the records of sets that others lack. The TTL is part of a record.
func without(sets, others []record.Set) (rest []record.Set) {
	for _, set := range sets {
		if i := slices.IndexFunc(others, func(o record.Set) bool { return o.Type == set.Type && o.TTL == set.TTL }); i >= 0 {
			set.Targets = slices.DeleteFunc(slices.Clone(set.Targets), func(t record.Target) bool { return others[i].Has(t.Value) })
			// A copy of its own, or one record of a large set would keep all of it in memory.
			set.Targets = slices.Clone(set.Targets)
		}
		if set.Live() {
			rest = append(rest, set)
		}
	}
	return rest
}
