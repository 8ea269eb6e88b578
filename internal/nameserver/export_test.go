package nameserver

import (
	"net/netip"

	"github.com/zonesmith/zonesmith/internal/nameserver/cookie"
	"github.com/zonesmith/zonesmith/internal/nameserver/ratelimit"
)

// Datagrams returns what a UDP socket calls, with no socket. A reply is valid until the
// next call.
func Datagrams(catalog *Catalog, limit ratelimit.Config) func(message []byte, from netip.AddrPort) []byte {
	r := &responder{service: &service{catalog: catalog, secrets: cookie.Random(), limiter: ratelimit.New(limit)}, counters: &counters{}}
	buffer := make([]byte, 0, 4096)
	return func(message []byte, from netip.AddrPort) []byte { return r.datagram(buffer, message, from, nil) }
}
