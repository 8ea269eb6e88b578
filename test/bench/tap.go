package main

import (
	"bufio"
	"encoding/binary"
	"io"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/miekg/dns"
)

// tap passes DNS over TCP on to a server, and counts it. Every subject and the floor
// write through one.
type tap struct {
	listener net.Listener
	address  netip.AddrPort

	mu   sync.Mutex
	seen traffic
	// busy is the time that the server has taken over updates so far. askedAt is zero unless one is under way.
	busy    time.Duration
	askedAt time.Time
	// replied is closed, and replaced, at each reply to an update.
	replied chan struct{}
}

// traffic is what has gone through a tap.
type traffic struct {
	requests, updates, transfers int
	// bytes go both ways.
	bytes int
	// updated is when the server last replied to an update.
	updated time.Time
}

func newTap(server netip.AddrPort) (*tap, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	t := &tap{listener: listener, address: listener.Addr().(*net.TCPAddr).AddrPort(), replied: make(chan struct{})}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go t.serve(client, server)
		}
	}()
	return t, nil
}

// serve has nobody to tell of an error but the client, by hanging up.
func (t *tap) serve(client net.Conn, address netip.AddrPort) {
	server, err := net.Dial("tcp", address.String())
	if err != nil {
		_ = client.Close()
		return
	}
	go t.pass(client, server)
	t.pass(server, client)
}

func (t *tap) pass(from, to net.Conn) {
	defer func() { _ = to.Close() }()
	for reader := bufio.NewReader(from); ; {
		size, err := reader.Peek(2)
		if err != nil {
			return
		}
		frame := make([]byte, 2+int(binary.BigEndian.Uint16(size)))
		if _, err := io.ReadFull(reader, frame); err != nil {
			return
		}
		t.note(frame[2:])
		if _, err := to.Write(frame); err != nil {
			return
		}
	}
}

// note unpacks no more than it must, so as to add little to the time.
func (t *tap) note(message []byte) {
	const headerSize = 12
	var m dns.Msg
	if m.Unpack(message[:min(headerSize, len(message))]) != nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.seen.bytes += len(message)
	if !m.Response {
		t.seen.requests++
	}
	switch {
	case m.Opcode == dns.OpcodeUpdate && !m.Response:
		t.askedAt = time.Now()
	case m.Opcode == dns.OpcodeUpdate:
		t.seen.updates++
		t.seen.updated = time.Now()
		t.busy, t.askedAt = t.busyUntil(t.seen.updated), time.Time{}
		close(t.replied)
		t.replied = make(chan struct{})
	case m.Opcode == dns.OpcodeQuery && !m.Response && m.Unpack(message) == nil && len(m.Question) == 1:
		if asked := m.Question[0].Qtype; asked == dns.TypeAXFR || asked == dns.TypeIXFR {
			t.seen.transfers++
		}
	}
}

// serverTime returns how long the server has been at work on updates. It is zero for no tap.
func (t *tap) serverTime() time.Duration {
	if t == nil {
		return 0
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.busyUntil(time.Now())
}

func (t *tap) busyUntil(now time.Time) time.Duration {
	if t.askedAt.IsZero() {
		return t.busy
	}
	return t.busy + now.Sub(t.askedAt)
}

// nextUpdate is closed when the server next replies to an update.
func (t *tap) nextUpdate() <-chan struct{} {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.replied
}

// traffic is zero for no tap.
func (t *tap) traffic() traffic {
	if t == nil {
		return traffic{}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.seen
}
