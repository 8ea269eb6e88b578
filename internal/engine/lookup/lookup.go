// Package lookup finds the addresses of load balancers' host names, for the controller and the commands.
package lookup

import (
	"context"
	"net"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

const (
	timeout    = 5 * time.Second
	sideBySide = 16
)

// Resolver returns one that asks a server, which is host:port, or "" for the machine's.
func Resolver(server string) *net.Resolver {
	// Half an answer would take one family's records away.
	resolver := &net.Resolver{PreferGo: true, StrictErrors: true}
	if server != "" {
		resolver.Dial = func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, server)
		}
	}
	return resolver
}

// Addresses looks host names up, and calls found with each result as it arrives, from one
// goroutine at a time. A lookup that fails finds none.
func Addresses(ctx context.Context, server string, hosts []record.Name, found func(record.Name, []netip.Addr)) {
	resolver := Resolver(server)
	var lookups errgroup.Group
	var reporting sync.Mutex
	lookups.SetLimit(sideBySide)
	for _, host := range hosts {
		lookups.Go(func() error {
			limited, cancel := context.WithTimeout(ctx, timeout)
			defer cancel()
			addresses, _ := resolver.LookupNetIP(limited, "ip", host.FQDN())
			reporting.Lock()
			defer reporting.Unlock()
			if ctx.Err() == nil {
				found(host, addresses)
			}
			return nil
		})
	}
	_ = lookups.Wait() // No lookup returns an error.
}
