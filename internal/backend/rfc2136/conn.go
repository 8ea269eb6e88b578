package rfc2136

import (
	"context"
	"encoding/binary"
	"io"
	"net"
	"os"
	"time"
)

// conn carries DNS messages over TCP. It is always being read, so a server
// that closes it while it is idle is noticed before anything is sent.
type conn struct {
	socket   net.Conn
	messages chan []byte
	quit     chan struct{} // closed by close
	ended    chan struct{} // closed when nothing more will be read; err says why
	err      error
}

func newConn(socket net.Conn) *conn {
	c := &conn{socket: socket, messages: make(chan []byte), quit: make(chan struct{}), ended: make(chan struct{})}
	go func() {
		c.err = c.pump()
		close(c.ended)
		_ = socket.Close() // Nothing is left to flush.
	}()
	return c
}

func (c *conn) pump() error {
	for {
		var size [2]byte
		if _, err := io.ReadFull(c.socket, size[:]); err != nil {
			return err
		}
		message := make([]byte, binary.BigEndian.Uint16(size[:]))
		if _, err := io.ReadFull(c.socket, message); err != nil {
			return err
		}
		select {
		case c.messages <- message:
		case <-c.quit:
			return net.ErrClosed
		}
	}
}

// alive reports whether the connection is open, as far as we have heard.
func (c *conn) alive() bool {
	select {
	case <-c.ended:
		return false
	default:
		return true
	}
}

func (c *conn) send(ctx context.Context, message []byte, timeout time.Duration) error {
	err := c.socket.SetWriteDeadline(time.Now().Add(timeout))
	if err == nil {
		defer context.AfterFunc(ctx, func() { _ = c.socket.Close() })()
		_, err = c.socket.Write(appendSized(nil, message))
	}
	if err != nil && !c.alive() {
		return c.err // It has the server's reason, if there was one.
	}
	return err
}

func (c *conn) receive(ctx context.Context, timeout time.Duration) ([]byte, error) {
	select {
	case message := <-c.messages:
		return message, nil
	case <-c.ended:
		return nil, c.err
	case <-time.After(timeout):
		return nil, os.ErrDeadlineExceeded
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *conn) close() {
	close(c.quit)
	_ = c.socket.Close() // It may be closed already.
	<-c.ended
}
