package main

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/miekg/dns"
)

const (
	// A name that is polled is asked for again after shortestPause, or after a twentieth
	// of the time so far if that is more. The pause is the most that a sample is too long.
	shortestPause = 200 * time.Microsecond
	pauseShare    = 20
	queryTimeout  = time.Second
	// lull is how long there must be no update before all names are checked.
	lull = 250 * time.Millisecond
)

// asker puts questions to one server, over one UDP socket.
type asker struct{ *dns.Conn }

func newAsker(server netip.AddrPort) (asker, error) {
	conn, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(server))
	return asker{&dns.Conn{Conn: conn}}, err
}

// answers takes a server that is not up, or not ready, for a no.
func (a asker) answers(name string, address netip.Addr) bool {
	client := dns.Client{Timeout: queryTimeout}
	reply, _, err := client.ExchangeWithConn(new(dns.Msg).SetQuestion(dns.Fqdn(name), dns.TypeA), a.Conn)
	if err != nil || len(reply.Answer) != 1 {
		return false
	}
	record, ok := reply.Answer[0].(*dns.A)
	return ok && record.A.Equal(address.AsSlice())
}

// poll returns when a name was first seen to answer with an address.
func (a asker) poll(ctx context.Context, name string, address netip.Addr, since time.Time) (time.Time, error) {
	for !a.answers(name, address) {
		if err := sleep(ctx, max(shortestPause, time.Since(since)/pauseShare)); err != nil {
			return time.Time{}, err
		}
	}
	return time.Now(), nil
}

// firstMissing returns an object with a name that does not answer, or nil. It starts
// with those that are likely to be written last.
func (a asker) firstMissing(objects []*object) *object {
	for _, o := range slices.Backward(objects) {
		if slices.ContainsFunc(o.names(), func(name string) bool { return !a.answers(name, o.address) }) {
			return o
		}
	}
	return nil
}

// await returns when the turn's server was first seen to answer for an object's hostname.
// BIND is asked after each update, so that waiting costs next to nothing.
func (t *turn) await(ctx context.Context, o *object, since time.Time) (time.Time, error) {
	a, err := newAsker(t.server)
	if err != nil {
		return time.Time{}, err
	}
	defer func() { _ = a.Close() }()
	if t.tap == nil {
		return a.poll(ctx, o.hostname(), o.address, since)
	}
	for {
		updated := t.tap.nextUpdate()
		if t.tap.traffic().updated.After(since) && a.answers(o.hostname(), o.address) {
			return time.Now(), nil
		}
		select {
		case <-updated:
		case <-time.After(queryTimeout): // In case a query was lost.
		case <-ctx.Done():
			return time.Time{}, context.Cause(ctx)
		}
	}
}

// awaitAll checks every name of the objects, and returns since when all have answered.
// Asking takes longer than writing, so the check itself is not timed: on BIND the
// moment is that of the last update before a check that passed.
func (t *turn) awaitAll(ctx context.Context, objects []*object) (time.Time, error) {
	a, err := newAsker(t.server)
	if err != nil {
		return time.Time{}, err
	}
	defer func() { _ = a.Close() }()
	if t.tap == nil {
		return t.awaitAllBuiltin(ctx, a, objects)
	}
	for {
		before := t.tap.traffic()
		if err := sleep(ctx, lull); err != nil {
			return time.Time{}, err
		}
		still := func() bool { return t.tap.traffic().updates == before.updates }
		if still() && a.firstMissing(objects) == nil && still() {
			return before.updated, nil
		}
	}
}

// awaitAllBuiltin returns when the last name that a check missed came to answer. That is
// exact for a restart, since a zone is served whole or not at all.
func (t *turn) awaitAllBuiltin(ctx context.Context, a asker, objects []*object) (answered time.Time, err error) {
	for o := objects[len(objects)-1]; o != nil && err == nil; o = a.firstMissing(objects) {
		for _, name := range o.names() {
			if answered, err = a.poll(ctx, name, o.address, t.process.started); err != nil {
				break
			}
		}
	}
	return answered, err
}

func sleep(ctx context.Context, d time.Duration) error {
	if d < time.Millisecond {
		nap(d)
		return context.Cause(ctx)
	}
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
