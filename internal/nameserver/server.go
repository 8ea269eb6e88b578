package nameserver

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"syscall"
	"time"

	"github.com/miekg/dns"
	"golang.org/x/sync/errgroup"
)

const (
	// portAttempts is how often Listen looks for a port that is free for both protocols.
	portAttempts = 32
	// writeTimeout keeps a TCP client that does not read from holding up shutdown.
	writeTimeout = 2 * time.Second
)

// Server is a UDP and a TCP socket on one port.
type Server struct {
	udp *net.UDPConn
	tcp *net.TCPListener
}

// Listen binds host:port for UDP and TCP, or for neither. Port 0 picks one that
// is free for both. Queries wait until Run.
func Listen(address string) (*Server, error) {
	addr, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("listen on %s: %w", address, err)
	}
	for attempt := 1; ; attempt++ {
		server, err := bind(addr)
		if addr.Port != 0 || !errors.Is(err, syscall.EADDRINUSE) || attempt == portAttempts {
			return server, err
		}
	}
}

func bind(addr *net.TCPAddr) (*Server, error) {
	tcp, err := net.ListenTCP("tcp", addr)
	if err != nil {
		return nil, err
	}
	udp, err := net.ListenUDP("udp", &net.UDPAddr{IP: addr.IP, Zone: addr.Zone, Port: int(addrPort(tcp.Addr()).Port())})
	if err != nil {
		return nil, errors.Join(err, tcp.Close())
	}
	return &Server{udp: udp, tcp: tcp}, nil
}

// Addr returns the address that both sockets are bound to.
func (s *Server) Addr() netip.AddrPort { return addrPort(s.tcp.Addr()) }

// Close releases the port of a server that will not be run. After Run it does
// nothing, so it can be deferred.
func (s *Server) Close() error {
	return errors.Join(unlessClosed(s.udp.Close()), unlessClosed(s.tcp.Close()))
}

// Run answers from the catalog until ctx ends or a socket fails. It then finishes
// the replies that are under way and releases the port. A Server runs only once.
func (s *Server) Run(ctx context.Context, catalog *Catalog) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		return serve(ctx, &dns.Server{PacketConn: s.udp, UDPSize: dns.DefaultMsgSize, Handler: handler(catalog, udpLimit)})
	})
	group.Go(func() error {
		tcpLimit := func(*dns.Msg) int { return dns.MaxMsgSize }
		return serve(ctx, &dns.Server{Listener: impatientListener{s.tcp}, MaxTCPQueries: -1, Handler: handler(catalog, tcpLimit)})
	})
	if err := errors.Join(group.Wait(), s.Close()); err != nil {
		return fmt.Errorf("serve DNS on %s: %w", s.Addr(), err)
	}
	return nil
}

func serve(ctx context.Context, server *dns.Server) error {
	server.MsgAcceptFunc = ignoreReplies
	// Shutdown fails on a server that has not started, and in no other way.
	server.NotifyStartedFunc = func() { context.AfterFunc(ctx, func() { _ = server.Shutdown() }) }
	return server.ActivateAndServe()
}

// ignoreReplies keeps two servers from answering each other for ever.
func ignoreReplies(header dns.Header) dns.MsgAcceptAction {
	const isReply = 1 << 15
	if header.Bits&isReply != 0 {
		return dns.MsgIgnore
	}
	return dns.MsgAccept
}

func handler(catalog *Catalog, limit func(query *dns.Msg) int) dns.HandlerFunc {
	return func(w dns.ResponseWriter, query *dns.Msg) {
		wire, err := pack(catalog.Reply(query, addrPort(w.RemoteAddr()).Addr()), limit(query))
		if err == nil {
			_, err = w.Write(wire)
		}
		if err != nil {
			// There is nobody to tell, and a stream with half a message in it is useless.
			_ = w.Close()
		}
	}
}

func addrPort(addr net.Addr) netip.AddrPort {
	switch addr := addr.(type) {
	case *net.UDPAddr:
		return addr.AddrPort()
	case *net.TCPAddr:
		return addr.AddrPort()
	}
	return netip.AddrPort{}
}

func unlessClosed(err error) error {
	if errors.Is(err, net.ErrClosed) {
		return nil
	}
	return err
}

// impatientListener gives every write a deadline, which the DNS library does not.
type impatientListener struct{ net.Listener }

func (l impatientListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return impatientConn{conn}, nil
}

type impatientConn struct{ net.Conn }

func (c impatientConn) Write(p []byte) (int, error) {
	if err := c.SetWriteDeadline(time.Now().Add(writeTimeout)); err != nil {
		return 0, err
	}
	return c.Conn.Write(p)
}
