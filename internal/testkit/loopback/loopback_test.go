package loopback

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// These addresses are only judged, never dialled.
func TestOnlyLoopbackPasses(t *testing.T) {
	for address, want := range map[string]error{
		"127.0.0.1:80":     nil,
		"[::1]:443":        nil,
		"192.0.2.1:80":     ErrRefused,
		"[2001:db8::1]:80": ErrRefused,
		"example.com:443":  ErrRefused,
	} {
		if err := check(address); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", address, err, want)
		}
	}
}

func TestClientReachesAServerByAddressButNotByName(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	response, err := Client().Get(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	_ = response.Body.Close()
	if _, err := Client().Get(strings.Replace(server.URL, "127.0.0.1", "localhost", 1)); !errors.Is(err, ErrRefused) {
		t.Errorf("got %v, want %v", err, ErrRefused)
	}
}
