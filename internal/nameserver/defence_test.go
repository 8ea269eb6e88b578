package nameserver_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/nameserver"
	"github.com/zonesmith/zonesmith/internal/nameserver/cookie"
	"github.com/zonesmith/zonesmith/internal/nameserver/ratelimit"
)

const clientCookie = "0123456789abcdef"

func withCookie(q *dns.Msg, value string) *dns.Msg {
	if q.IsEdns0() == nil {
		q.SetEdns0(1232, false)
	}
	q.IsEdns0().Option = append(q.IsEdns0().Option, &dns.EDNS0_COOKIE{Code: dns.EDNS0COOKIE, Cookie: value})
	return q
}

func cookieOf(t *testing.T, reply *dns.Msg) string {
	t.Helper()
	if opt := reply.IsEdns0(); opt != nil && len(opt.Option) == 1 {
		if c, ok := opt.Option[0].(*dns.EDNS0_COOKIE); ok && len(c.Cookie) == 2*cookie.Size && strings.HasPrefix(c.Cookie, clientCookie) {
			return c.Cookie
		}
	}
	t.Fatalf("got %v\nwant the client's cookie and the server's", reply)
	return ""
}

func TestCookies(t *testing.T) {
	secrets := cookie.Random()
	replica := func(secrets cookie.Secrets) *dns.Conn {
		address, _ := run(t, exampleCatalog(t), func(s *nameserver.Server) { s.Options.CookieSecrets = secrets })
		return dial(t, "udp", address)
	}
	first, twin, stranger := replica(secrets), replica(secrets), replica(nil)
	issued := cookieOf(t, exchange(t, first, withCookie(query("web.example.com. A"), clientCookie)))

	// A message with no question asks only whether the cookie is good.
	for conn, want := range map[*dns.Conn]string{first: "NOERROR", twin: "NOERROR", stranger: "BADCOOKIE"} {
		expect(t, exchange(t, conn, withCookie(new(dns.Msg), issued)), want)
	}
	reply := exchange(t, stranger, withCookie(query("web.example.com. A"), issued))
	expect(t, reply, "NOERROR aa"+webA)
	expect(t, exchange(t, stranger, withCookie(new(dns.Msg), cookieOf(t, reply))), "NOERROR")

	for _, length := range []int{0, 7, 9, 15, 41} {
		expect(t, exchange(t, first, withCookie(query("web.example.com. A"), strings.Repeat("00", length))), "FORMERR")
	}
}

func TestRateLimitSparesWhoeverProvesTheirAddress(t *testing.T) {
	var server *nameserver.Server
	address, _ := run(t, exampleCatalog(t), func(s *nameserver.Server) {
		server, s.Options.RateLimit = s, ratelimit.Config{PerSecond: 1, Slip: 1}
	})
	udp, tcp := dial(t, "udp", address), dial(t, "tcp", address)
	ask := func(conn *dns.Conn, cookie string) *dns.Msg {
		return exchange(t, conn, withCookie(query("web.example.com. A"), cookie))
	}
	reply, asked := ask(udp, clientCookie), uint64(1)
	for ; !reply.Truncated && asked < 100; asked++ {
		reply = ask(udp, clientCookie)
	}
	expect(t, reply, "NOERROR aa tc")
	for range 10 {
		expect(t, ask(udp, cookieOf(t, reply)), "NOERROR aa"+webA)
		expect(t, ask(tcp, clientCookie), "NOERROR aa"+webA)
	}
	expect(t, exchange(t, tcp, query("example.org. A")), "REFUSED")

	want := nameserver.Counts{Truncated: 1}
	want.Answered[dns.RcodeSuccess], want.Answered[dns.RcodeRefused] = asked+20, 1
	if got := server.Counts(); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestVaryingTheQuestionEscapesNoRateLimit(t *testing.T) {
	const queries = 200
	catalog := exampleCatalog(t)
	for _, name := range []string{"n%d.example.com.", "n%d.apps.example.com.", "n%d.alias.example.com.", "n%d.child.example.com.", "n%d.example.org."} {
		respond, answered := nameserver.Datagrams(catalog, ratelimit.Config{PerSecond: 1}), 0
		for i := range queries {
			if respond(packed(t, new(dns.Msg).SetQuestion(fmt.Sprintf(name, i), uint16(1000+i))), resolver) != nil {
				answered++
			}
		}
		// One more is due for each second that a slow machine takes.
		if answered == 0 || answered > queries/10 {
			t.Errorf("%d of %d queries for %s were answered", answered, queries, name)
		}
	}
}
