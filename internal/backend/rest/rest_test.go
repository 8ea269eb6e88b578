package rest

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/zonesmith/zonesmith/internal/backend"
)

func serve(t *testing.T, handler http.HandlerFunc) *Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return &Client{
		Provider: "the provider", URL: server.URL, HTTP: NewHTTPClient(nil),
		Authorize: func(context.Context) (http.Header, error) { return Bearer("s3cret"), nil },
		Explain:   func(body []byte) ([]string, string) { return nil, string(body) },
	}
}

func TestErrorsQuoteNoSecretAndNoControlCharacter(t *testing.T) {
	c := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "bad\n\x1bs3cret"+strings.Repeat("!", 1000), http.StatusForbidden)
	})
	_, err := c.Call(t.Context(), http.MethodGet, "/", nil)
	if !errors.Is(err, backend.ErrCredentials) || !strings.Contains(err.Error(), "403 Forbidden: bad ***!") || len(err.Error()) > 500 {
		t.Errorf("got %q", err)
	}
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	c := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		}
	})
	if _, err := c.Call(t.Context(), http.MethodGet, "/", nil); err == nil || !strings.Contains(err.Error(), "307") {
		t.Errorf("got %v", err)
	}
}

func TestATimeOutIsNoAnswer(t *testing.T) {
	c := serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	c.HTTP.Timeout = time.Millisecond
	if _, err := c.Call(t.Context(), http.MethodGet, "/", nil); !errors.Is(err, backend.ErrUnreachable) {
		t.Errorf("got %v", err)
	}
}

func TestParseURL(t *testing.T) {
	if got, err := ParseURL("http://LocalHost:8888/dns/"); got != "http://localhost:8888/dns" {
		t.Errorf("got %q, %v", got, err)
	}
	for _, text := range []string{"", "localhost:8888", "ftp://host", "http://", "http://me:s3cret@host", "http://host?key=s3cret"} {
		if _, err := ParseURL(text); err == nil || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
