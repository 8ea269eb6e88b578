package wire

import (
	"encoding/binary"
	"errors"

	"github.com/miekg/dns"
)

// fixedSize is that of a record's type, class, TTL and length.
const fixedSize = 10

// Record is a record without its owner, not compressed.
type Record []byte

// Records are Records one after another, with those of one type together.
type Records []byte

// Pack returns records as they are kept.
func Pack(rrs ...dns.RR) (Records, error) {
	var records Records
	for _, rr := range rrs {
		// Packing writes to the header, and the record may be shared.
		packed := make([]byte, dns.Len(rr)+1)
		n, err := dns.PackRR(dns.Copy(rr), packed, 0, nil, false)
		if err != nil {
			return nil, err
		}
		record := Record(packed[len(nameAt(packed)):n])
		if before, names := record.compressible(); (names > 0 || rr.Header().Rrtype == dns.TypeDNAME) && record.nameAt(before) == nil {
			return nil, errors.New("it lacks its name")
		}
		records = append(records, record...)
	}
	return records, nil
}

// Type is that of the first record, or 0 if there is none.
func (r Records) Type() uint16 {
	if len(r) == 0 {
		return dns.TypeNone
	}
	return binary.BigEndian.Uint16(r)
}

// Cut splits off the first record.
func (r Records) Cut() (Record, Records) {
	n := fixedSize + int(binary.BigEndian.Uint16(r[fixedSize-2:]))
	return Record(r[:n]), r[n:]
}

// Set returns the records of one type.
func (r Records) Set(typ uint16) Records {
	for len(r) > 0 && r.Type() != typ {
		_, r = r.Cut()
	}
	rest := r
	for len(rest) > 0 && rest.Type() == typ {
		_, rest = rest.Cut()
	}
	return r[:len(r)-len(rest)]
}

// Target returns the name that a CNAME, NS, MX or SRV record points at, or else nil.
func (r Record) Target() Name {
	switch Records(r).Type() {
	case dns.TypeCNAME, dns.TypeNS:
		return r.nameAt(0)
	case dns.TypeMX:
		return r.nameAt(2)
	case dns.TypeSRV:
		return r.nameAt(6)
	}
	return nil
}

// MaxCNAME is the size of the longest CNAME Record.
const MaxCNAME = fixedSize + MaxName

// Synthesize writes the CNAME that a DNAME makes for the name with these labels before the
// DNAME's owner. It returns nil if the CNAME's target would be too long.
func (r Record) Synthesize(buffer *[MaxCNAME]byte, labels []byte) Record {
	target := r.nameAt(0)
	if len(labels)+len(target) > MaxName {
		return nil
	}
	cname := append(append(append(buffer[:0], r[:fixedSize]...), labels...), target...)
	binary.BigEndian.PutUint16(cname, dns.TypeCNAME)
	binary.BigEndian.PutUint16(cname[fixedSize-2:], uint16(len(labels)+len(target)))
	return cname
}

// compressible says how many names in the data may be compressed, and how many bytes
// come before them. Only the types of RFC 1035 have any (RFC 3597, section 4).
func (r Record) compressible() (before, names int) {
	switch Records(r).Type() {
	case dns.TypeCNAME, dns.TypeNS, dns.TypePTR:
		return 0, 1
	case dns.TypeMX:
		return 2, 1
	case dns.TypeSOA:
		return 0, 2
	}
	return 0, 0
}

// nameAt takes an offset in the record's data.
func (r Record) nameAt(offset int) Name { return nameAt(r[min(fixedSize+offset, len(r)):]) }

// WithSerial appends a copy of an SOA record that has this serial.
func (r Records) WithSerial(buffer []byte, serial uint32) Records {
	const numbers = 5 * 4 // The serial is the first of those at the end.
	buffer = append(buffer, r...)
	binary.BigEndian.PutUint32(buffer[len(buffer)-numbers:], serial)
	return buffer
}
