package controller

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"syscall"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/zonesmith/zonesmith/internal/nameserver"
)

// off is the address that turns a server off.
const off = "0"

// servers are a replica's sockets. One that is turned off is nil.
type servers struct {
	dns             *nameserver.Server
	metrics, health net.Listener
}

// listen binds every socket before anything else starts, so that a port in use is
// found at once.
func listen(options Options) (*servers, error) {
	s := &servers{}
	tcp := func(address string) (net.Listener, error) { return net.Listen("tcp", address) }
	err := bind(&s.dns, "--dns-address", options.DNSAddress, nameserver.Listen)
	if err == nil {
		err = bind(&s.metrics, "--metrics-address", options.MetricsAddress, tcp)
	}
	if err == nil {
		err = bind(&s.health, "--health-address", options.HealthAddress, tcp)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func bind[T any](socket *T, flag, address string, listen func(string) (T, error)) error {
	if address == off {
		return nil
	}
	bound, err := listen(address)
	switch {
	case errors.Is(err, syscall.EADDRINUSE):
		return fmt.Errorf("%s is in use; choose another address with %s, or 0 for none", address, flag)
	case err != nil:
		return fmt.Errorf("cannot listen on %q; give %s as HOST:PORT or :PORT, or 0 for none: %w", address, flag, err)
	}
	*socket = bound
	return nil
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
	for _, listener := range []net.Listener{s.metrics, s.health} {
		if listener != nil {
			_ = listener.Close()
		}
	}
}

func (s *servers) run(ctx context.Context, catalog *nameserver.Catalog, ready func() bool) error {
	group, ctx := errgroup.WithContext(ctx)
	if s.dns != nil {
		group.Go(func() error { return s.dns.Run(ctx, catalog) })
	}
	if s.metrics != nil {
		mux := http.NewServeMux()
		mux.Handle("GET /metrics", promhttp.HandlerFor(metrics.Registry, promhttp.HandlerOpts{}))
		group.Go(func() error { return serveHTTP(ctx, s.metrics, mux) })
	}
	if s.health != nil {
		mux := http.NewServeMux()
		mux.Handle("GET /healthz", probe(func() bool { return true }))
		mux.Handle("GET /readyz", probe(ready))
		group.Go(func() error { return serveHTTP(ctx, s.health, mux) })
	}
	return group.Wait()
}

func probe(ok func() bool) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if !ok() {
			http.Error(w, "the zones have not been loaded yet", http.StatusServiceUnavailable)
			return
		}
		_, _ = fmt.Fprintln(w, "ok")
	}
}

func serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return fmt.Errorf("serve %s: %w", listener.Addr(), err)
	}
	return nil
}
