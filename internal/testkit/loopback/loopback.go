// Package loopback keeps the traffic of tests on this machine. A cloud's SDK
// that is given its client can reach neither the cloud nor a metadata service.
// The package also reserves ports, so that tests can run side by side.
package loopback

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
)

// ErrRefused is the error for every address but loopback.
var ErrRefused = errors.New("tests may connect only to a loopback IP address")

// Transport returns a transport that uses no proxy, resolves no name, and dials
// only loopback addresses.
func Transport() *http.Transport {
	return &http.Transport{DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
		if err := check(address); err != nil {
			return nil, err
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}}
}

// Client returns a client with a Transport of its own.
func Client() *http.Client { return &http.Client{Transport: Transport()} }

func check(address string) error {
	if parsed, err := netip.ParseAddrPort(address); err != nil || !parsed.Addr().IsLoopback() {
		return fmt.Errorf("dial %s: %w", address, ErrRefused)
	}
	return nil
}

// Unpooled returns a Transport that keeps no connection open, for a test with a fake clock.
func Unpooled() *http.Transport {
	transport := Transport()
	transport.DisableKeepAlives = true
	return transport
}
