// Package webview is the pages of `zonesmith ui`. Each is rendered from a tracker's snapshot by
// html/template, and works without a script. The one script fetches the page again when the
// snapshot has changed.
//
// The files overview.go, names.go, name.go and namespace.go each build the data that the template
// of the same name shows.
package webview

import (
	"context"
	"embed"
	"fmt"
	"net/http"
	"time"

	"github.com/zonesmith/zonesmith/internal/cli/inspect"
	"github.com/zonesmith/zonesmith/internal/cli/tracker"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

//go:embed templates static
var files embed.FS

// Source is what the pages show. A [tracker.Tracker] is one.
type Source interface {
	State() tracker.State
	Explain(ctx context.Context, name record.Name, server string) (*inspect.Explanation, error)
}

// Config is what the web view is made of.
type Config struct {
	Source Source
	// Cluster is the API server's address.
	Cluster string
	// ClusterFlags are added to each command that a page offers, so that it goes to this cluster.
	ClusterFlags []string
	// SystemNamespace is empty if it is the default one.
	SystemNamespace string
	// Server is asked for live answers. It is empty for each zone's own.
	Server string
}

type site struct {
	Config
	checks *checks
}

// New returns the web view. The context bounds the checks that it runs in the background.
func New(ctx context.Context, config Config) http.Handler {
	s := &site{Config: config, checks: newChecks(ctx, config)}
	mux := http.NewServeMux()
	mux.Handle("/{$}", s.page(s.overview))
	mux.Handle("/names", s.page(s.names))
	mux.Handle("/names/{name...}", s.page(s.name))
	mux.Handle("/namespaces", s.page(s.namespaces))
	mux.Handle("/namespaces/{namespace}", s.page(s.namespace))
	mux.Handle("/", s.page(func(*http.Request, *tracker.Snapshot) view {
		return notice(http.StatusNotFound, "There is no such page", "Check the address, or search for a name above.")
	}))
	mux.HandleFunc("/static/{file}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, files, "static/"+r.PathValue("file"))
	})
	mux.HandleFunc("/events", s.events)
	return guard(mux)
}

// eventPause is the least time between two events, and so between two fetches of a page.
const eventPause = 250 * time.Millisecond

// events sends an event at once, since something may have changed after the page was rendered,
// and then one whenever a page may be out of date.
func (s *site) events(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	for {
		outdated, checked := s.Source.State().Outdated, s.checks.nextResult()
		if _, err := fmt.Fprint(w, "retry: 1000\ndata: changed\n\n"); err != nil || http.NewResponseController(w).Flush() != nil {
			return
		}
		pause := time.After(eventPause)
		select {
		case <-r.Context().Done():
			return
		case <-outdated:
		case <-checked:
		}
		<-pause
	}
}
