package rfc2136

import (
	"context"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"net"
	"time"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/backend"
)

const (
	dialTimeout = 5 * time.Second
	// replyTimeout is for each message, so a large transfer may take longer.
	replyTimeout = 15 * time.Second
)

// server is one address, and the connection that is kept open to it.
type server struct {
	address string
	key     signer
	dial    func(ctx context.Context, network, address string) (net.Conn, error)
	conn    *conn
}

func newServer(address string, key signer, config *tls.Config) *server {
	dialer := &net.Dialer{Timeout: dialTimeout}
	if config == nil {
		return &server{address: address, key: key, dial: dialer.DialContext}
	}
	config = config.Clone()
	config.NextProtos = []string{"dot"} // Transfers over TLS require it (RFC 9103, section 7.1).
	return &server{address: address, key: key, dial: (&tls.Dialer{NetDialer: dialer, Config: config}).DialContext}
}

// request is a message that may be sent more than once.
type request struct {
	wire []byte
	// lost means that a copy went out, and we never learned what came of it.
	lost bool
}

func newRequest(message *dns.Msg) (*request, error) {
	message.Compress, message.RecursionDesired = true, false
	wire, err := message.Pack()
	return &request{wire: wire}, err
}

// ask returns the one reply to a request.
func (s *server) ask(ctx context.Context, req *request) (answer reply, err error) {
	err = s.exchange(ctx, req, func(r reply) (bool, error) {
		answer = r
		return true, nil
	})
	return answer, err
}

// exchange sends a request and passes each reply to take, until take has had the
// last. What take saw may be trusted only if the error is nil.
func (s *server) exchange(ctx context.Context, req *request, take func(reply) (last bool, err error)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if s.conn != nil && s.conn.alive() {
		// A kept connection may be closing this very moment, or a firewall may
		// have forgotten it. That says nothing about the server.
		heard := false
		err := s.exchangeOnce(ctx, req, func(r reply) (bool, error) {
			heard = true
			return take(r)
		})
		if heard || !errors.Is(err, backend.ErrUnreachable) || ctx.Err() != nil {
			return err
		}
	}
	s.disconnect()
	socket, err := s.dial(ctx, "tcp", s.address)
	if err != nil {
		return networkError(err)
	}
	s.conn = newConn(socket)
	return s.exchangeOnce(ctx, req, take)
}

// exchangeOnce is one try at an exchange.
func (s *server) exchangeOnce(ctx context.Context, req *request, take func(reply) (last bool, err error)) (err error) {
	defer func() {
		if err != nil {
			req.lost = true
			s.disconnect()
		}
	}()
	signed, verifier := s.key.sign(req.wire, time.Now())
	if err := s.conn.send(ctx, signed, replyTimeout); err != nil {
		return networkError(err)
	}
	for {
		r, err := s.receive(ctx, req)
		if err != nil {
			return err
		}
		if r.failed() {
			// A refusal need not be signed, as the key may be what is refused.
			// Some servers close the connection after one.
			s.disconnect()
			_, err := take(r)
			return err
		}
		if err := verifier.verify(r, time.Now()); err != nil {
			return err
		}
		if last, err := take(r); err != nil {
			return err
		} else if last {
			return verifier.settled()
		}
	}
}

func (s *server) receive(ctx context.Context, req *request) (reply, error) {
	wire, err := s.conn.receive(ctx, replyTimeout)
	if err != nil {
		return reply{}, networkError(err)
	}
	r, err := parseReply(wire)
	if err == nil && r.Id != binary.BigEndian.Uint16(req.wire) {
		return reply{}, errGarbled
	}
	return r, err
}

func (s *server) disconnect() {
	if s.conn != nil {
		s.conn.close()
		s.conn = nil
	}
}
