package zonefile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// readSOA takes the first SOA for the zone's own. Its error refuses the file.
func (r *reader) readSOA(rec *fileRecord, stated ttl, data []field, origin string) error {
	rr, _, err := parseData(record.SOA, data, origin)
	soa, isSOA := rr.(*dns.SOA)
	if !isSOA {
		rec.fault = err
		return nil
	}
	switch first := r.zone.soa; {
	case first == nil:
		r.ttls.takeMinimum(ttl(soa.Minttl), stated, r.dialect.windows)
		soa.Hdr.Ttl = uint32(max(r.ttls.resolve(stated), 0))
		r.zone.soa, r.zone.Domain = soa, rec.name
		if r.file.Origin != "" && r.file.Origin != rec.name {
			r.notes.add(r.at, "Check the SOA: it makes the zone %s, though --origin is %s", rec.name, r.file.Origin)
		}
	case rec.name != r.zone.Domain:
		rec.fault = fmt.Errorf("the file is the zone %s; import each zone from a file of its own", r.zone.Domain)
		return nil
	case soa.Serial != first.Serial:
		return errors.New("a second SOA has another serial, as in a list of changes (IXFR); give one whole version of the zone")
	}
	r.soas++
	return nil
}

// settleDomain finds the domain of a file with no SOA. Without --origin it must be one that
// has all the names in it: the first origin, or else a name with NS records.
func (r *reader) settleDomain() {
	if r.zone.Domain = cmp.Or(r.zone.Domain, r.file.Origin); r.zone.Domain != "" {
		return
	}
	var top record.Name
	for _, rec := range r.zone.records {
		if rec.typ == record.NS && (top == "" || len(rec.name) < len(top)) {
			top = rec.name
		}
	}
	if !slices.ContainsFunc(r.zone.records, func(rec *fileRecord) bool { return rec.name != top }) {
		top = "" // The file is one delegation.
	}
	for _, domain := range []record.Name{r.firstOrigin, top} {
		if domain != "" && !slices.ContainsFunc(r.zone.records, func(rec *fileRecord) bool { return !rec.name.Within(domain) }) {
			r.zone.Domain = domain
			return
		}
	}
}

// noteRelativeHosts finds the host names whose final dot was probably forgotten: those that the
// file has no records for, and those that have the domain twice.
func (r *reader) noteRelativeHosts() {
	present := map[record.Name]bool{}
	for _, rec := range r.zone.records {
		present[rec.name] = true
	}
	for _, rec := range r.zone.records {
		host, domain := rec.relativeHost, r.zone.Domain
		if host != "" && rec.fault == nil && (!present[host] || host.Within(domain+"."+domain)) {
			r.notes.add(rec.at, "Check %s: its host name has no final dot, so it means %s; add the dot if the name was whole", rec, host)
		}
	}
}
