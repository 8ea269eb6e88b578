package loopback

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
)

// The kernel hands out ports above this range by itself, so it will not give
// one of these away before a server binds it, or while the server restarts.
const firstPort, portCount = 10000, 22000

// FreePort returns a loopback address that is free for both TCP and UDP, and is
// none of those that the caller has yet to bind.
func FreePort(unbound ...netip.AddrPort) (netip.AddrPort, error) {
	var err error
	for range 100 {
		address := netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), firstPort+rand.N[uint16](portCount))
		if err = tryListening(address); err == nil && !slices.Contains(unbound, address) {
			return address, nil
		}
	}
	return netip.AddrPort{}, fmt.Errorf("find a free loopback port: %w", err)
}

func tryListening(address netip.AddrPort) error {
	tcp, err := net.Listen("tcp", address.String())
	if err != nil {
		return err
	}
	udp, err := net.ListenPacket("udp", address.String())
	if err == nil {
		err = udp.Close()
	}
	return errors.Join(err, tcp.Close())
}
