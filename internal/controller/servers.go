package controller

import (
	"context"
	"slices"
	"time"

	"github.com/miekg/dns"
	"golang.org/x/sync/errgroup"

	"github.com/zonesmith/zonesmith/internal/kube/metrics"
	"github.com/zonesmith/zonesmith/internal/kube/process"
	"github.com/zonesmith/zonesmith/internal/nameserver"
)

// servers are a replica's sockets.
type servers struct {
	// dns is nil if it is turned off.
	dns     *nameserver.Server
	monitor *process.Monitor
	// drain returns when clients have had time to turn to other replicas.
	drain func()
}

// listen binds every socket before anything else starts, so that a port in use is
// found at once.
func listen(options Options) (*servers, error) {
	s := &servers{drain: func() {}}
	err := process.Bind(&s.dns, "--dns-address", options.DNSAddress, nameserver.Listen)
	if err == nil {
		s.monitor, err = process.Listen(options.Monitor)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	if s.dns != nil {
		s.dns.Options, s.drain = options.DNS, func() { time.Sleep(options.DNSDrain) }
		s.monitor.Register(metrics.Collector(s.collect))
	}
	return s, nil
}

// collect shows the usual codes from the start, so that rate() sees the first of each.
func (s *servers) collect(out metrics.Samples) {
	usual := []int{dns.RcodeSuccess, dns.RcodeFormatError, dns.RcodeServerFailure, dns.RcodeNameError, dns.RcodeRefused}
	counts := s.dns.Counts()
	for code, n := range counts.Answered {
		name := dns.RcodeToString[code]
		if code == dns.RcodeBadVers {
			name = "BADVERS" // The library has the name of the TSIG error with that number.
		}
		if n > 0 || slices.Contains(usual, code) {
			out.Add(metrics.DNSQueries, float64(n), name)
		}
	}
	out.Add(metrics.DNSLimited, float64(counts.Truncated), "truncated")
	out.Add(metrics.DNSLimited, float64(counts.Dropped), "dropped")
}

func (s *servers) dnsAddress() string {
	if s.dns == nil {
		return "off"
	}
	return s.dns.Addr().String()
}

// close ignores errors, since the sockets may be closed already.
func (s *servers) close() {
	if s.dns != nil {
		_ = s.dns.Close()
	}
	if s.monitor != nil {
		s.monitor.Close()
	}
}

// run serves until ctx ends. A replica that was ready then fails its readiness check,
// and goes on answering while it drains.
func (s *servers) run(ctx context.Context, catalog *nameserver.Catalog, loaded func() bool) error {
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	defer context.AfterFunc(ctx, func() {
		if loaded() {
			s.drain()
		}
		stop()
	})()
	ready := func() bool { return loaded() && ctx.Err() == nil }

	group, serving := errgroup.WithContext(serving)
	if s.dns != nil {
		group.Go(func() error { return s.dns.Run(serving, catalog) })
	}
	group.Go(func() error {
		return s.monitor.Run(serving, ready, "the zones have not been loaded yet, or the replica is stopping")
	})
	return group.Wait()
}
