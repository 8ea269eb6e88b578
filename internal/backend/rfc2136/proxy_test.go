package rfc2136_test

import (
	"net"
	"slices"
	"sync"
	"testing"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/testkit/dnstest"
)

// proxy stands before a server, notes what passes, and breaks it on request.
type proxy struct {
	net.Listener

	mu      sync.Mutex
	server  *dnstest.Server
	seen    []string
	clients []net.Conn
	fault   fault
}

// fault is given each message, and returns it, another, or nil to cut the
// connection. The kind is that of the last request: "SOA", "AXFR" or "update".
type fault func(kind string, isReply bool, message []byte) []byte

func newProxy(t *testing.T, server *dnstest.Server) *proxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	p := &proxy{Listener: listener, server: server}
	var running sync.WaitGroup
	running.Go(func() {
		for client, err := p.Accept(); err == nil; client, err = p.Accept() {
			p.mu.Lock()
			p.seen, p.clients = append(p.seen, "dial"), append(p.clients, client)
			upstream, err := net.Dial("tcp", p.server.Addr.String())
			p.mu.Unlock()
			if err != nil {
				_ = client.Close()
				continue
			}
			var kind string
			running.Go(func() { p.relay(client, upstream, &kind, false) })
			running.Go(func() { p.relay(upstream, client, &kind, true) })
		}
	})
	t.Cleanup(func() {
		check(t, p.Close())
		p.disconnect()
		running.Wait()
	})
	return p
}

func (p *proxy) String() string { return p.Addr().String() }

func (p *proxy) relay(from, to net.Conn, kind *string, isReply bool) {
	defer func() { _, _ = from.Close(), to.Close() }()
	for {
		message, err := (&dns.Conn{Conn: from}).ReadMsgHeader(nil)
		if err != nil {
			return
		}
		p.mu.Lock()
		if !isReply {
			*kind = kindOf(message)
			p.seen = append(p.seen, *kind)
		}
		if p.fault != nil {
			message = p.fault(*kind, isReply, message)
		}
		p.mu.Unlock()
		if message == nil {
			return
		}
		if _, err := (&dns.Conn{Conn: to}).Write(message); err != nil {
			return
		}
	}
}

func kindOf(message []byte) string {
	var request dns.Msg
	if err := request.Unpack(message); err != nil {
		return err.Error()
	}
	if request.Opcode == dns.OpcodeUpdate {
		return "update"
	}
	return dns.TypeToString[request.Question[0].Qtype]
}

func (p *proxy) inject(f fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.fault = f
}

// cut ends the connection in place of the nth message of a kind and direction.
func (p *proxy) cut(n int, kind string, isReply bool) {
	p.inject(func(k string, r bool, message []byte) []byte {
		if k == kind && r == isReply {
			if n--; n == 0 {
				return nil
			}
		}
		return message
	})
}

// disconnect closes every connection, as a server does with idle ones.
func (p *proxy) disconnect() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, client := range p.clients {
		_ = client.Close()
	}
}

// switchTo puts another server at the proxy's address.
func (p *proxy) switchTo(server *dnstest.Server) {
	p.mu.Lock()
	p.server = server
	p.mu.Unlock()
	p.disconnect()
}

// traffic returns the dials and requests since it was last called.
func (p *proxy) traffic() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	seen := p.seen
	p.seen = nil
	return seen
}

func (p *proxy) wantTraffic(t *testing.T, want ...string) {
	t.Helper()
	if got := p.traffic(); !slices.Equal(got, want) {
		t.Fatalf("the traffic was %q, want %q", got, want)
	}
}
