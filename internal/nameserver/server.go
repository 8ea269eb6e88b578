package nameserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/zonesmith/zonesmith/internal/nameserver/cookie"
	"github.com/zonesmith/zonesmith/internal/nameserver/ratelimit"
	"github.com/zonesmith/zonesmith/internal/nameserver/socket"
)

// The limits on TCP where Options give none.
const (
	DefaultTCPConnections          = 1000
	DefaultTCPConnectionsPerClient = 100
	DefaultTCPIdle                 = 8 * time.Second
)

// Options say how a Server defends itself. The zero value is fit for use.
type Options struct {
	TCP       socket.TCPLimits
	RateLimit ratelimit.Config
	// CookieSecrets are empty for a random one, which other replicas do not know.
	CookieSecrets cookie.Secrets
}

// Server answers over UDP and TCP on one port. Set its fields before Run.
type Server struct {
	// Handler may be nil. Transfers and updates are then refused, and signatures ignored.
	Handler Handler
	Options Options

	port *socket.Port
	// socketCounters has one for each UDP socket, and a last one.
	socketCounters []counters
}

// Listen binds host:port for UDP and TCP, or for neither. Port 0 picks one that
// is free for both. Queries wait until Run.
func Listen(address string) (*Server, error) {
	port, err := socket.Listen(address)
	if err != nil {
		return nil, err
	}
	return &Server{port: port, socketCounters: make([]counters, len(port.UDP)+1)}, nil
}

// Addr returns the address that the sockets are bound to.
func (s *Server) Addr() netip.AddrPort { return s.port.Addr() }

// Close releases the port of a server that will not be run. After Run it does
// nothing, so it can be deferred.
func (s *Server) Close() error { return s.port.Close() }

// Run answers from the catalog until ctx ends or a socket fails. It then finishes
// the replies that are under way and releases the port. A Server runs only once.
func (s *Server) Run(ctx context.Context, catalog *Catalog) error {
	group, ctx := errgroup.WithContext(ctx)
	shared := &service{catalog: catalog, secrets: s.Options.CookieSecrets, limiter: ratelimit.New(s.Options.RateLimit)}
	if len(shared.secrets) == 0 {
		shared.secrets = cookie.Random()
	}
	rest := &s.socketCounters[len(s.port.UDP)]
	if s.Handler != nil {
		shared.handoff = newHandoff(ctx, s.Handler, rest)
	}
	for i, udp := range s.port.UDP {
		group.Go(func() error {
			return udp.Serve(ctx, (&responder{service: shared, counters: &s.socketCounters[i]}).datagram)
		})
	}
	s.port.TCP.Serve(ctx, s.tcpLimits(), func(stream *socket.Stream) {
		(&responder{service: shared, counters: rest}).serveConn(ctx, stream)
	})
	err := group.Wait()
	if shared.handoff != nil {
		shared.handoff.running.Wait()
	}
	if err = errors.Join(err, s.Close()); err != nil {
		return fmt.Errorf("serve DNS on %s: %w", s.Addr(), err)
	}
	return nil
}

func (s *Server) tcpLimits() socket.TCPLimits {
	return socket.TCPLimits{
		Connections:          cmp.Or(s.Options.TCP.Connections, DefaultTCPConnections),
		ConnectionsPerClient: cmp.Or(s.Options.TCP.ConnectionsPerClient, DefaultTCPConnectionsPerClient),
		Idle:                 cmp.Or(s.Options.TCP.Idle, DefaultTCPIdle),
	}
}
