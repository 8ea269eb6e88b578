package transfer

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

const (
	// gracePeriod is how long a secondary may lack a change, or give no serial, before that is a fault.
	gracePeriod = 15 * time.Second
	// A secondary is asked shortestPoll after a change, and every longestPoll at rest. One that
	// is out of step is asked again after a quarter of the time that it has been so.
	shortestPoll = time.Second
	longestPoll  = time.Minute
	// replySize has room for a signed SOA and the zone's name servers.
	replySize = 1232
)

// State is how a secondary is doing.
type State int

// The states of a secondary.
const (
	// InSync means that it has the zone's serial, or is catching up within the grace period.
	InSync State = iota
	// Behind means that it answers with a serial that the zone does not have any more.
	Behind
	// Failing means that it gives no serial.
	Failing
)

// Health is the state of the secondary at one address.
type Health struct {
	Address netip.AddrPort
	State   State
	// Fault continues a sentence that starts with the address. It stays the same while the
	// secondary does, however the zone changes, so that it can be stored without repeated writes.
	Fault string
}

// Monitor asks each recipient for its serial. Asking works whichever replica serves the transfers,
// and also finds a secondary that is sent the zone and then rejects it.
type Monitor struct {
	tasks
	soa     func(record.ZoneKey) *dns.SOA
	changed func(record.ZoneKey)
}

// NewMonitor returns a monitor with no recipients. It compares their serials with that of soa,
// which may return nil, and calls changed when Health has a new answer.
func NewMonitor(soa func(record.ZoneKey) *dns.SOA, changed func(record.ZoneKey)) *Monitor {
	m := &Monitor{soa: soa, changed: changed}
	m.run = m.keepAsking
	return m
}

// Health returns that of each of a zone's addresses, in their order. It is not complete until each
// has answered or used up its grace period. An address that is listed with several keys, as while one
// replaces another, has the best state that any of them finds.
func (m *Monitor) Health(zone record.ZoneKey) (all []Health, complete bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	complete = true
	for _, t := range m.byZone[zone] {
		if t.health == nil {
			complete = false
		} else if i := slices.IndexFunc(all, func(h Health) bool { return h.Address == t.Address }); i < 0 {
			all = append(all, *t.health)
		} else if t.health.State < all[i].State {
			all[i] = *t.health
		}
	}
	return all, complete
}

func (m *Monitor) keepAsking(ctx context.Context, t *task) {
	var p progress
	for {
		theirs, signs, err := t.askSerial(ctx)
		if ctx.Err() != nil {
			return
		}
		pause := shortestPoll
		// Our serial is read after the reply, so that a change meanwhile cannot make the secondary look ahead.
		if soa := m.soa(t.Zone); soa != nil {
			if signs {
				theirs = soa.Serial // A signer counts its own serial, so all that can be known is that it answers.
			}
			if health, decided := p.observe(soa.Serial, theirs, err, time.Now()); decided {
				m.report(t, health)
			}
			pause = p.pause(time.Now())
		}
		changed := t.changed
		if p.waiting {
			changed = nil // A busy zone must not have a dead secondary asked every second.
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause - shortestPoll):
		case <-changed:
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(shortestPoll):
		}
	}
}

func (m *Monitor) report(t *task, health Health) {
	health.Address = t.Address
	m.mu.Lock()
	changed := t.health == nil || *t.health != health
	t.health = &health
	m.mu.Unlock()
	if changed {
		m.changed(t.Zone)
	}
}

// progress follows one secondary from poll to poll. In a busy zone a healthy secondary may never
// have the very latest serial, so it only has to reach each awaited one within the grace period.
type progress struct {
	// waiting says that the secondary did not have our serial at the last poll.
	waiting bool
	awaited uint32
	since   time.Time
}

// observe takes in a poll. It decides nothing while the grace period runs.
func (p *progress) observe(ours, theirs uint32, err error, now time.Time) (_ Health, decided bool) {
	// The differences wrap around as serials do (RFC 1982).
	if err == nil && (theirs == ours || p.waiting && theirs-p.awaited <= ours-p.awaited) {
		*p = progress{waiting: theirs != ours, awaited: ours, since: now}
		return Health{State: InSync}, true
	}
	if !p.waiting {
		*p = progress{waiting: true, awaited: ours, since: now}
	}
	if now.Sub(p.since) < gracePeriod {
		return Health{}, false
	}
	// Reaching a serial that is long out of date would be no recovery.
	p.awaited = ours
	const halfway = 1 << 31
	switch {
	case err != nil:
		return Health{State: Failing, Fault: err.Error()}, true
	case theirs-ours < halfway:
		return Health{State: Behind, Fault: fmt.Sprintf("has the serial %d, which is ahead of the zone's, so it takes no changes; have it transfer the zone afresh", theirs)}, true
	}
	return Health{State: Behind, Fault: fmt.Sprintf("stays at the older serial %d; its log says why it does not transfer the zone", theirs)}, true
}

// pause returns the time until the next poll, if the zone does not change.
func (p *progress) pause(now time.Time) time.Duration {
	if !p.waiting {
		return longestPoll
	}
	return min(max(now.Sub(p.since)/4, shortestPoll), longestPoll)
}

// askSerial also says whether the recipient signs the zone with DNSSEC. Its errors are fit for
// Health.Fault. Those of the network are not: they name the local port, which differs each time.
func (r Recipient) askSerial(ctx context.Context) (serial uint32, signs bool, _ error) {
	query := new(dns.Msg).SetQuestion(r.Zone.Domain.FQDN(), dns.TypeSOA).SetEdns0(replySize, true)
	query.RecursionDesired = false
	reply, err := r.exchange(ctx, query)
	switch {
	case reply == nil:
		return 0, false, errors.New("does not answer; check that it runs, and that Zonesmith can reach it over UDP")
	case reply.Rcode == dns.RcodeServerFailure:
		return 0, false, errors.New("answers SERVFAIL, so it has no copy of the zone; its log says why it does not transfer one")
	case reply.Rcode != dns.RcodeSuccess:
		return 0, false, fmt.Errorf("answers %s when asked for the SOA; check that it has the zone and the key, and lets Zonesmith query it", dns.RcodeToString[reply.Rcode])
	case err != nil:
		return 0, false, errors.New("sends a reply that is malformed or wrongly signed; check its key and its clock")
	}
	for _, rr := range reply.Answer {
		if soa, ok := rr.(*dns.SOA); ok && reply.Authoritative {
			return soa.Serial, slices.ContainsFunc(reply.Answer, isSignature), nil
		}
	}
	return 0, false, errors.New("is not authoritative for the zone; add the zone to it")
}

func isSignature(rr dns.RR) bool { return rr.Header().Rrtype == dns.TypeRRSIG }
