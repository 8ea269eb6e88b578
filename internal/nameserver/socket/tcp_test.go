package socket

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"
)

// echo sends each message back. After "work" it is busy until the test ends.
func echo(t *testing.T, limits TCPLimits) (tcp *TCP, port uint16) {
	t.Helper()
	bound, err := Listen("127.0.0.1:0")
	check(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		bound.TCP.Serve(ctx, limits, func(s *Stream) {
			for message, err := s.Receive(); err == nil && s.Send(message) == nil; message, err = s.Receive() {
				if string(message) == "work" && s.Flush() == nil {
					<-ctx.Done()
				}
			}
		})
	}()
	t.Cleanup(func() {
		cancel()
		<-done
		check(t, bound.Close())
	})
	return bound.TCP, bound.Addr().Port()
}

func frame(message string) string {
	return string([]byte{byte(len(message) >> 8), byte(len(message))}) + message
}

func expect(t *testing.T, conn net.Conn, want string) {
	t.Helper()
	got := make([]byte, len(want))
	if _, err := io.ReadFull(conn, got); err != nil || string(got) != want {
		t.Fatalf("got %.40q, %v; want %.40q", got, err, want)
	}
}

func say(t *testing.T, conn net.Conn, message string) net.Conn {
	t.Helper()
	write(t, conn, frame(message))
	expect(t, conn, frame(message))
	return conn
}

func expectClosed(t *testing.T, conn net.Conn) {
	t.Helper()
	if _, err := conn.Read(make([]byte, 1)); err == nil || errors.Is(err, os.ErrDeadlineExceeded) {
		t.Fatalf("read: %v; want the connection closed", err)
	}
}

// awaitIdle waits until every connection waits for a message, which it begins to do a
// moment after its client has the reply.
func awaitIdle(tcp *TCP) {
	for busy := true; busy; runtime.Gosched() {
		busy = false
		tcp.each(func(s *Stream) { busy = busy || s.idleSince.Load() == 0 })
	}
}

func TestPipelinedMessages(t *testing.T) {
	_, port := echo(t, TCPLimits{Connections: 1, ConnectionsPerClient: 1, Idle: patience})
	conn := dial(t, "tcp", "", "127.0.0.1", port)
	whole, last := frame("one")+frame("")+frame(strings.Repeat("x", maxReceived-2))+frame("two"), frame("three")
	// Half a message holds up no reply to those before it.
	write(t, conn, whole+last[:3])
	expect(t, conn, whole)
	// Nor does a client lose a reply by closing its own half.
	write(t, conn, last[3:])
	check(t, conn.(*net.TCPConn).CloseWrite())
	expect(t, conn, last)
	expectClosed(t, conn)
}

func TestOverlongMessageEndsTheConnection(t *testing.T) {
	_, port := echo(t, TCPLimits{Connections: 1, ConnectionsPerClient: 1, Idle: time.Hour})
	conn := dial(t, "tcp", "", "127.0.0.1", port)
	write(t, conn, frame(strings.Repeat("x", maxReceived-1)))
	expectClosed(t, conn)
}

func TestIdlestConnectionMakesRoom(t *testing.T) {
	tcp, port := echo(t, TCPLimits{Connections: 2, ConnectionsPerClient: 9, Idle: time.Hour})
	connect := func(message string) net.Conn { return say(t, dial(t, "tcp", "", "127.0.0.1", port), message) }
	older, idlest := connect("hello"), connect("hello")
	awaitIdle(tcp)
	say(t, older, "again")
	connect("work")
	expectClosed(t, idlest)
	say(t, older, "work")
	expectClosed(t, dial(t, "tcp", "", "127.0.0.1", port))
}

func TestClientAtItsCapDisplacesOnlyItself(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has a second loopback address")
	}
	tcp, port := echo(t, TCPLimits{Connections: 2, ConnectionsPerClient: 1, Idle: time.Hour})
	connect := func(from string) net.Conn { return say(t, dial(t, "tcp", from, "127.0.0.1", port), "hello") }
	other, own := connect("127.0.0.2"), connect("127.0.0.3")
	awaitIdle(tcp)
	connect("127.0.0.3")
	expectClosed(t, own)
	say(t, other, "still here")
}

func TestTrickleBuysNoTime(t *testing.T) {
	_, port := echo(t, TCPLimits{Connections: 2, ConnectionsPerClient: 2, Idle: 200 * time.Millisecond})
	silent, slow := dial(t, "tcp", "", "127.0.0.1", port), dial(t, "tcp", "", "127.0.0.1", port)
	for range time.Tick(10 * time.Millisecond) {
		if _, err := slow.Write([]byte{0xff}); errors.Is(err, os.ErrDeadlineExceeded) {
			t.Fatal("the server is still waiting for the message")
		} else if err != nil {
			break
		}
	}
	expectClosed(t, silent)
}
