// Package resttest is what the stand-ins for hosted providers have in common: a
// server on loopback that counts calls and fails on request, and the tests that
// every such backend takes beside the exam.
package resttest

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// Kind is what a call costs.
type Kind int

// The kinds of call.
const (
	Other Kind = iota
	Listing
	Write
)

// Calls counts the pages listed and the writes tried.
type Calls struct{ Listings, Writes int }

// Fault is what goes wrong with one call.
type Fault struct {
	Kind Kind
	// Skip is how many calls of that kind go well first.
	Skip int
	// Status is the answer; 0 means that none comes.
	Status     int
	RetryAfter string
	// Late means that the call takes effect all the same.
	Late bool
}

// Meter counts calls and holds the faults to come. It is safe for concurrent use.
type Meter struct {
	mu     sync.Mutex
	calls  Calls
	faults []Fault
}

// Calls returns the calls since it was last asked.
func (m *Meter) Calls() (calls Calls) {
	m.mu.Lock()
	defer m.mu.Unlock()
	calls, m.calls = m.calls, Calls{}
	return calls
}

// Fail queues faults, which strike one after the other.
func (m *Meter) Fail(faults ...Fault) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.faults = append(m.faults, faults...)
}

// Count notes a call, and returns its fault if it has one.
func (m *Meter) Count(kind Kind) (fault Fault, failing bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch kind {
	case Listing:
		m.calls.Listings++
	case Write:
		m.calls.Writes++
	case Other:
	}
	if len(m.faults) == 0 || m.faults[0].Kind != kind {
		return Fault{}, false
	}
	if m.faults[0].Skip--; m.faults[0].Skip >= 0 {
		return Fault{}, false
	}
	fault, m.faults = m.faults[0], m.faults[1:]
	return fault, true
}

// Server is an API on loopback.
type Server struct {
	Meter
	// Mutex is held while a handler runs.
	sync.Mutex
	URL string

	mediaType string
	mux       *http.ServeMux
}

// Handler returns a status, and a body for JSON or nil.
type Handler func(*http.Request) (status int, body any)

// Start serves until the test ends.
func Start(t testing.TB, mediaType string) *Server {
	s := &Server{mediaType: mediaType, mux: http.NewServeMux()}
	server := httptest.NewServer(s.mux)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Handle serves a pattern of http.ServeMux.
func (s *Server) Handle(pattern string, kind Kind, handle Handler) {
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		s.Lock()
		defer s.Unlock()
		var status int
		var body any
		fault, failing := s.Count(kind)
		if !failing || fault.Late {
			status, body = handle(r)
		}
		if failing {
			if status, body = fault.Status, nil; status == 0 {
				// Half a reply, since Go's client repeats a GET that got none.
				w.Header().Set("Content-Length", "1")
				return
			}
			w.Header().Set("Retry-After", fault.RetryAfter)
		}
		w.Header().Set("Content-Type", s.mediaType)
		w.WriteHeader(status)
		if body != nil {
			_ = json.NewEncoder(w).Encode(body) // The client reports a reply that is cut short.
		}
	})
}

// Decode reads a request's body, and reports false if it is of another media type
// or has a field that T has not.
func Decode[T any](s *Server, r *http.Request) (body T, ok bool) {
	text, err := io.ReadAll(r.Body)
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	ok = err == nil && r.Header.Get("Content-Type") == s.mediaType && decoder.Decode(&body) == nil
	return body, ok
}

// Page returns at most size items from an offset on.
func Page[T any](items []T, offset, size int) []T {
	return slices.Clone(items[min(offset, len(items)):min(offset+size, len(items))])
}
