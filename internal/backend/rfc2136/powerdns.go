package rfc2136

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/pdnslimit"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// checkForPowerDNS refuses edits that PowerDNS would accept and then mishandle, if the server is
// PowerDNS. The server is asked only when there is such an edit. The result is the zone's long
// records once the edits are made.
func (b *Backend) checkForPowerDNS(ctx context.Context, edits []record.Edit) (pdnslimit.LongRecords, error) {
	long, fault := b.long.After(edits)
	for _, edit := range edits {
		if fault == nil && edit.New != nil {
			fault = pdnslimit.CheckUpdate(*edit.New)
		}
	}
	if fault == nil {
		return long, nil
	}
	if b.powerDNS == nil {
		is, err := b.isPowerDNS(ctx)
		if err != nil {
			// A firewall may drop just this query. That must not hold up the zone's other names.
			return nil, cmp.Or(ctx.Err(), fmt.Errorf("%w: the server did not answer whether it is PowerDNS, and %w", backend.ErrRefused, fault))
		}
		b.powerDNS = &is
	}
	if *b.powerDNS {
		return nil, fmt.Errorf("%w: %w", backend.ErrRefused, fault)
	}
	return long, nil
}

// isPowerDNS asks for a name that only PowerDNS knows. It answers with its version, or with
// SERVFAIL if it is told to hide that. BIND and Knot refuse the query.
func (b *Backend) isPowerDNS(ctx context.Context) (is bool, err error) {
	query := new(dns.Msg).SetQuestion("version.pdns.", dns.TypeTXT)
	query.Question[0].Qclass, query.RecursionDesired = dns.ClassCHAOS, false
	req, err := newRequest(query)
	if err != nil {
		return false, err
	}
	err = b.failOver(ctx, b.current, func(s *server) error {
		// Servers do not sign their answers outside the zones that they serve.
		unsigned := &server{address: s.address, dial: s.dial}
		defer unsigned.disconnect()
		r, err := unsigned.ask(ctx, req)
		is = err == nil && (len(r.answers) > 0 || r.Rcode == dns.RcodeServerFailure)
		return err
	})
	return is, err
}

// retryWithCaseTwins answers a failed prerequisite. PowerDNS stores values that differ only in
// letter case, but no prerequisite ever matches a set that has them. If queries show such sets to be
// as the changes expect, the update is sent again, and asks of those sets only that they exist.
func (b *Backend) retryWithCaseTwins(ctx context.Context, changes []record.Change) error {
	confirmed := map[record.Key]bool{}
	for _, change := range changes {
		for _, set := range required(change) {
			if !hasCaseTwins(set) {
				continue
			}
			if found, err := b.Lookup(ctx, set.Name, set.Type); err != nil || !found.SameRecords(set) {
				return backend.ErrStale
			}
			confirmed[set.Key()] = true
		}
	}
	if len(confirmed) == 0 {
		return backend.ErrStale
	}
	req, err := b.origin.updateConfirmed(changes, confirmed)
	if err != nil {
		return err
	}
	return b.write(ctx, req, changes)
}

// required returns the sets whose values are prerequisites of a change.
func required(change record.Change) (sets []record.Set) {
	for _, edit := range change.Edits() {
		if edit.Old != nil {
			sets = append(sets, *edit.Old)
		}
	}
	return append(sets, change.Given...)
}

func hasCaseTwins(set record.Set) bool {
	folded := map[string]bool{}
	for _, target := range set.Targets {
		folded[strings.ToLower(target.Value)] = true
	}
	return len(folded) < len(set.Targets)
}
