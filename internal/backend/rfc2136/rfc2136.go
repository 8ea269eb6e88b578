// Package rfc2136 keeps a zone on DNS servers that are read by zone transfer
// and written by dynamic update.
//
// A batch of changes is one update message, whose prerequisites say what the zone must
// still hold. So the server applies all of it or none, nobody else's record is
// overwritten or joined, and a message that is sent twice takes effect once.
package rfc2136

import (
	"context"
	"crypto/tls"
	"errors"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/pdnslimit"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver/tsig"
)

// maxChanges ordinary changes fit in one message with room to spare.
const maxChanges = 450

// Config says where a zone is and how to get in.
type Config struct {
	Domain record.Name
	// Servers are tried in order, each as host or host:port. The first should be
	// the primary: only it is believed when the zone's serial goes back.
	Servers []string
	// Key, if set, signs every request and must have signed every reply.
	Key tsig.Key
	// GSS, if set, takes the place of Key.
	GSS *GSS
	// ActiveDirectory is set if the servers are domain controllers.
	ActiveDirectory *ActiveDirectory
	// TLS, if set, is used for every connection.
	TLS *tls.Config
	// CallsPerSecond is the budget of all zones with the same first server.
	CallsPerSecond float64
	// MaxTargets is the server's limit on the records of one set; 0 means none.
	MaxTargets int
}

// storedTypes are the record types that this backend writes.
var storedTypes = []record.Type{
	record.A, record.AAAA, record.CAA, record.CNAME, record.DNAME, record.DS, record.HTTPS, record.MX,
	record.NAPTR, record.NS, record.PTR, record.SRV, record.SVCB, record.TLSA, record.TXT,
}

// Traits returns what a backend with this Config can do. New adds Account, Changed and Refresh.
func (c Config) Traits() backend.Traits {
	traits := backend.Traits{
		Abilities:      record.Abilities{Types: storedTypes, MaxTargets: c.MaxTargets, Check: origin(c.Domain).checkStorable},
		Guarantee:      backend.AtomicNames,
		MaxChanges:     maxChanges,
		CallsPerSecond: c.CallsPerSecond,
	}
	if c.ActiveDirectory != nil {
		traits.Types, traits.Check, traits.Guarantee = activeDirectoryTypes, origin(c.Domain).checkForActiveDirectory, backend.Unconditional
	}
	return traits
}

// Backend is one zone on one or more servers.
type Backend struct {
	origin origin
	// overhead is the room that a signature takes in a message.
	overhead        int
	activeDirectory *ActiveDirectory
	traits          backend.Traits
	servers         []*server

	// current is the server that last served us, where the next update goes.
	current int
	// serialFloor is the lowest serial that an up-to-date copy of the zone can have.
	serialFloor serialFloor
	// touched means that an update was tried since the last transfer.
	touched bool
	// long has the zone's long records, of which PowerDNS can transfer only so many.
	long pdnslimit.LongRecords
	// powerDNS says whether the server is PowerDNS. It is nil if that has not been asked since the last transfer.
	powerDNS *bool
}

var _ backend.Backend = (*Backend)(nil)

// New does no I/O: a server is dialled when it is first needed.
func New(config Config) (*Backend, error) {
	addresses, err := Addresses(config.Servers, config.TLS != nil)
	if err != nil {
		return nil, err
	}
	if config.Domain == "" {
		return nil, errors.New("the zone has no domain")
	}
	key := signer{config.Key.Name, config.Key.Algorithm, config.Key}
	b := &Backend{origin: origin(config.Domain), overhead: key.overhead(), activeDirectory: config.ActiveDirectory, traits: config.Traits()}
	if config.GSS != nil {
		b.overhead = gssOverhead
	}
	for _, address := range addresses {
		b.servers = append(b.servers, newServer(address, key, config))
	}
	if b.traits.Account = "rfc2136 " + addresses[0]; config.ActiveDirectory != nil {
		b.traits.Refresh = b.refresh
	} else {
		b.traits.Changed = b.changed
	}
	return b, nil
}

// Traits implements backend.Backend.
func (b *Backend) Traits() backend.Traits { return b.traits }

// Normalize implements backend.Backend. It does no I/O.
func (b *Backend) Normalize(_ context.Context, sets []record.Set) ([]record.Set, error) {
	return backend.Bare(sets), nil
}

// Close implements backend.Backend.
func (b *Backend) Close() error {
	for _, s := range b.servers {
		s.disconnect()
	}
	return nil
}

// failOver calls each server in turn, starting at index from, until one succeeds or fails for
// a reason that every server would give.
func (b *Backend) failOver(ctx context.Context, from int, call func(*server) error) error {
	var failed failures
	for i := range b.servers {
		at := (from + i) % len(b.servers)
		err := call(b.servers[at])
		switch {
		case conclusive(err):
			b.current = at
			return err
		case ctx.Err() != nil:
			return ctx.Err()
		}
		failed = append(failed, failure{b.servers[at].address, err})
	}
	return failed
}

func conclusive(err error) bool {
	return err == nil || errors.Is(err, backend.ErrUnchanged) || rejected(err)
}
