// Package pdnslimit knows the records that PowerDNS accepts and then mishandles, so that the two
// backends that write to it can refuse them. It describes PowerDNS 4.7.
package pdnslimit

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// CheckUpdate returns why a set must not be sent to PowerDNS in a dynamic update. The server turns
// each record into text, and cannot always read that text back. It then serves another record, or
// fails every transfer of the zone. Its HTTP API refuses such text by itself.
func CheckUpdate(set record.Set) error {
	if set.Type != record.CAA && set.Type != record.HTTPS && set.Type != record.SVCB {
		return nil
	}
	rrs, err := set.RRs()
	for _, rr := range rrs {
		switch rr := rr.(type) {
		case *dns.CAA:
			if rr.Value == "" {
				err = errors.New(`PowerDNS does not store an empty CAA value; write ";", which means the same`)
			}
		case *dns.HTTPS:
			err = checkBinding(&rr.SVCB)
		case *dns.SVCB:
			err = checkBinding(rr)
		}
		if err != nil {
			break
		}
	}
	return err
}

func checkBinding(rr *dns.SVCB) error {
	if rr.Priority == 0 && len(rr.Value) > 0 {
		return errors.New("PowerDNS does not store parameters with the priority 0; remove them")
	}
	for _, parameter := range rr.Value {
		if strings.ContainsAny(parameter.String(), `\()`) {
			return errors.New("PowerDNS does not store a parameter that has an escape, a blank, a semicolon or a parenthesis; remove that")
		}
	}
	return nil
}

// PowerDNS puts 100 records in each message of a transfer, whatever their size, and fails if they
// do not fit. Which records meet in a message changes with every write, so any 100 must fit.
const (
	recordsPerMessage = 100
	// ordinaryBytes is the size up to which a record is never refused. A DKIM key of 2,048 bits is within it.
	ordinaryBytes = 512
	// spareBytes is what a message has left for longer records, beside its question and signature.
	spareBytes = 65_000 - recordsPerMessage*ordinaryBytes
)

var errTooLong = errors.New("with these long values PowerDNS could fail to transfer the zone; keep each record within 512 bytes")

// LongRecords counts a zone's long records, by how many bytes they exceed the ordinary size.
type LongRecords map[int]int

// Measure returns the long records of a whole zone.
func Measure(sets []record.Set) LongRecords {
	long := LongRecords{}
	for i := range sets {
		long.count(&sets[i], 1)
	}
	return long
}

// After returns the long records that some edits leave. It also returns an error if the edits
// take the zone beyond what can always be transferred, or further beyond it.
func (l LongRecords) After(edits []record.Edit) (LongRecords, error) {
	after := LongRecords{}
	for _, edit := range edits {
		after.count(edit.Old, -1)
		after.count(edit.New, 1)
	}
	if len(after) == 0 {
		return l, nil
	}
	for excess, n := range l {
		after[excess] += n
	}
	maps.DeleteFunc(after, func(_, n int) bool { return n <= 0 })
	if after.worstMessage() > max(spareBytes, l.worstMessage()) {
		return after, errTooLong
	}
	return after, nil
}

// count adds delta for each long record of a set, which may be nil.
func (l LongRecords) count(set *record.Set, delta int) {
	if set == nil {
		return
	}
	for _, target := range set.Targets {
		if excess := len(set.Name) + set.Type.RecordBytes(target) - ordinaryBytes; excess > 0 {
			l[excess] += delta
		}
	}
}

// worstMessage returns the excess of a message that has the longest records.
func (l LongRecords) worstMessage() (bytes int) {
	room := recordsPerMessage
	for _, excess := range slices.Backward(slices.Sorted(maps.Keys(l))) {
		n := min(room, l[excess])
		bytes, room = bytes+n*excess, room-n
	}
	return bytes
}
