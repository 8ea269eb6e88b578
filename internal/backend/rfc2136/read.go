package rfc2136

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/pdnslimit"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// typeSigningState is the private type in which BIND notes how far it has signed.
const typeSigningState = 65534

// derivedTypes are maintained by the server itself.
var derivedTypes = []uint16{
	dns.TypeSOA, dns.TypeZONEMD, dns.TypeRRSIG, dns.TypeNSEC, dns.TypeNSEC3, dns.TypeNSEC3PARAM,
	dns.TypeDNSKEY, dns.TypeCDS, dns.TypeCDNSKEY, typeSigningState,
}

// serialFloor is the serial last read, plus one for each update of ours since. The zero value
// admits every serial.
type serialFloor struct {
	serial uint32
	known  bool
}

// admits compares serials on a circle, as RFC 1982 has it.
func (f serialFloor) admits(serial uint32) bool { return !f.known || int32(serial-f.serial) >= 0 }

func version(serial uint32) backend.Version {
	return backend.Version(strconv.FormatUint(uint64(serial), 10))
}

// Read implements backend.Backend. The version is the zone's serial, so finding
// that nothing has changed takes one query.
func (b *Backend) Read(ctx context.Context, since backend.Version) (contents backend.Contents, err error) {
	if b.activeDirectory != nil {
		return b.readActiveDirectory(ctx)
	}
	if b.touched {
		since = "" // Not every server moves the serial when it should.
	}
	var firstBehind, anyCurrent bool
	read := func(s *server) error {
		serial, err := b.querySerial(ctx, s)
		switch {
		case err != nil:
			return err
		case !b.serialFloor.admits(serial):
			firstBehind = firstBehind || s == b.servers[0]
			return errBehind
		case version(serial) == since:
			return backend.ErrUnchanged
		}
		anyCurrent = true
		contents, err = b.transfer(ctx, s)
		return err
	}
	err = b.failOver(ctx, 0, read)
	if !conclusive(err) && firstBehind && !anyCurrent && ctx.Err() == nil {
		// Nobody has a newer copy than the primary: the zone itself went back, as
		// after a restore.
		b.serialFloor = serialFloor{}
		err = b.failOver(ctx, 0, read)
	}
	return contents, err
}

func (b *Backend) querySerial(ctx context.Context, s *server) (uint32, error) {
	req, err := newRequest(new(dns.Msg).SetQuestion(b.origin.apex().FQDN(), dns.TypeSOA))
	if err != nil {
		return 0, err
	}
	r, err := s.ask(ctx, req)
	if err != nil {
		return 0, err
	}
	if err := s.key.refusal(r); err != nil {
		return 0, err
	}
	if !r.failed() && r.Authoritative && len(r.answers) > 0 {
		if soa, ok := b.origin.soa(r.answers[0]); ok {
			return soa.Serial, nil
		}
	}
	return 0, fmt.Errorf("%w: the server gives no SOA of its own for %s (%s); check that it has loaded the zone and lets us query it",
		backend.ErrNoZone, b.origin, r.code())
}

// transfer reads the whole zone from one server.
func (b *Backend) transfer(ctx context.Context, s *server) (backend.Contents, error) {
	defer s.disconnect() // Some servers close after a transfer, and the next update must not race with that.
	req, err := newRequest(new(dns.Msg).SetAxfr(b.origin.apex().FQDN()))
	if err != nil {
		return backend.Contents{}, err
	}
	t := transfer{origin: b.origin}
	switch err := s.exchange(ctx, req, t.take); {
	case t.opening != nil && errors.Is(err, backend.ErrUnreachable):
		return backend.Contents{}, errCutShort
	case err != nil:
		return backend.Contents{}, err
	case !b.serialFloor.admits(t.opening.Serial):
		return backend.Contents{}, errBehind
	}
	b.serialFloor, b.touched = serialFloor{serial: t.opening.Serial, known: true}, false
	sets := record.FromRRs(t.records)
	b.long, b.powerDNS = pdnslimit.Measure(sets), nil
	return backend.Contents{Sets: sets, Version: version(t.opening.Serial)}, nil
}

// transfer collects the records between a zone's opening and closing SOA.
type transfer struct {
	origin  origin
	opening *dns.SOA
	records []dns.RR
}

func (t *transfer) take(r reply) (last bool, err error) {
	switch {
	case t.opening != nil && r.failed():
		return false, errCutShort
	case t.opening == nil && (r.failed() || len(r.answers) == 0):
		return false, fmt.Errorf("%w: the server does not transfer %s to us (%s); allow zone transfers for the TSIG key",
			backend.ErrReadRefused, t.origin, r.code())
	}
	for _, rr := range r.answers {
		soa, isSOA := t.origin.soa(rr)
		switch {
		case t.opening == nil && !isSOA:
			return false, errGarbled
		case t.opening == nil:
			t.opening = soa
		case isSOA && soa.Serial != t.opening.Serial:
			return false, errCutShort
		case isSOA:
			return true, nil
		case !slices.Contains(derivedTypes, rr.Header().Rrtype) && record.StoredName(rr.Header().Name).Within(t.origin.apex()):
			t.records = append(t.records, keepCase(rr))
		}
	}
	return false, nil
}

// keepCase keeps the target of a service binding from being put in
// lower case. Servers compare it byte for byte, and no prerequisite would match.
func keepCase(rr dns.RR) dns.RR {
	if t := rr.Header().Rrtype; t == dns.TypeHTTPS || t == dns.TypeSVCB {
		return record.Verbatim{RR: rr}
	}
	return rr
}

var _ backend.SetReader = (*Backend)(nil)

// Lookup implements backend.SetReader with a query to the server that answered last.
func (b *Backend) Lookup(ctx context.Context, name record.Name, typ record.Type) (record.Set, error) {
	req, err := newRequest(new(dns.Msg).SetQuestion(name.FQDN(), dns.StringToType[string(typ)]))
	if err != nil {
		return record.Set{}, err
	}
	r, err := b.servers[b.current].ask(ctx, req)
	if err != nil {
		return record.Set{}, err
	}
	if !r.Authoritative || r.Truncated || r.failed() && r.Rcode != dns.RcodeNameError {
		return record.Set{}, fmt.Errorf("the server gives no answer of its own for %s (%s)", name, r.code())
	}
	answers := make([]dns.RR, len(r.answers))
	for i, rr := range r.answers {
		answers[i] = keepCase(rr)
	}
	for _, set := range record.FromRRs(answers) {
		if set.Name == name && set.Type == typ {
			return set, nil
		}
	}
	return record.Set{Name: name, Type: typ}, nil
}
