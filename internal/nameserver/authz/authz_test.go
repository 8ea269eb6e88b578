package authz_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"log/slog"
	"net/netip"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver"
	"github.com/zonesmith/zonesmith/internal/nameserver/authz"
	"github.com/zonesmith/zonesmith/internal/nameserver/challenge"
	"github.com/zonesmith/zonesmith/internal/nameserver/transfer"
	"github.com/zonesmith/zonesmith/internal/nameserver/tsig"
)

const (
	inside, outside, elsewhere = "10.0.0.1", "192.0.2.1", "198.51.100.1"
	// names takes several messages.
	names = 2000
)

// store names the view in the SOA, and notes those that are updated.
type store struct {
	updated string
	// copies counts the whole zones that it has made.
	copies atomic.Int32
}

func (*store) SOA(zone record.ZoneKey) *dns.SOA {
	return nameserver.Zone{Domain: zone.Domain, NameServers: []record.Name{record.Name(zone.View)}}.SOA(7)
}

func (*store) Changes(record.ZoneKey, uint32) (transfer.Transfer, bool) {
	return transfer.Transfer{}, false
}

func (s *store) Whole(zone record.ZoneKey) (transfer.Transfer, bool) {
	s.copies.Add(1)
	var sets []record.Set
	for i := range names {
		sets = append(sets, record.Set{Name: record.Name(fmt.Sprint("n", i, ".", zone.Domain)), Type: record.A, Targets: []record.Target{{Value: outside}}})
	}
	return transfer.Whole(s.SOA(zone), [][]record.Set{sets}), true
}

func (s *store) Update(_ context.Context, zone record.ZoneKey, _ challenge.Update) error {
	s.updated = strings.TrimSpace(s.updated + " " + zone.View)
	return nil
}

func key(name, algorithm, secret string) tsig.Key {
	k, err := tsig.ParseKey(name, algorithm, []byte(base64.StdEncoding.EncodeToString([]byte(secret))))
	if err != nil {
		panic(err)
	}
	return k
}

var (
	none      tsig.Key
	public    = key("public", "", "1")
	both      = key("both", "hmac-sha512", "2")
	ranged    = key("ranged", "", "3")
	acme      = key("acme", "hmac-sha1", "4")
	acmeTwin  = key("acme", "hmac-sha1", "5")
	otherZone = key("other", "", "6")
)

func newHandler() (*authz.Handler, *store) {
	ranges := func(text string) []netip.Prefix { return []netip.Prefix{netip.MustParsePrefix(text)} }
	solver := func(k tsig.Key) []authz.Solver {
		return []authz.Solver{{Key: k, Grant: challenge.Grant{Subdomains: []record.Name{"example.com"}}}}
	}
	catalog := nameserver.NewCatalog()
	catalog.SetZones([]nameserver.Zone{{Domain: "example.com"}})
	long := record.Set{Name: "long.example.com", Type: record.TXT, Targets: []record.Target{record.TextTarget(strings.Repeat("x", 450))}}
	catalog.Put(record.ZoneKey{Domain: "example.com"}, long.Name, []record.Set{long}, 7)
	catalog.SetLoaded()
	s := &store{}
	g := authz.New(catalog, s, slog.New(slog.DiscardHandler))
	g.SetViews("example.com", []authz.Zone{
		{ZoneKey: record.ZoneKey{Domain: "example.com", View: "public"}, Solvers: solver(acme), Secondaries: []authz.Secondary{
			{Key: public}, {Key: both}, {Key: ranged, Clients: ranges(outside + "/32")}, {Clients: ranges("203.0.113.0/24")}, {Clients: ranges("10.9.0.0/16")}, {},
		}},
		{ZoneKey: record.ZoneKey{Domain: "example.com", View: "internal"}, Clients: ranges("10.0.0.0/8"), Solvers: solver(acmeTwin), Secondaries: []authz.Secondary{{Key: both}}},
	})
	g.SetViews("child.example.com", []authz.Zone{{ZoneKey: record.ZoneKey{Domain: "child.example.com", View: "public"}}})
	g.SetViews("example.net", []authz.Zone{
		{ZoneKey: record.ZoneKey{Domain: "example.net", View: "public"}, Secondaries: []authz.Secondary{{Key: otherZone}}},
	})
	g.SetLoaded()
	return g, s
}

type request struct {
	message *dns.Msg
	key     tsig.Key
	client  string
	udp     bool
	skew    time.Duration
	// forge changes the message after it has been signed.
	forge func(*dns.Msg)
}

// received returns the request as a server hands it over, and its signature.
func (r request) received(t testing.TB) (_ nameserver.Request, mac string) {
	t.Helper()
	wire, err := r.message.Pack()
	if r.key != none {
		r.key.Stamp(r.message).TimeSigned = uint64(time.Now().Add(r.skew).Unix())
		wire, mac, err = dns.TsigGenerateWithProvider(r.message, r.key, "", false)
	}
	parsed := new(dns.Msg)
	if err == nil && r.forge != nil && parsed.Unpack(wire) == nil {
		r.forge(parsed)
		wire, err = parsed.Pack()
	}
	if err != nil || parsed.Unpack(wire) != nil {
		t.Fatalf("cannot pack the request: %v", err)
	}
	return nameserver.Request{Wire: wire, Message: parsed, Client: netip.MustParseAddr(r.client), TCP: !r.udp}, mac
}

func cutMAC(bytes uint16) func(*dns.Msg) {
	return func(m *dns.Msg) {
		signature := m.IsTsig()
		signature.MACSize, signature.MAC = bytes, signature.MAC[:2*bytes]
	}
}

// ask returns the replies, and fails unless each that is NOERROR is signed as the request was.
func ask(t *testing.T, g *authz.Handler, r request) (replies []*dns.Msg) {
	t.Helper()
	received, mac := r.received(t)
	err := g.Serve(t.Context(), received, func(wire []byte) error {
		reply := new(dns.Msg)
		err := reply.Unpack(wire)
		if err == nil && r.key != none && reply.Rcode == dns.RcodeSuccess {
			if err = dns.TsigVerifyWithProvider(slices.Clone(wire), r.key, mac, len(replies) > 0); err == nil {
				mac = reply.IsTsig().MAC
			}
		}
		replies = append(replies, reply)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return replies
}

// outcome is the view that answered, or else the code.
func outcome(reply *dns.Msg, s *store) string {
	switch signature := reply.IsTsig(); {
	case signature != nil && signature.Error != 0:
		return dns.RcodeToString[int(signature.Error)]
	case reply.Rcode != dns.RcodeSuccess:
		return dns.RcodeToString[reply.Rcode]
	case reply.Truncated:
		return "truncated"
	case reply.Opcode == dns.OpcodeUpdate:
		return s.updated
	}
	return strings.TrimSuffix(reply.Answer[0].(*dns.SOA).Ns, ".")
}

func TestWhoGetsWhichView(t *testing.T) {
	query := func(name string, typ uint16) *dns.Msg { return new(dns.Msg).SetQuestion(name, typ) }
	axfr := func() *dns.Msg { return query("Example.COM.", dns.TypeAXFR) }
	update := func(zone, name string) *dns.Msg {
		message := new(dns.Msg).SetUpdate(zone)
		message.Insert([]dns.RR{&dns.TXT{Hdr: dns.RR_Header{Name: "_acme-challenge." + name, Rrtype: dns.TypeTXT}, Txt: []string{"x"}}})
		return message
	}
	apex := func() *dns.Msg { return update("example.com.", "example.com.") }
	signedTwice := axfr()
	public.Stamp(signedTwice)

	for name, tc := range map[string]struct {
		request
		want string
	}{
		"no key":                          {request{message: axfr(), client: outside}, "REFUSED"},
		"a zone with no secondaries":      {request{message: query("child.example.com.", dns.TypeAXFR), key: public, client: outside}, "REFUSED"},
		"a name that is no zone":          {request{message: query("www.example.com.", dns.TypeAXFR), key: public, client: outside}, "REFUSED"},
		"a key picks its view":            {request{message: axfr(), key: public, client: inside}, "public"},
		"and its SOA":                     {request{message: query("example.com.", dns.TypeSOA), key: public, client: inside, udp: true}, "public"},
		"a shared key, inside":            {request{message: axfr(), key: both, client: "::ffff:" + inside}, "internal"},
		"a shared key, outside":           {request{message: axfr(), key: both, client: outside}, "public"},
		"a key in its range":              {request{message: axfr(), key: ranged, client: outside}, "public"},
		"a key out of its range":          {request{message: axfr(), key: ranged, client: elsewhere}, "REFUSED"},
		"a range alone":                   {request{message: axfr(), client: "203.0.113.1"}, "public"},
		"a range that sees another view":  {request{message: axfr(), client: "10.9.0.1"}, "REFUSED"},
		"a transfer with a challenge key": {request{message: axfr(), key: acme, client: outside}, "REFUSED"},
		"another zone's key":              {request{message: axfr(), key: otherZone, client: outside}, "BADKEY"},
		"another algorithm":               {request{message: axfr(), key: key("public", "hmac-sha1", "1"), client: outside}, "BADKEY"},
		"another secret":                  {request{message: axfr(), key: key("public", "", "0"), client: "203.0.113.1"}, "BADSIG"},
		"an old signature":                {request{message: axfr(), key: public, client: outside, skew: -time.Hour}, "BADTIME"},
		"half a signature":                {request{message: axfr(), key: public, client: outside, forge: cutMAC(16)}, "BADSIG"},
		"a byte of signature":             {request{message: axfr(), key: public, client: outside, forge: cutMAC(1)}, "FORMERR"},
		"an empty signature":              {request{message: apex(), key: acme, client: outside, forge: cutMAC(0)}, "FORMERR"},
		"a query made into a transfer":    {request{message: query("example.com.", dns.TypeSOA), key: public, client: outside, forge: func(m *dns.Msg) { m.Question[0].Qtype = dns.TypeAXFR }}, "BADSIG"},
		"two signatures":                  {request{message: signedTwice, key: public, client: outside}, "FORMERR"},
		"AXFR over UDP":                   {request{message: axfr(), key: public, client: outside, udp: true}, "FORMERR"},
		"IXFR with no SOA":                {request{message: query("example.com.", dns.TypeIXFR), key: public, client: outside}, "FORMERR"},
		"no room for the signature":       {request{message: query("long.example.com.", dns.TypeTXT), key: public, client: outside, udp: true}, "truncated"},
		"an update from inside":           {request{message: apex(), key: acme, client: inside}, "public internal"},
		"one name with another secret":    {request{message: apex(), key: acmeTwin, client: outside}, "internal"},
		"an unsigned update":              {request{message: apex(), client: "203.0.113.1"}, "REFUSED"},
		"an update with a transfer key":   {request{message: apex(), key: public, client: outside}, "REFUSED"},
		"an update to no zone":            {request{message: update("a.example.com.", "a.example.com."), key: acme, client: outside}, "NOTAUTH"},
		"an update for a child zone":      {request{message: update("example.com.", "a.child.example.com."), key: acme, client: outside}, "NOTZONE"},
	} {
		t.Run(name, func(t *testing.T) {
			g, s := newHandler()
			if got := outcome(ask(t, g, tc.request)[0], s); got != tc.want || tc.want == strings.ToUpper(tc.want) && s.updated != "" {
				t.Errorf("got %s and an update of %q, want %s", got, s.updated, tc.want)
			}
		})
	}
}

func TestEveryMessageOfATransferIsSigned(t *testing.T) {
	g, _ := newHandler()
	replies := ask(t, g, request{message: new(dns.Msg).SetAxfr("example.com."), key: public, client: outside})
	records := 0
	for _, reply := range replies {
		records += len(reply.Answer)
	}
	if len(replies) < 3 || records != names+2 {
		t.Errorf("got %d records in %d messages, want %d in several", records, len(replies), names+2)
	}
}

// Anyone can forge a secondary's address, so such a request must cost little.
func TestIXFROverUDPGetsTheSOA(t *testing.T) {
	g, s := newHandler()
	replies := ask(t, g, request{message: new(dns.Msg).SetIxfr("example.com.", 1, ".", "."), client: "203.0.113.1", udp: true})
	if len(replies) != 1 || len(replies[0].Answer) != 1 || s.copies.Load() != 0 {
		t.Errorf("got %v from %d copies of the zone, want the SOA alone from none", replies, s.copies.Load())
	}
}

func TestWaitingTransfersHoldNoCopy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, s := newHandler()
		const turns, asked = 4, 10
		reading := make(chan struct{})
		for range asked {
			axfr, _ := request{message: new(dns.Msg).SetAxfr("example.com."), client: "203.0.113.1"}.received(t)
			go func() { _ = g.Serve(t.Context(), axfr, func([]byte) error { <-reading; return nil }) }()
		}
		synctest.Wait()
		atOnce := s.copies.Load()
		close(reading)
		if synctest.Wait(); atOnce != turns || s.copies.Load() != asked {
			t.Errorf("there were %d copies at once and %d in all, want %d and %d", atOnce, s.copies.Load(), turns, asked)
		}
	})
}

// FuzzServe requires a well-formed reply to any request, and no zone or update for one
// that lacks a key.
func FuzzServe(f *testing.F) {
	stranger := key("public", "", "0")
	for _, r := range []request{
		{message: new(dns.Msg).SetAxfr("example.com."), key: stranger},
		{message: new(dns.Msg).SetAxfr("example.com."), key: stranger, forge: cutMAC(1)},
		{message: new(dns.Msg).SetIxfr("example.com.", 1, ".", ".").SetEdns0(1232, true), key: stranger},
		{message: new(dns.Msg).SetUpdate("example.com."), key: key("acme", "hmac-sha1", "0")},
		{message: new(dns.Msg).SetUpdate("example.com."), forge: func(m *dns.Msg) {
			m.Extra = []dns.RR{&dns.ANY{Hdr: dns.RR_Header{Name: public.Name, Rrtype: dns.TypeTSIG, Class: dns.ClassANY}}}
		}},
	} {
		r.client = outside
		received, _ := r.received(f)
		f.Add(received.Wire)
	}
	g, s := newHandler()
	f.Fuzz(func(t *testing.T, wire []byte) {
		r := nameserver.Request{Wire: wire, Message: new(dns.Msg), Client: netip.MustParseAddr(outside), TCP: true}
		if r.Message.Unpack(wire) != nil || len(r.Message.Question) != 1 {
			return
		}
		replies := 0
		err := g.Serve(t.Context(), r, func(reply []byte) error {
			replies++
			return new(dns.Msg).Unpack(reply)
		})
		if err != nil || replies != 1 || s.updated != "" || s.copies.Load() != 0 {
			t.Fatalf("got %d replies, %d copies, an update of %q and %v for\n%v", replies, s.copies.Load(), s.updated, err, r.Message)
		}
	})
}
