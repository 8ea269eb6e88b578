package socket

import (
	"context"
	"errors"
	"maps"
	"net"
	"sync"
	"time"
)

const (
	// acceptPause lets a shortage of file descriptors or memory pass.
	acceptPause = 50 * time.Millisecond
	// shutdownTimeout is how long replies that are under way may hold up shutdown.
	shutdownTimeout = 2 * time.Second
)

// TCPLimits bound what clients can hold. All must be positive.
type TCPLimits struct {
	// Connections and ConnectionsPerClient cap the open connections. At a cap, the
	// one that has waited longest for a message makes room. If all are at work, the
	// new one is closed.
	Connections, ConnectionsPerClient int
	// Idle is how long a client may take to send a whole message, or to take one.
	Idle time.Duration
}

// TCP is a listening socket and its connections.
type TCP struct {
	listener *net.TCPListener

	mu      sync.Mutex
	streams map[*Stream]struct{}
}

// Serve calls serveConn in a goroutine for each connection, and closes the
// connection when it returns. Once ctx ends nothing more is read, and Serve returns
// when every call of serveConn has.
func (t *TCP) Serve(ctx context.Context, limits TCPLimits, serveConn func(*Stream)) {
	t.streams = map[*Stream]struct{}{}
	defer context.AfterFunc(ctx, func() { _ = t.listener.Close() })()
	var conversations sync.WaitGroup
	for {
		conn, err := t.listener.AcceptTCP()
		if errors.Is(err, net.ErrClosed) {
			break
		} else if err != nil {
			time.Sleep(acceptPause)
			continue
		}
		stream := newStream(conn, limits.Idle)
		if !t.admit(stream, limits) {
			stream.abort()
			continue
		}
		conversations.Go(func() {
			defer t.release(stream)
			serveConn(stream)
		})
	}
	t.each(func(s *Stream) { _ = s.conn.CloseRead() })
	defer time.AfterFunc(shutdownTimeout, func() { t.each((*Stream).abort) }).Stop()
	conversations.Wait()
}

// admit counts a connection in, if there is room or room can be made.
func (t *TCP) admit(stream *Stream, limits TCPLimits) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	var all, own connGroup
	for other := range t.streams {
		all.add(other)
		if other.Client == stream.Client {
			own.add(other)
		}
	}
	full := all.size >= limits.Connections
	if own.size >= limits.ConnectionsPerClient {
		all, full = own, true
	}
	if full {
		if all.idlest == nil {
			return false
		}
		all.idlest.abort()
		delete(t.streams, all.idlest)
	}
	t.streams[stream] = struct{}{}
	return true
}

func (t *TCP) release(stream *Stream) {
	_ = stream.Flush() // The connection is closed next, so an error does not matter.
	t.mu.Lock()
	delete(t.streams, stream)
	t.mu.Unlock()
	stream.abort()
}

func (t *TCP) each(do func(*Stream)) {
	t.mu.Lock()
	streams := maps.Clone(t.streams)
	t.mu.Unlock()
	for stream := range streams {
		do(stream)
	}
}

// connGroup is some connections, and the one that has waited longest for a message.
type connGroup struct {
	size   int
	idlest *Stream
	since  int64
}

func (c *connGroup) add(s *Stream) {
	c.size++
	if since := s.idleSince.Load(); since != 0 && (c.idlest == nil || since < c.since) {
		c.idlest, c.since = s, since
	}
}
