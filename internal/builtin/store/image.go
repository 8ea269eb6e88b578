package store

import (
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver/transfer"
)

// image is one zone as a replica has seen it. It is changed by any number of puts,
// and then one commit.
type image struct {
	entries map[record.Name]*entry
	totals
	last lastBatch
	// recount says that an entry of the last batch has gone.
	recount bool

	// head is the last that was seen, and headSets its records. If it is lost, it goes
	// on being served until it has been written again.
	head     *head
	headSets map[record.Name][]record.Set
	headLost bool
	// headVersion is empty if the object is not there.
	headVersion string
	// headErr is why the head that is called for could not be written.
	headErr error
	// headSeen is when the head last changed, and headChanged is closed when it next does.
	headSeen    time.Time
	headChanged chan struct{}

	// serial is what is served. It is never lowered.
	serial int64
	// damagedAt is zero while the serial stands for what is served.
	damagedAt time.Time

	journal transfer.Journal

	// touched has what names answered with at the last commit, if they may differ now.
	touched              map[record.Name][]record.Set
	apexTouched, rebased bool
}

func newImage() *image {
	return &image{entries: map[record.Name]*entry{}, headChanged: make(chan struct{})}
}

// served returns what a name answers with.
func (z *image) served(name record.Name) []record.Set {
	var own []record.Set
	if e := z.entries[name]; e != nil {
		own = e.sets
	}
	return overlay(own, z.headSets[name])
}

// whole returns the sets of every name that secondaries are given, in no order.
func (z *image) whole() [][]record.Set {
	names := make([][]record.Set, 0, len(z.entries)+len(z.headSets))
	for name, e := range z.entries {
		if !z.belowDNAME(name) {
			names = append(names, overlay(e.sets, z.headSets[name]))
		}
	}
	for name, sets := range z.headSets {
		if z.entries[name] == nil && !z.belowDNAME(name) {
			names = append(names, sets)
		}
	}
	return names
}

// belowDNAME reports whether a DNAME hides a name, such as one whose deletion the brake holds, or an
// ACME challenge. Transfers leave such names out, because Knot would refuse the whole zone.
func (z *image) belowDNAME(name record.Name) bool {
	for above := name.Parent(); above != ""; above = above.Parent() {
		if e := z.entries[above]; e != nil && hasDNAME(e.sets) {
			return true
		}
	}
	return false
}

func hasDNAME(sets []record.Set) bool {
	return slices.ContainsFunc(sets, func(s record.Set) bool { return s.Type == record.DNAME && s.Live() })
}

func (z *image) touch(name record.Name) {
	if z.touched == nil {
		z.touched = map[record.Name][]record.Set{}
	}
	if _, done := z.touched[name]; !done {
		z.touched[name] = z.served(name)
	}
}

// put takes nil for a DNSRecord that is gone. It reports a loss: a change that a
// Backend never makes.
func (z *image) put(name record.Name, e *entry) (lost bool) {
	old := z.entries[name]
	if old == e {
		return false
	}
	if old != nil && e != nil && old.equal(*e) {
		old.version = e.version
		return false
	}
	z.touch(name)
	z.recount = z.recount || old != nil && old.serial == z.last.serial && (e == nil || e.serial <= old.serial)
	if old != nil && !old.tombstone() {
		z.names--
	}
	if e != nil && !e.tombstone() {
		z.names++
	}
	if e == nil {
		delete(z.entries, name)
		return !old.tombstone()
	}
	z.entries[name] = e
	z.last.add(e.serial)
	return old != nil && e.serial <= old.serial
}

// putHead takes nil for a head that is gone or says nothing.
func (z *image) putHead(h *head, version string, now time.Time) {
	if version == z.headVersion {
		return
	}
	z.headVersion, z.headSeen, z.headLost = version, now, h == nil && z.head != nil
	close(z.headChanged)
	z.headChanged = make(chan struct{})
	if h == nil {
		return
	}
	sets := h.sets()
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(sets)), maps.Keys(z.headSets)) {
		z.touch(name)
	}
	z.apexTouched = z.apexTouched || z.head == nil || !reflect.DeepEqual(z.head.apex, h.apex)
	z.rebased = z.rebased || z.head == nil || z.head.base != h.base
	z.head, z.headSets = h, sets
}

// commitResult is what a commit has changed.
type commitResult struct {
	// names are those that answer differently.
	names       []record.Name
	apexChanged bool
	// advanced means that there is a new version for secondaries.
	advanced bool
}

// commit decides what serial the puts since the last one have led to.
func (z *image) commit(now time.Time) commitResult {
	c, rebased := commitResult{apexChanged: z.apexTouched}, z.rebased
	var edits []transfer.Edit
	dnamesChanged := false
	for name, old := range z.touched {
		sets := z.served(name)
		if slices.EqualFunc(old, sets, record.Set.SameRecords) {
			continue
		}
		c.names, dnamesChanged = append(c.names, name), dnamesChanged || hasDNAME(old) != hasDNAME(sets)
		if !z.belowDNAME(name) {
			edits = append(edits, transfer.Edit{Old: old, New: sets})
		}
	}
	z.touched, z.apexTouched, z.rebased = nil, false, false
	if z.recount {
		z.last, z.recount = lastBatch{}, false
		for _, e := range z.entries {
			z.last.add(e.serial)
		}
	}
	z.writes = z.last.count()

	stored, whole := z.writes, true
	if h := z.head; h != nil {
		stored = h.serial + max(z.writes, h.totals.writes)
		// A replica that listed the store while it was damaged may not have noticed, and
		// given it out. So only a new base ends damage: it has every journal start afresh.
		whole = !z.headLost && z.follows(h.totals) && (z.damagedAt.IsZero() || rebased)
	}
	switch {
	case whole && stored > z.serial:
		z.damagedAt, c.advanced = time.Time{}, z.head != nil
	case z.damagedAt.IsZero() && (!whole || stored < z.serial || len(c.names) > 0 || c.apexChanged || rebased):
		z.damagedAt = now
	}
	z.serial = max(z.serial, stored)

	// A DNAME that comes or goes hides or shows names that are not among the edits.
	if rebased || c.advanced && dnamesChanged {
		z.journal = transfer.Journal{}
	}
	if c.advanced {
		z.journal.Advance(z.head.apex.SOA(wrap(z.serial)), edits)
	}
	return c
}

// settled reports whether secondaries can be given the zone. Without a head its SOA
// and NS records are not part of what the serial stands for.
func (z *image) settled() bool { return z.damagedAt.IsZero() && z.journal.SOA() != nil }

// wrap returns a serial as DNS has it, in 32 bits (RFC 1982).
func wrap(serial int64) uint32 { return uint32(serial & (1<<32 - 1)) }
