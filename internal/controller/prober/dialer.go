package prober

import (
	"bufio"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
)

const (
	// longestProbe is the timeout, unless the interval is shorter.
	longestProbe = 3 * time.Second
	// maxReplyBytes bounds the header of a reply. Its body is not read.
	maxReplyBytes = 32 << 10
	// maxAddresses is how many of a host name's addresses are tried.
	maxAddresses = 3
)

// Dialer sends single probes. It judges the very address that it then dials, so a host name
// cannot resolve to one address for the check and to another for the connection.
type Dialer struct {
	Resolve func(ctx context.Context, host string) ([]netip.Addr, error)
	Dial    func(ctx context.Context, to netip.AddrPort) (net.Conn, error)
	// APIServer returns where the API server listens. While it fails, no probe is sent.
	APIServer func(context.Context) ([]netip.AddrPort, error)
}

// NewDialer returns one that uses the network.
func NewDialer(resolver *net.Resolver, apiServer func(context.Context) ([]netip.AddrPort, error)) *Dialer {
	dialer := &net.Dialer{KeepAlive: -1}
	return &Dialer{
		Resolve: func(ctx context.Context, host string) ([]netip.Addr, error) {
			return resolver.LookupNetIP(ctx, "ip", host)
		},
		Dial: func(ctx context.Context, to netip.AddrPort) (net.Conn, error) {
			conn, err := dialer.DialTCP(ctx, "tcp", netip.AddrPort{}, to)
			if err != nil {
				return nil, err
			}
			// Without this each probe would hold a local port for a minute after it.
			return conn, conn.SetLinger(0)
		},
		APIServer: apiServer,
	}
}

// Send probes a target once. It returns ProbePending if it could not try.
func (d *Dialer) Send(ctx context.Context, probe ledger.Probe) ledger.ProbeResult {
	forbidden, err := d.APIServer(ctx)
	if err != nil {
		return ledger.ProbePending
	}
	ctx, cancel := context.WithTimeout(ctx, min(longestProbe, probe.Interval))
	defer cancel()
	addrs, err := d.addresses(ctx, probe.Target)
	if err != nil || len(addrs) == 0 {
		return ledger.ProbeUnresolved
	}
	addrs = slices.DeleteFunc(addrs, func(addr netip.Addr) bool {
		return !probe.Ranges.Allow(addr) || slices.Contains(forbidden, netip.AddrPortFrom(addr.Unmap(), probe.Port))
	})
	addrs = addrs[:min(len(addrs), maxAddresses)]

	result := ledger.ProbeNotAllowed
	for i, addr := range addrs {
		// An address that stays silent leaves time for the rest.
		deadline, _ := ctx.Deadline()
		if result = d.try(ctx, probe, addr.Unmap(), time.Until(deadline)/time.Duration(len(addrs)-i)); result == ledger.ProbePassed {
			break
		}
	}
	return result
}

func (d *Dialer) addresses(ctx context.Context, target string) ([]netip.Addr, error) {
	if addr, err := netip.ParseAddr(target); err == nil {
		return []netip.Addr{addr}, nil
	}
	return d.Resolve(ctx, target)
}

func (d *Dialer) try(ctx context.Context, probe ledger.Probe, addr netip.Addr, timeout time.Duration) ledger.ProbeResult {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	result := ledger.ProbeNoConnection
	if conn, err := d.Dial(ctx, netip.AddrPortFrom(addr, probe.Port)); err == nil {
		hangUp := func() { _ = conn.Close() } // The result is known.
		defer hangUp()
		defer context.AfterFunc(ctx, hangUp)()
		result = converse(ctx, conn, probe)
	}
	if result != ledger.ProbePassed && ctx.Err() != nil {
		return ledger.ProbeTimedOut
	}
	return result
}

// converse writes the request itself: an http.Client would follow redirects, use proxies and dial on its own.
func converse(ctx context.Context, conn net.Conn, probe ledger.Probe) ledger.ProbeResult {
	if probe.Check == claim.CheckTCP {
		return ledger.ProbePassed
	}
	host := strings.Replace(string(probe.Host), "*", "wildcard", 1)
	if probe.Check == claim.CheckHTTPS {
		// As with the kubelet's probes, the certificate is not checked: a standby may get one only once the
		// name leads to it. Nothing secret is sent, so the cheap key exchanges will do.
		secured := tls.Client(conn, &tls.Config{ServerName: host, InsecureSkipVerify: true, CurvePreferences: []tls.CurveID{tls.X25519, tls.CurveP256, tls.CurveP384}})
		if secured.HandshakeContext(ctx) != nil {
			return ledger.ProbeNoTLS
		}
		conn = secured
	}
	if _, err := fmt.Fprintf(conn, "GET %s HTTP/1.1\r\nHost: %s\r\nUser-Agent: zonesmith-probe\r\nConnection: close\r\n\r\n", probe.Path, host); err != nil {
		return ledger.ProbeBadReply
	}
	reply, err := http.ReadResponse(bufio.NewReaderSize(io.LimitReader(conn, maxReplyBytes), 512), nil) //nolint:bodyclose // Closing would read the body; the caller closes the connection.
	if err != nil || reply.StatusCode < http.StatusOK || reply.StatusCode >= http.StatusBadRequest {
		return ledger.ProbeBadReply
	}
	return ledger.ProbePassed
}
