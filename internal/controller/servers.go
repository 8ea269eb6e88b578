package controller

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/zonesmith/zonesmith/internal/nameserver"
	"github.com/zonesmith/zonesmith/internal/program"
)

// servers are a replica's sockets.
type servers struct {
	// dns is nil if it is turned off.
	dns     *nameserver.Server
	monitor *program.Monitor
}

// listen binds every socket before anything else starts, so that a port in use is
// found at once.
func listen(options Options) (*servers, error) {
	s := &servers{}
	err := program.Bind(&s.dns, "--dns-address", options.DNSAddress, nameserver.Listen)
	if err == nil {
		s.monitor, err = program.Listen(options.MetricsAddress, options.HealthAddress)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *servers) dnsAddress() string {
	if s.dns == nil {
		return "off"
	}
	return s.dns.Addr().String()
}

// close may meet sockets that are closed already, and has nobody to tell.
func (s *servers) close() {
	if s.dns != nil {
		_ = s.dns.Close()
	}
	if s.monitor != nil {
		s.monitor.Close()
	}
}

func (s *servers) run(ctx context.Context, catalog *nameserver.Catalog, ready func() bool) error {
	group, ctx := errgroup.WithContext(ctx)
	if s.dns != nil {
		group.Go(func() error { return s.dns.Run(ctx, catalog) })
	}
	group.Go(func() error { return s.monitor.Run(ctx, ready, "the zones have not been loaded yet") })
	return group.Wait()
}
