package transfer

import (
	"slices"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

const (
	// messageBytes is as far into a message as a compression pointer reaches.
	messageBytes = 16 << 10
	// mostBytes leaves room for the question and a signature.
	mostBytes = dns.MaxMsgSize - 2048
)

// Transfer is the answer to one AXFR or IXFR. Nothing that it reaches is modified.
type Transfer struct {
	SOA   *dns.SOA
	names [][]record.Set
	steps []*step
}

// Whole returns the transfer of a zone that has these sets, grouped in any way.
func Whole(soa *dns.SOA, names [][]record.Set) Transfer { return Transfer{SOA: soa, names: names} }

// Kind is how much of a zone a transfer has.
type Kind string

// The kinds of transfer.
const (
	KindWhole   Kind = "whole"
	KindChanges Kind = "changes"
	KindNone    Kind = "none"
)

// Kind returns how much of the zone the transfer has.
func (t Transfer) Kind() Kind {
	switch {
	case t.names != nil:
		return KindWhole
	case t.steps != nil:
		return KindChanges
	}
	return KindNone
}

// Send gives the records to send, one message's worth at a time, and stops at its
// first error. Only those of the current message are ever made.
func (t Transfer) Send(send func([]dns.RR) error) error {
	w := writer{send: send}
	w.add(t.SOA)
	for _, sets := range t.names {
		w.addSets(loadable(sets))
	}
	for _, s := range t.steps {
		w.add(s.from)
		w.addSets(s.removed)
		w.add(s.to)
		w.addSets(loadable(s.added))
	}
	if t.Kind() != KindNone {
		w.add(t.SOA)
	}
	w.flush()
	return w.err
}

// loadable leaves out the records for which a secondary would give up the transfer. A zone can have
// them from an earlier release, or from an edit by hand. Their removal is still sent: a secondary
// that has such a record must drop it, and any other then asks for the whole zone.
func loadable(sets []record.Set) []record.Set {
	sets = slices.Clone(sets)
	for i, set := range sets {
		malformed := func(t record.Target) bool { return set.Type.CheckValue(t) != nil }
		if slices.ContainsFunc(set.Targets, malformed) {
			sets[i].Targets = slices.DeleteFunc(slices.Clone(set.Targets), malformed)
		}
	}
	return sets
}

// writer fills messages, and does nothing after an error.
type writer struct {
	send    func([]dns.RR) error
	message []dns.RR
	bytes   int
	err     error
}

func (w *writer) addSets(sets []record.Set) {
	for _, set := range sets {
		if w.err != nil {
			return
		}
		var rrs []dns.RR
		rrs, w.err = set.RRs()
		for _, rr := range rrs {
			w.add(rr)
		}
	}
}

func (w *writer) add(rr dns.RR) {
	size := dns.Len(rr)
	// Secondaries tell the kind of transfer from the first message's second record.
	if w.bytes+size > messageBytes && len(w.message) > 1 || w.bytes+size > mostBytes {
		w.flush()
	}
	w.message, w.bytes = append(w.message, rr), w.bytes+size
}

func (w *writer) flush() {
	if w.err == nil && len(w.message) > 0 {
		w.err = w.send(w.message)
	}
	w.message, w.bytes = nil, 0
}
