package loopback

import (
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"testing"
)

// Reserve returns an address that stays reserved until the test ends. Unless the test
// listens there, connections to it are refused.
func Reserve(t testing.TB) netip.AddrPort {
	t.Helper()
	var ports Ports
	t.Cleanup(ports.Release)
	address, err := ports.Reserve()
	if err != nil {
		t.Fatal(err)
	}
	return address
}

// NewUnstartedServer is httptest's, on a reserved port. It is for a server that the test
// closes and then calls: the port of an ordinary one may by then be another test's.
func NewUnstartedServer(t testing.TB, handler http.Handler) *httptest.Server {
	t.Helper()
	listener, err := net.Listen("tcp", Reserve(t).String())
	if err != nil {
		t.Fatal(err)
	}
	return &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}}
}
