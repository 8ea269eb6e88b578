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
	// gss is set if the key is negotiated, which has to be done again at renewAt.
	gss     *GSS
	renewAt time.Time
	// activeDirectory says that only updates are signed, and that their replies may be signed wrongly.
	activeDirectory bool
}

func newServer(address string, key signer, config Config) *server {
	dialer := &net.Dialer{Timeout: dialTimeout}
	s := &server{address: address, key: key, dial: dialer.DialContext, gss: config.GSS, activeDirectory: config.ActiveDirectory != nil}
	if config.TLS != nil {
		secure := config.TLS.Clone()
		secure.NextProtos = []string{"dot"} // Transfers over TLS require it (RFC 9103, section 7.1).
		s.dial = (&tls.Dialer{NetDialer: dialer, Config: secure}).DialContext
	}
	return s
}

// request is a message that may be sent more than once.
type request struct {
	wire []byte
	// lost means that a copy went out, and we never learned what came of it.
	lost bool
	// unverified means that Active Directory has replied, with no signature that we could verify.
	unverified bool
	update     bool
}

func newRequest(message *dns.Msg) (*request, error) {
	message.Compress, message.RecursionDesired = true, false
	wire, err := message.Pack()
	return &request{wire: wire, update: message.Opcode == dns.OpcodeUpdate}, err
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
	switch {
	case s.activeDirectory && !req.update:
		return s.exchangeAs(ctx, signer{}, req, take)
	case s.gss != nil:
		return s.exchangeWithGSS(ctx, req, take)
	}
	return s.exchangeAs(ctx, s.key, req, take)
}

// exchangeAs is exchange with a given key.
func (s *server) exchangeAs(ctx context.Context, key signer, req *request, take func(reply) (last bool, err error)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if s.conn != nil && s.conn.alive() {
		// A kept connection may be closing this very moment, or a firewall may
		// have forgotten it. That says nothing about the server.
		heard := false
		err := s.exchangeOnce(ctx, key, req, func(r reply) (bool, error) {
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
	return s.exchangeOnce(ctx, key, req, take)
}

// exchangeOnce is one try at an exchange.
func (s *server) exchangeOnce(ctx context.Context, key signer, req *request, take func(reply) (last bool, err error)) (err error) {
	defer func() {
		if err != nil {
			req.lost = true
			s.disconnect()
		}
	}()
	signed, verifier, err := key.sign(req.wire, time.Now())
	if err != nil {
		return err
	}
	if err := s.conn.send(ctx, signed, replyTimeout); err != nil {
		return networkError(err)
	}
	for {
		r, err := s.receive(ctx, req)
		if err != nil {
			return err
		}
		if s.activeDirectory && verifier != nil {
			req.unverified, verifier = verifier.verify(r, time.Now()) != nil, nil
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
