package process

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/pprof"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/zonesmith/zonesmith/internal/kube/metrics"
)

// off is the address that turns a server off.
const off = "0"

// Addresses are where a Monitor listens.
type Addresses struct{ Metrics, Health, Pprof string }

// Register adds --metrics-address, --health-address and --pprof-address.
func (a *Addresses) Register(f *pflag.FlagSet) {
	f.StringVar(&a.Metrics, "metrics-address", ":8080", "where /metrics is served; 0 turns it off")
	f.StringVar(&a.Health, "health-address", ":8081", "where /healthz and /readyz are served; 0 turns them off")
	f.StringVar(&a.Pprof, "pprof-address", off, "where Go's profiles are served, with no authentication, as in 127.0.0.1:6060; 0 turns them off")
}

// Monitor serves /metrics, /healthz, /readyz and /debug/pprof.
type Monitor struct {
	// One that is turned off is nil.
	metrics, health, pprof net.Listener
	registry               *prometheus.Registry
}

// Listen binds the addresses.
func Listen(addresses Addresses) (*Monitor, error) {
	m := &Monitor{registry: prometheus.NewRegistry()}
	m.Register(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), buildInfo())
	tcp := func(address string) (net.Listener, error) { return net.Listen("tcp", address) }
	err := cmp.Or(
		Bind(&m.metrics, "--metrics-address", addresses.Metrics, tcp),
		Bind(&m.health, "--health-address", addresses.Health, tcp),
		Bind(&m.pprof, "--pprof-address", cmp.Or(addresses.Pprof, off), tcp),
	)
	if err != nil {
		m.Close()
		return nil, err
	}
	if m.pprof == nil {
		// Merely linking pprof has allocations sampled, which takes 2 MiB.
		runtime.MemProfileRate = 0
	}
	return m, nil
}

// Register adds to /metrics. Package [metrics] says how to make a collector.
func (m *Monitor) Register(collectors ...prometheus.Collector) {
	m.registry.MustRegister(collectors...)
}

func buildInfo() metrics.Collector {
	version := "(unknown)"
	if build, ok := debug.ReadBuildInfo(); ok {
		version = build.Main.Version
	}
	return func(out metrics.Samples) { out.Add(metrics.BuildInfo, 1, version, runtime.Version()) }
}

// Bind sets socket to what listen returns, unless the address turns it off. An
// error names the flag.
func Bind[T any](socket *T, flag, address string, listen func(string) (T, error)) error {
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

// Close ignores errors, since the sockets may be closed already.
func (m *Monitor) Close() {
	for _, listener := range []net.Listener{m.metrics, m.health, m.pprof} {
		if listener != nil {
			_ = listener.Close()
		}
	}
}

// Run serves until the context ends. While ready is false, /readyz says notReady.
func (m *Monitor) Run(ctx context.Context, ready func() bool, notReady string) error {
	group, ctx := errgroup.WithContext(ctx)
	if m.metrics != nil {
		mux := http.NewServeMux()
		// The Kubernetes libraries count in a registry of their own.
		mux.Handle("GET /metrics", promhttp.HandlerFor(prometheus.Gatherers{m.registry, ctrlmetrics.Registry}, promhttp.HandlerOpts{}))
		group.Go(func() error { return serveHTTP(ctx, m.metrics, mux) })
	}
	if m.health != nil {
		mux := http.NewServeMux()
		mux.Handle("GET /healthz", probe(func() bool { return true }, ""))
		mux.Handle("GET /readyz", probe(ready, notReady))
		group.Go(func() error { return serveHTTP(ctx, m.health, mux) })
	}
	if m.pprof != nil {
		mux := http.NewServeMux()
		mux.HandleFunc("GET /debug/pprof/", pprof.Index)
		mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
		mux.HandleFunc("GET /debug/pprof/trace", pprof.Trace)
		group.Go(func() error { return serveHTTP(ctx, m.pprof, mux) })
	}
	return group.Wait()
}

func probe(ok func() bool, otherwise string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if !ok() {
			http.Error(w, otherwise, http.StatusServiceUnavailable)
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
