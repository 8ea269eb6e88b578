package nameserver_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/netip"
	"testing"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/nameserver"
)

type handlerFunc func(context.Context, nameserver.Request, func([]byte) error) error

func (f handlerFunc) Serve(ctx context.Context, request nameserver.Request, send func([]byte) error) error {
	return f(ctx, request, send)
}

func handling(f handlerFunc) func(*nameserver.Server) {
	return func(s *nameserver.Server) { s.Handler = f }
}

func sendCode(request nameserver.Request, code int, send func([]byte) error) error {
	wire, err := new(dns.Msg).SetRcode(request.Message, code).Pack()
	if err != nil {
		return err
	}
	return send(wire)
}

func TestWhatTheHandlerIsGiven(t *testing.T) {
	requests := make(chan nameserver.Request, 1)
	address, _ := run(t, exampleCatalog(t), handling(func(_ context.Context, request nameserver.Request, send func([]byte) error) error {
		requests <- request
		return sendCode(request, dns.RcodeNotAuth, send)
	}))
	for _, network := range []string{"udp", "tcp"} {
		conn := dial(t, network, address)
		for _, message := range []*dns.Msg{
			query("example.com. AXFR"),
			new(dns.Msg).SetIxfr("example.com.", 1, "ns.example.net.", "hostmaster.example.com."),
			new(dns.Msg).SetUpdate("example.com."),
			query("web.example.com. A").SetTsig("key.", dns.HmacSHA256, 300, 1),
		} {
			wire := packed(t, message)
			if _, err := conn.Write(wire); err != nil {
				t.Fatal(err)
			}
			expect(t, exchange(t, conn), "NOTAUTH")
			// The next message must not overwrite what the Handler has kept.
			expect(t, exchange(t, conn, query("web.example.com. A")), "NOERROR aa"+webA)
			got := <-requests
			if !bytes.Equal(got.Wire, wire) || got.Message.Id != message.Id || got.TCP != (network == "tcp") ||
				got.Client != netip.MustParseAddr("127.0.0.1") {
				t.Errorf("over %s the Handler got %+v for %v", network, got, message)
			}
		}
		empty := new(dns.Msg).SetUpdate("example.com.")
		empty.Question = nil
		expect(t, exchange(t, conn, empty), "NOTIMP")
	}
}

func TestHandlerSendsManyAndHangsUp(t *testing.T) {
	address, _ := run(t, exampleCatalog(t), handling(func(_ context.Context, request nameserver.Request, send func([]byte) error) error {
		return errors.Join(sendCode(request, dns.RcodeSuccess, send), sendCode(request, dns.RcodeServerFailure, send), io.ErrUnexpectedEOF)
	}))
	conn := dial(t, "tcp", address)
	expect(t, exchange(t, conn, query("example.com. AXFR")), "NOERROR")
	expect(t, exchange(t, conn), "SERVFAIL")
	expectClosed(t, conn)
}

func TestStuckHandlerHoldsUpNoQuery(t *testing.T) {
	const turns, sent = 32, 50
	var server *nameserver.Server
	started := make(chan struct{}, sent)
	address, stop := run(t, exampleCatalog(t), func(s *nameserver.Server) { server = s },
		handling(func(ctx context.Context, _ nameserver.Request, _ func([]byte) error) error {
			started <- struct{}{}
			<-ctx.Done()
			return nil
		}))
	conn := dial(t, "udp", address)
	for range sent {
		expect(t, exchange(t, conn, new(dns.Msg).SetUpdate("example.com."), query("web.example.com. A")), "NOERROR aa"+webA)
	}
	stop()
	if dropped := server.Counts().Dropped; len(started) != turns || dropped != sent-turns {
		t.Errorf("%d requests were started and %d dropped, want %d and %d", len(started), dropped, turns, sent-turns)
	}
}

// A client needs no key to keep a request under way: it only has to leave the refusal unread.
func TestStuckConnectionsHoldUpNoTransfer(t *testing.T) {
	const stuck = 50
	address, _ := run(t, exampleCatalog(t), handling(func(ctx context.Context, request nameserver.Request, send func([]byte) error) error {
		err := sendCode(request, dns.RcodeRefused, send)
		<-ctx.Done()
		return err
	}))
	for range stuck {
		expect(t, exchange(t, dial(t, "tcp", address), query("example.com. AXFR")), "REFUSED")
	}
}
