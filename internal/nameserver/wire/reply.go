package wire

import (
	"encoding/binary"

	"github.com/miekg/dns"
)

const (
	// MaxUDPSize fits the smallest IPv6 packet that is never fragmented.
	MaxUDPSize = 1232

	// pointer marks the offset of a name that stands earlier in the message.
	pointer   = 0xc000
	maxOffset = 1<<14 - 1
)

// Section is a part of a reply. Records are added in this order.
type Section int

// The sections.
const (
	Answer Section = iota
	Authority
	Additional
)

// Reply is a reply that is being written. It can be used again and again.
type Reply struct {
	Code          int
	Authoritative bool
	// Scope is how many bits of the client subnet the answer depends on.
	Scope uint8

	query   *Query
	options []byte
	message []byte
	// room is the limit, less the OPT record.
	room      int
	counts    [Additional + 1]uint16
	truncated bool
	// places are where later names can point to, the question first.
	places     [24]place
	placeCount int
}

// place is a name in the message, whose first bytes are spelled out.
type place struct {
	name            Name
	offset, spelled int
}

// AppendOption appends an EDNS option, for [Reply.Start].
func AppendOption(options []byte, code uint16, data []byte) []byte {
	options = binary.BigEndian.AppendUint16(options, code)
	return append(binary.BigEndian.AppendUint16(options, uint16(len(data))), data...)
}

// Start begins a reply of at most limit bytes in an empty buffer. The query, the
// options and all that is added must stay as they are until Finish.
func (r *Reply) Start(buffer []byte, query *Query, limit int, options []byte) {
	r.Code, r.Authoritative, r.truncated, r.counts, r.placeCount = dns.RcodeSuccess, false, false, [3]uint16{}, 0
	r.query, r.options, r.room, r.Scope = query, options, limit, 0
	if query.EDNS {
		r.room -= optSize + len(options) + query.echoSize()
	}
	r.message = append(buffer, make([]byte, headerSize)...)
	if query.Name != nil {
		r.appendName(query.Name)
		r.message = binary.BigEndian.AppendUint32(r.message, uint32(query.Type)<<16|uint32(query.Class))
	}
}

// Add adds records that the reply is not whole without. If they do not fit, it is
// truncated.
func (r *Reply) Add(section Section, owner Name, records Records) {
	if !r.Offer(section, owner, records) {
		r.Truncate()
	}
}

// Offer adds all the records, or none if they do not fit.
func (r *Reply) Offer(section Section, owner Name, records Records) (fit bool) {
	length, count, places := len(r.message), r.counts[section], r.placeCount
	for len(records) > 0 {
		var record Record
		record, records = records.Cut()
		if r.truncated || !r.appendRecord(owner, record) {
			r.message, r.counts[section], r.placeCount = r.message[:length], count, places
			return false
		}
		r.counts[section]++
	}
	return true
}

// Truncate sets TC and drops every record, so that no client takes part of a set for
// the whole.
func (r *Reply) Truncate() {
	length := headerSize
	if r.query.Name != nil {
		length += len(r.query.Name) + 4
	}
	r.message, r.counts, r.truncated = r.message[:length], [3]uint16{}, true
}

// Finish returns the message.
func (r *Reply) Finish() []byte {
	q, message, counts := r.query, r.message, r.counts
	if q.EDNS {
		ttl := uint32(r.Code>>4) << 24
		if q.dnssecOK {
			ttl |= flagDNSSECOK
		}
		message = append(message, 0, 0, byte(dns.TypeOPT), MaxUDPSize>>8, MaxUDPSize&0xff)
		message = binary.BigEndian.AppendUint32(message, ttl)
		message = append(binary.BigEndian.AppendUint16(message, uint16(len(r.options)+q.echoSize())), r.options...)
		message = r.appendEcho(message)
		counts[Additional]++
	}
	flags := flagReply | q.flags | uint16(r.Code&codeMask)
	if r.Authoritative {
		flags |= flagAuthoritative
	}
	if r.truncated {
		flags |= flagTruncated
	}
	questions := uint16(min(len(q.Name), 1))
	for i, field := range [...]uint16{q.id, flags, questions, counts[Answer], counts[Authority], counts[Additional]} {
		binary.BigEndian.PutUint16(message[2*i:], field)
	}
	return message
}

func (r *Reply) appendRecord(owner Name, record Record) (fit bool) {
	r.appendName(owner)
	before, names := record.compressible()
	if names == 0 {
		if fit = len(r.message)+len(record) <= r.room; fit {
			r.message = append(r.message, record...)
		}
		return fit
	}
	data, rest := len(r.message)+fixedSize, record[fixedSize+before:]
	r.message = append(r.message, record[:fixedSize+before]...)
	for range names {
		name := nameAt(rest)
		r.appendName(name)
		rest = rest[len(name):]
	}
	r.message = append(r.message, rest...)
	binary.BigEndian.PutUint16(r.message[data-2:], uint16(len(r.message)-data))
	return len(r.message) <= r.room
}

// appendName points at the longest ending that the message has already. That must be
// in the same letter case, so that the case of a question never leaks into data.
func (r *Reply) appendName(name Name) {
	ending, offset := name, 0
	for !ending.IsRoot() {
		if offset = r.find(ending); offset != 0 {
			break
		}
		ending = ending.Parent()
	}
	spelled := len(name) - len(ending)
	if spelled > 0 && r.placeCount < len(r.places) && len(r.message)+spelled <= maxOffset {
		r.places[r.placeCount] = place{name, len(r.message), spelled}
		r.placeCount++
	}
	if offset == 0 {
		r.message = append(r.message, name...)
	} else {
		r.message = binary.BigEndian.AppendUint16(append(r.message, name[:spelled]...), uint16(pointer|offset))
	}
}

// find returns where a name starts in the message, or 0.
func (r *Reply) find(name Name) int {
	for i := range r.places[:r.placeCount] {
		p := &r.places[i]
		if skip := len(p.name) - len(name); 0 <= skip && skip < p.spelled && p.name.Within(name) {
			return p.offset + skip
		}
	}
	return 0
}
