package rig

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
)

// The kernel hands out ports above this range by itself, so it will not give
// one of these away before a server binds it, or while the server restarts.
const firstPort, portCount = 10000, 22000

// Addresses is where one zonesmith process listens.
type Addresses struct {
	DNS, Health, Metrics netip.AddrPort
}

// FreeAddresses returns three different loopback addresses that are free for
// both TCP and UDP.
func FreeAddresses() (Addresses, error) {
	var free []netip.AddrPort
	start := rand.N(portCount)
	var err error
	for i := range 100 {
		address := netip.AddrPortFrom(netip.MustParseAddr("127.0.0.1"), uint16(firstPort+(start+i)%portCount))
		if err = tryListening(address); err == nil {
			free = append(free, address)
		}
		if len(free) == 3 {
			return Addresses{DNS: free[0], Health: free[1], Metrics: free[2]}, nil
		}
	}
	return Addresses{}, fmt.Errorf("find free loopback ports: %w", err)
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
