package cloudtest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
)

// PageSize is small, so that every listing of a double has several pages.
const PageSize = 2

// Page returns the items from an offset, and the next offset, or 0 at the end.
func Page[T any](items []T, offset int) (page []T, next int) {
	if next = offset + PageSize; next >= len(items) {
		return items[min(offset, len(items)):], 0
	}
	return items[offset:next], next
}

// Double is a loopback server that stands in for a JSON API. Its lock is held
// while a route answers.
type Double struct {
	sync.Mutex
	URL string
	mux *http.ServeMux
}

// NewDouble starts a server that fails the test for any request without a route.
func NewDouble(t *testing.T) *Double {
	d := &Double{mux: http.NewServeMux()}
	d.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("the API has no %s %s", r.Method, r.URL)
		w.WriteHeader(http.StatusNotImplemented)
	})
	server := httptest.NewServer(d.mux)
	t.Cleanup(server.Close)
	d.URL = server.URL
	return d
}

// Route answers a pattern with a status, and a body to be sent as JSON.
func (d *Double) Route(pattern string, answer func(http.Header, *http.Request) (int, any)) {
	d.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		d.Lock()
		defer d.Unlock()
		status, body := answer(w.Header(), r)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(body) // The client will complain.
	})
}

// Change edits what the routes read.
func (d *Double) Change(edit func()) {
	d.Lock()
	defer d.Unlock()
	edit()
}
