package faults

import (
	"bytes"
	"context"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// line stands between one replica and the API server, to which it is the user "zonesmith".
type line struct {
	kubeconfig string
	// writes counts requests to write anything but the lease, whatever came of them.
	writes atomic.Int64
	// gone counts the watches of Services that got 410 Gone, and forbidden all that got 403.
	gone, forbidden atomic.Int64

	mu      sync.Mutex
	watches map[*watch]bool
	// gate is locked while new watches and reads have to wait.
	gate sync.RWMutex
}

type watch struct {
	resource string
	stalled  atomic.Bool
	hangUp   context.CancelFunc
}

func newLine(t testing.TB, admin *rest.Config) *line {
	config := rest.CopyConfig(admin)
	config.Impersonate.UserName, config.DisableCompression = "zonesmith", true
	transport, err := rest.TransportFor(config)
	must(t, err)
	target, err := url.Parse(config.Host)
	must(t, err)
	proxy := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			r.Out.Header.Del("Accept-Encoding")
		},
		Transport: transport,
		ErrorLog:  log.New(io.Discard, "", 0),
	}

	l := &line{kubeconfig: filepath.Join(t.TempDir(), "kubeconfig"), watches: map[*watch]bool{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("watch") == "true" {
			l.serveWatch(proxy, w, r)
			return
		}
		switch {
		case strings.Contains(r.URL.Path, "/leases"):
		case r.Method == http.MethodGet:
			l.passGate(func() {})
		default:
			l.writes.Add(1)
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	must(t, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"line": {Server: server.URL}},
		Contexts:       map[string]*clientcmdapi.Context{"line": {Cluster: "line"}},
		CurrentContext: "line",
	}, l.kubeconfig))
	return l
}

func (l *line) serveWatch(proxy http.Handler, w http.ResponseWriter, r *http.Request) {
	ctx, hangUp := context.WithCancel(r.Context())
	defer hangUp()
	this := &watch{resource: path.Base(r.URL.Path), hangUp: hangUp}
	l.passGate(func() { l.edit(func() { l.watches[this] = true }) })
	defer l.edit(func() { delete(l.watches, this) })
	proxy.ServeHTTP(stream{w, l, this}, r.WithContext(ctx))
}

// passGate waits until the gate is open, and keeps it so while do runs.
func (l *line) passGate(do func()) {
	l.gate.RLock()
	defer l.gate.RUnlock()
	do()
}

func (l *line) edit(do func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	do()
}

// each acts on the open watches of a resource, or with "" on all, and returns how many.
func (l *line) each(resource string, do func(*watch)) (count int) {
	l.edit(func() {
		for w := range l.watches {
			if resource == "" || w.resource == resource {
				do(w)
				count++
			}
		}
	})
	return count
}

// stall has watches stay open, and deliver nothing more. Later ones work.
func (l *line) stall(resource string) int {
	return l.each(resource, func(w *watch) { w.stalled.Store(true) })
}

func (l *line) hangUp(resource string) { l.each(resource, func(w *watch) { w.hangUp() }) }

// withoutWatches ends every watch, and lets no other start while do runs. Reads wait too, since an
// informer whose watch has ended may list.
func (l *line) withoutWatches(do func()) {
	l.gate.Lock()
	defer l.gate.Unlock()
	// A watch takes a moment to end, in which it could still deliver an event.
	l.stall("")
	l.hangUp("")
	do()
}

// stream is what a watch delivers.
type stream struct {
	http.ResponseWriter
	line  *line
	watch *watch
}

func (s stream) Unwrap() http.ResponseWriter { return s.ResponseWriter }

func (s stream) WriteHeader(status int) {
	if status == http.StatusForbidden {
		s.line.forbidden.Add(1)
	}
	s.ResponseWriter.WriteHeader(status)
}

func (s stream) Write(p []byte) (int, error) {
	if s.watch.stalled.Load() {
		return len(p), nil
	}
	if s.watch.resource == "services" && bytes.Contains(p, []byte("too old resource version")) {
		s.line.gone.Add(1)
	}
	return s.ResponseWriter.Write(p)
}
