package faults

import (
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/miekg/dns"
)

// tap stands between Zonesmith and BIND.
type tap struct {
	net.Listener
	// updates counts those that were sent, whatever came of them.
	updates atomic.Int64
	// cutting ends each transfer after its first message, and cuts counts how often.
	cutting atomic.Bool
	cuts    atomic.Int64
	// updated is called when BIND has answered an update, before Zonesmith hears of it.
	updated atomic.Pointer[func()]
}

func newTap(t testing.TB, bind netip.AddrPort) *tap {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	p := &tap{Listener: listener}
	p.onUpdate(func() {})
	var running sync.WaitGroup
	running.Go(func() {
		for client, err := p.Accept(); err == nil; client, err = p.Accept() {
			server, err := net.Dial("tcp", bind.String())
			if err != nil {
				_ = client.Close()
				continue
			}
			running.Go(func() { relay(client, server, p.request) })
			running.Go(func() { relay(server, client, p.replies()) })
		}
	})
	t.Cleanup(func() {
		must(t, p.Close())
		running.Wait()
	})
	return p
}

func (p *tap) onUpdate(do func()) { p.updated.Store(&do) }

// relay passes messages on, until a side hangs up or let says no.
func relay(from, to net.Conn, let func(*dns.Msg) bool) {
	defer func() { _, _ = from.Close(), to.Close() }()
	for {
		wire, err := (&dns.Conn{Conn: from}).ReadMsgHeader(nil)
		var message dns.Msg
		if err != nil || message.Unpack(wire) != nil || !let(&message) {
			return
		}
		if _, err := (&dns.Conn{Conn: to}).Write(wire); err != nil {
			return
		}
	}
}

func (p *tap) request(message *dns.Msg) bool {
	if message.Opcode == dns.OpcodeUpdate {
		p.updates.Add(1)
	}
	return true
}

// replies returns the judge of one connection's replies. A transfer is the last thing on it.
func (p *tap) replies() func(*dns.Msg) bool {
	transferring := false
	return func(message *dns.Msg) bool {
		switch {
		case message.Opcode == dns.OpcodeUpdate:
			(*p.updated.Load())()
		case transferring && p.cutting.Load():
			p.cuts.Add(1)
			return false
		case len(message.Question) > 0 && message.Question[0].Qtype == dns.TypeAXFR:
			transferring = true
		}
		return true
	}
}
