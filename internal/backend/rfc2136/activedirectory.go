package rfc2136

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/rfc2136/directory"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// ActiveDirectory allows for the ways of a Windows or Samba domain controller:
//
//   - It signs only updates, and some replies wrongly, whether or not it has made the update.
//   - Each controller counts its own serial, and Samba's stands still.
//   - Samba's prerequisites pass on a part of a set, so no write is surely conditional.
//   - Samba answers SERVFAIL to some messages of over 16 KB, the reach of a compression pointer.
//   - Windows takes no wildcard by update.
//   - With ageing on, it removes records that nobody has written for some days.
type ActiveDirectory struct {
	// Directory lists the zone. If it is nil, the zone is transferred.
	Directory *directory.Directory
}

// activeDirectoryTypes are those that both Windows and Samba take by update.
var activeDirectoryTypes = []record.Type{record.A, record.AAAA, record.CNAME, record.MX, record.NS, record.PTR, record.SRV, record.TXT}

const activeDirectoryMessageSize = 15_000

// messageSize is the most that an update may take, with its signature.
func (b *Backend) messageSize() int {
	if b.activeDirectory != nil {
		return activeDirectoryMessageSize
	}
	return dns.MaxMsgSize
}

var errNotMade = errors.New("the reply to an update could not be verified, and the zone does not show the update")

func (o origin) checkForActiveDirectory(set record.Set) error {
	if set.Name.IsWildcard() {
		return errors.New("its backend, Active Directory, takes no wildcards by dynamic update; list the names")
	}
	return o.checkStorable(set)
}

// readActiveDirectory reads the whole zone each time, and gives no version.
func (b *Backend) readActiveDirectory(ctx context.Context) (contents backend.Contents, err error) {
	// Staying with one controller spares us the lag of replication.
	err = b.failOver(ctx, b.current, func(s *server) error {
		// This read needs no key, but a zone that cannot be written must not be called ready.
		if err := s.renewKey(ctx); err != nil {
			return err
		}
		if _, err := b.querySerial(ctx, s); err != nil || b.activeDirectory.Directory != nil {
			return err
		}
		b.serialFloor = serialFloor{}
		contents, err = b.transfer(ctx, s)
		if errors.Is(err, backend.ErrReadRefused) {
			return fmt.Errorf("%w: the server does not transfer %s to us; set activeDirectory.ldapURL, or allow zone transfers to our address",
				backend.ErrReadRefused, b.origin)
		}
		return err
	})
	if err == nil && b.activeDirectory.Directory != nil {
		var records []dns.RR
		records, err = b.activeDirectory.Directory.List(ctx, b.origin.apex())
		contents.Sets = record.FromRRs(slices.DeleteFunc(records, func(rr dns.RR) bool { return slices.Contains(derivedTypes, rr.Header().Rrtype) }))
	}
	return backend.Contents{Sets: contents.Sets}, err
}

// confirm finds out what became of an update whose reply could not be verified. Said is what that reply said.
func (b *Backend) confirm(ctx context.Context, changes []record.Change, said error) error {
	if said != nil && !rejected(said) {
		return said
	}
	switch err := b.readBack(ctx, changes); {
	case rejected(err):
		return cmp.Or(said, errNotMade)
	case err != nil:
		return err
	}
	// The prerequisites may have passed on a part of a set.
	for _, edit := range record.Edits(changes) {
		if edit.New == nil || said == nil && edit.Old == nil {
			continue
		}
		// There is no answer for a name at or below a delegation. Then the reply must do.
		found, err := b.Lookup(ctx, edit.New.Name, edit.New.Type)
		if err != nil && said != nil || found.Live() && !found.SameRecords(*edit.New) {
			return cmp.Or(said, errNotMade)
		}
	}
	return nil
}

// refresh is Traits.Refresh. It adds each record again, on condition that it is there.
func (b *Backend) refresh(ctx context.Context, sets []record.Set) error {
	if len(sets) == 0 {
		return nil
	}
	u := b.origin.newUpdate()
	for _, set := range sets {
		u.require(set)
		u.message.Insert(u.records(set))
	}
	req, err := u.request()
	if err != nil || len(req.wire)+b.overhead > b.messageSize() {
		return errors.Join(backend.ErrTooLarge, err)
	}
	return b.send(ctx, req)
}
