package directory

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"slices"

	"github.com/miekg/dns"
)

// header starts each value of dnsRecord (MS-DNSP, section 2.3.2.2). Its numbers are little-endian but for the TTL.
type header struct {
	Length, Type uint16
	_            [8]byte // version, rank, flags and serial
	TTL          [4]byte
	_            [8]byte // reserved, and the time of the last refresh
}

// tombstone is the type of what is left at a name whose records have been deleted.
const tombstone = 0

// nameAt says where the data of a type has a host name. Two bytes stand before it, its length and its
// count of labels, and the rest is as in a DNS message.
var nameAt = map[uint16]int{dns.TypeNS: 0, dns.TypeCNAME: 0, dns.TypePTR: 0, dns.TypeDNAME: 0, dns.TypeMX: 2, dns.TypeSRV: 6}

// parseRecord returns nil for a tombstone and for the SOA. Data that it cannot read stays opaque,
// since such a record takes up its name all the same.
func parseRecord(name string, value []byte) (dns.RR, error) {
	var h header
	size, err := binary.Decode(value, binary.LittleEndian, &h)
	if err != nil || len(value) < size+int(h.Length) {
		return nil, errors.New("it is cut short")
	}
	if h.Type == tombstone || h.Type == dns.TypeSOA {
		return nil, nil
	}
	data := value[size : size+int(h.Length)]
	if at, named := nameAt[h.Type]; named && len(data) > at+2 {
		data = slices.Concat(data[:at], data[at+2:])
	}
	fields := dns.RR_Header{Name: name, Rrtype: h.Type, Class: dns.ClassINET, Ttl: binary.BigEndian.Uint32(h.TTL[:]), Rdlength: uint16(len(data))}
	if rr, _, err := dns.UnpackRRWithHeader(fields, data, 0); err == nil {
		return rr, nil
	}
	return &dns.RFC3597{Hdr: fields, Rdata: hex.EncodeToString(data)}, nil
}
