package nameserver_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/netip"
	"syscall"
	"testing"
	"time"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/nameserver"
)

const patience = 30 * time.Second

func listen(t *testing.T, address string) *nameserver.Server {
	t.Helper()
	server, err := nameserver.Listen(address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := server.Close(); err != nil {
			t.Error(err)
		}
	})
	return server
}

// run serves a catalog until stop is called or the test ends.
func run(t *testing.T, catalog *nameserver.Catalog, settings ...func(*nameserver.Server)) (address string, stop func()) {
	t.Helper()
	server := listen(t, "127.0.0.1:0")
	for _, set := range settings {
		set(server)
	}
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := server.Run(ctx, catalog); err != nil {
			t.Error(err)
		}
	}()
	stop = func() {
		cancel()
		<-done
	}
	t.Cleanup(stop)
	return server.Addr().String(), stop
}

func dial(t *testing.T, network, address string) *dns.Conn {
	t.Helper()
	conn, err := dns.Dial(network, address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	conn.UDPSize = dns.MaxMsgSize
	if err := conn.SetDeadline(time.Now().Add(patience)); err != nil {
		t.Fatal(err)
	}
	return conn
}

// exchange sends the messages and returns the first reply.
func exchange(t *testing.T, conn *dns.Conn, messages ...*dns.Msg) *dns.Msg {
	t.Helper()
	for _, message := range messages {
		if err := conn.WriteMsg(message); err != nil {
			t.Fatal(err)
		}
	}
	reply, err := conn.ReadMsg()
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func packed(t testing.TB, message *dns.Msg) []byte {
	t.Helper()
	wire, err := message.Pack()
	if err != nil {
		t.Fatal(err)
	}
	return wire
}

func expectClosed(t *testing.T, conn *dns.Conn) {
	t.Helper()
	if reply, err := conn.ReadMsg(); !errors.Is(err, io.EOF) && !errors.Is(err, syscall.ECONNRESET) {
		t.Errorf("got %v, %v; want the connection closed", reply, err)
	}
}

func TestBothProtocolsAnswerForTheClientsView(t *testing.T) {
	catalog := serving(
		nameserver.Zone{Domain: "example.com"},
		nameserver.Zone{Domain: "example.com", View: "local", Clients: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}})
	put(t, catalog, "example.com", "local", exampleZone)
	address, _ := run(t, catalog)
	for _, network := range []string{"udp", "tcp"} {
		conn := dial(t, network, address)
		for range 200 {
			expect(t, exchange(t, conn, query("web.example.com. A")), "NOERROR aa"+webA)
		}
		if reply := exchange(t, conn, query("gOnE.example.com. A")); reply.Question[0].Name != "gOnE.example.com." {
			t.Errorf("over %s the question came back as %v", network, reply.Question)
		}
		expect(t, exchange(t, conn, new(dns.Msg).SetUpdate("example.com.")), "NOTIMP")
	}
}

func TestEDNS(t *testing.T) {
	address, _ := run(t, exampleCatalog(t))
	conn := dial(t, "udp", address)
	if opt := exchange(t, conn, query("web.example.com. A")).IsEdns0(); opt != nil {
		t.Errorf("a plain query got %v", opt)
	}
	q := query("web.example.com. A").SetEdns0(4096, true)
	q.IsEdns0().Option = []dns.EDNS0{&dns.EDNS0_LOCAL{Code: dns.EDNS0LOCALSTART, Data: make([]byte, 1000)}}
	if opt := exchange(t, conn, q).IsEdns0(); opt == nil || opt.UDPSize() != 1232 || !opt.Do() || len(opt.Option) > 0 {
		t.Errorf("got %v, want size 1232, DO and no options", opt)
	}
	q.IsEdns0().SetVersion(1)
	if reply := exchange(t, conn, q); reply.Rcode != dns.RcodeBadVers || reply.IsEdns0().Version() != 0 {
		t.Errorf("got %v, want BADVERS at version 0", reply)
	}
}

func TestTruncation(t *testing.T) {
	catalog := serving(nameserver.Zone{Domain: "example.com"})
	put(t, catalog, "example.com", "", addresses("small", 25)+addresses("medium", 70)+addresses("large", 80)+
		addresses("largest", 3750)+"alias CNAME largest")
	address, _ := run(t, catalog)
	for _, tc := range []struct {
		network, name string
		edns          uint16
		records       int // 0 means truncated
	}{
		{"udp", "small", 0, 25},
		{"udp", "small", 100, 25},
		{"udp", "medium", 0, 0},
		{"udp", "medium", 1000, 0},
		{"udp", "MEDIUM", 1232, 70},
		{"udp", "large", 4096, 0},
		{"tcp", "large", 512, 80},
		{"tcp", "LARGEST", 0, 3750},
		{"tcp", "alias", 1232, 3751},
	} {
		q := query(tc.name + ".example.com. A")
		if tc.edns > 0 {
			q.SetEdns0(tc.edns, false)
		}
		reply := exchange(t, dial(t, tc.network, address), q)
		if len(reply.Answer) != tc.records || reply.Truncated != (tc.records == 0) || (reply.IsEdns0() != nil) != (tc.edns > 0) {
			t.Errorf("%+v: got %d records, truncated %t, OPT %v", tc, len(reply.Answer), reply.Truncated, reply.IsEdns0())
		}
	}
}

func TestOnlyGlueIsWorthTruncation(t *testing.T) {
	catalog := serving(nameserver.Zone{Domain: "example.com"})
	put(t, catalog, "example.com", "", addresses("big", 40)+addresses("ns.child", 40)+"@ MX 1 big \n child NS ns.child")
	address, _ := run(t, catalog)
	conn := dial(t, "udp", address)
	expect(t, exchange(t, conn, query("example.com. MX")), "NOERROR aa \n example.com. 60 MX 1 big.example.com.")
	expect(t, exchange(t, conn, query("x.child.example.com. A")), "NOERROR tc")
}

// TCP keeps replies in order, so the first shows that none came before it.
func TestNoReplyToAReply(t *testing.T) {
	address, _ := run(t, exampleCatalog(t))
	stray := new(dns.Msg).SetReply(query("gone.example.com. A"))
	expect(t, exchange(t, dial(t, "tcp", address), stray, query("web.example.com. A")), "NOERROR aa"+webA)
}

func TestMalformedQueries(t *testing.T) {
	address, _ := run(t, exampleCatalog(t))
	conn := dial(t, "udp", address)
	wire, err := query("web.example.com. A").Pack()
	if err != nil {
		t.Fatal(err)
	}
	for _, length := range []int{12, 15} { // the header alone, and half a name
		if _, err := conn.Write(wire[:length]); err != nil {
			t.Fatal(err)
		}
		expect(t, exchange(t, conn), "FORMERR")
	}
}

func TestPortInUse(t *testing.T) {
	server := listen(t, "127.0.0.1:0")
	address := server.Addr().String()
	if _, err := nameserver.Listen(address); !errors.Is(err, syscall.EADDRINUSE) {
		t.Errorf("Listen on a taken port = %v, want EADDRINUSE", err)
	}
	if err := server.Close(); err != nil {
		t.Fatal(err)
	}

	udp, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(server.Addr()))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := nameserver.Listen(address); !errors.Is(err, syscall.EADDRINUSE) {
		t.Errorf("Listen on a port taken for UDP = %v, want EADDRINUSE", err)
	}
	if err := udp.Close(); err != nil {
		t.Fatal(err)
	}
	listen(t, address) // The failed Listen has let go of TCP.
}

func TestRunEndsThoughAClientNeverReads(t *testing.T) {
	catalog := serving(nameserver.Zone{Domain: "example.com"})
	put(t, catalog, "example.com", "", addresses("largest", 3750))
	address, stop := run(t, catalog, func(s *nameserver.Server) { s.Options.TCP.Idle = time.Second })

	// Once the buffers are full the server hangs up, and a write fails.
	conn := dial(t, "tcp", address)
	var err error
	for err == nil {
		err = conn.WriteMsg(query("largest.example.com. A"))
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		t.Fatalf("the server is still waiting for the client: %v", err)
	}
	stop()
	listen(t, address)
}

func TestRunWithAnEndedContextReleasesThePort(t *testing.T) {
	server := listen(t, "127.0.0.1:0")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := server.Run(ctx, nameserver.NewCatalog()); err != nil {
		t.Fatal(err)
	}
	listen(t, server.Addr().String())
}
