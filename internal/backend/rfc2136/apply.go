package rfc2136

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Errors after which only a Read tells what the zone holds.
var (
	errLostReply = errors.New("the reply to an update was lost, and the zone does not show it")
	errIgnored   = errors.New("the server accepted an update but ignored a CNAME in it, because other records have appeared at its name")
)

// Apply implements backend.Backend.
func (b *Backend) Apply(ctx context.Context, changes []record.Change) error {
	long, err := b.checkForPowerDNS(ctx, record.Edits(changes))
	if err == nil {
		err = b.apply(ctx, changes)
	}
	if err == nil {
		b.long = long
	}
	return err
}

func (b *Backend) apply(ctx context.Context, changes []record.Change) error {
	req, err := b.origin.update(changes)
	if err != nil {
		return fmt.Errorf("%w: %w", backend.ErrRefused, err)
	}
	if len(req.wire)+b.overhead > b.messageSize() {
		return fmt.Errorf("%w: the records do not fit in a DNS message of %d bytes; use fewer or shorter values",
			backend.ErrTooLarge, b.messageSize())
	}
	err = b.write(ctx, req, changes)
	if errors.Is(err, backend.ErrStale) {
		err = b.retryWithCaseTwins(ctx, changes)
	}
	if errors.Is(err, backend.ErrRefused) {
		if first, second := splitAtDNAMEs(changes); second != nil {
			return b.applyInTwo(ctx, first, second)
		}
	}
	if err != nil {
		return err
	}
	return b.verifyCNAMEs(ctx, slices.DeleteFunc(slices.Clone(changes), func(c record.Change) bool { return !mayBeIgnored(c) }))
}

// write sends the update that makes some changes.
func (b *Backend) write(ctx context.Context, req *request, changes []record.Change) error {
	b.touched = true
	err := b.send(ctx, req)
	if req.unverified {
		err = b.confirm(ctx, changes, err)
	}
	if rejected(err) && req.lost {
		// The first copy may be why the second was turned down.
		if err = b.readBack(ctx, changes); rejected(err) {
			return errLostReply
		}
	}
	if err == nil {
		b.serialFloor.serial++
	}
	return err
}

// verifyCNAMEs checks for CNAMEs that the server may have ignored, and sends those again. In a
// signed zone Knot ignores a CNAME that replaces other records, because their DNSSEC records
// stay until the update is over. At the second try the name must be empty.
func (b *Backend) verifyCNAMEs(ctx context.Context, changes []record.Change) error {
	if len(changes) == 0 {
		return nil
	}
	if err := b.readBack(ctx, changes); !rejected(err) {
		return err
	}
	for i := range changes {
		changes[i].Old, changes[i].Given = nil, nil
	}
	req, err := b.origin.update(changes)
	if err == nil {
		err = b.write(ctx, req, changes)
	}
	if rejected(err) {
		return errIgnored
	}
	return err
}

// readBack returns backend.ErrStale unless the zone shows the changes.
func (b *Backend) readBack(ctx context.Context, changes []record.Change) error {
	req, err := b.origin.readBack(changes)
	if err != nil {
		return err
	}
	return b.send(ctx, req)
}

// rejected reports whether a server turned an update down for what is in it.
func rejected(err error) bool {
	return errors.Is(err, backend.ErrStale) || errors.Is(err, backend.ErrRefused)
}

// send gives an update to the first server that takes updates from us.
func (b *Backend) send(ctx context.Context, req *request) error {
	return b.failOver(ctx, b.current, func(s *server) error {
		r, err := s.ask(ctx, req)
		if err != nil || !r.failed() {
			return err
		}
		switch r.Rcode {
		case dns.RcodeNameError, dns.RcodeYXDomain, dns.RcodeNXRrset, dns.RcodeYXRrset:
			return backend.ErrStale
		}
		// The same code can mean a bad name or a bad key. An empty update tells which.
		if err := b.probe(ctx, s); err != nil {
			return err
		}
		return fmt.Errorf("%w: the DNS server answered %s; its log says why, such as a host name with an underscore, "+
			"too many records, a record below a DNAME, or a name that the key may not update", backend.ErrRefused, r.code())
	})
}

// probe returns why a server takes no update at all from us, if that is so.
func (b *Backend) probe(ctx context.Context, s *server) error {
	req, err := b.origin.update(nil)
	if err != nil {
		return err
	}
	r, err := s.ask(ctx, req)
	switch {
	case err != nil || !r.failed():
		return err
	case s.key.refusal(r) != nil:
		return s.key.refusal(r)
	case r.Rcode == dns.RcodeServerFailure:
		return fmt.Errorf("%w: it fails at every update (SERVFAIL); see its log", backend.ErrUnreachable)
	case s.gss != nil:
		return fmt.Errorf("%w: the server takes no updates of %s from %s (%s); allow secure updates, and let that account make records",
			backend.ErrCredentials, b.origin, s.gss.Principal(), r.code())
	}
	return fmt.Errorf("%w: the server takes no updates of %s from us (%s); check that it is the zone's primary, has the TSIG key, and allows it to update",
		backend.ErrCredentials, b.origin, r.code())
}
