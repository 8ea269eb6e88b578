package socket

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"math"
	"net"
	"net/netip"
	"sync/atomic"
	"time"
)

// maxReceived bounds a message with its length, and so the memory that a client can hold.
const maxReceived = 16 << 10

// Stream is one TCP connection, for one goroutine. Replies to queries that came
// together leave together (RFC 7766, section 6.2.1.1).
type Stream struct {
	Client netip.Addr

	conn *net.TCPConn
	idle time.Duration
	in   *bufio.Reader
	out  *bufio.Writer
	// idleSince is when it began to wait for a message, or 0 while it is at work.
	idleSince atomic.Int64
}

func newStream(conn *net.TCPConn, idle time.Duration) *Stream {
	s := &Stream{Client: plain(addrPort(conn.RemoteAddr()).Addr()), conn: conn, idle: idle}
	s.in, s.out = bufio.NewReaderSize(conn, maxReceived), bufio.NewWriter(deadlineWriter{conn, idle})
	s.idleSince.Store(time.Now().UnixNano())
	return s
}

// Receive returns the next message, which is valid until the next call. It flushes
// before it waits.
func (s *Stream) Receive() ([]byte, error) {
	if !s.hasMessage() {
		if err := s.Flush(); err != nil {
			return nil, err
		}
		// One deadline for the whole message, so that a trickle of bytes buys no time.
		now := time.Now()
		if err := s.conn.SetReadDeadline(now.Add(s.idle)); err != nil {
			return nil, err
		}
		s.idleSince.CompareAndSwap(0, now.UnixNano())
		defer s.idleSince.Store(0)
	}
	prefix, err := s.in.Peek(2)
	if err != nil {
		return nil, err
	}
	length := 2 + int(binary.BigEndian.Uint16(prefix))
	framed, err := s.in.Peek(length) // It fails on a message that is too long.
	if err != nil {
		return nil, err
	}
	_, err = s.in.Discard(length)
	return framed[2:], err
}

func (s *Stream) hasMessage() bool {
	buffered, _ := s.in.Peek(s.in.Buffered())
	return len(buffered) >= 2 && len(buffered) >= 2+int(binary.BigEndian.Uint16(buffered))
}

// Send queues one message.
func (s *Stream) Send(message []byte) error {
	if len(message) > math.MaxUint16 {
		return fmt.Errorf("a message of %d bytes is too long for TCP", len(message))
	}
	// The writer remembers an error, and the second Write returns it.
	_, _ = s.out.Write(binary.BigEndian.AppendUint16(s.out.AvailableBuffer(), uint16(len(message))))
	_, err := s.out.Write(message)
	return err
}

// Flush sends what is queued.
func (s *Stream) Flush() error { return s.out.Flush() }

// abort closes the connection, from any goroutine, and perhaps not for the first time.
func (s *Stream) abort() { _ = s.conn.Close() }

// deadlineWriter gives every write a deadline.
type deadlineWriter struct {
	conn    net.Conn
	timeout time.Duration
}

func (w deadlineWriter) Write(p []byte) (int, error) {
	if err := w.conn.SetWriteDeadline(time.Now().Add(w.timeout)); err != nil {
		return 0, err
	}
	return w.conn.Write(p)
}
