// Package socket carries DNS messages over UDP and TCP, and never looks inside them.
//
// On Linux, UDP has a socket for each core, and reads and writes in batches.
// Elsewhere it has one socket, and moves a datagram at a time.
package socket

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"syscall"
)

// portAttempts is how often Listen looks for a port that is free for both protocols.
const portAttempts = 32

// Port is one port, bound for both protocols.
type Port struct {
	UDP []UDP
	TCP *TCP
}

// Listen binds host:port for UDP and TCP, or for neither. Port 0 picks one that
// is free for both.
func Listen(address string) (*Port, error) {
	addr, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("listen on %s: %w", address, err)
	}
	for attempt := 1; ; attempt++ {
		port, err := bind(addr)
		if addr.Port != 0 || !errors.Is(err, syscall.EADDRINUSE) || attempt == portAttempts {
			return port, err
		}
	}
}

func bind(addr *net.TCPAddr) (*Port, error) {
	listener, err := net.ListenTCP("tcp", addr)
	if err != nil {
		return nil, err
	}
	port := &Port{TCP: &TCP{listener: listener}}
	port.UDP, err = listenUDP(&net.UDPAddr{IP: addr.IP, Zone: addr.Zone, Port: int(port.Addr().Port())})
	if err != nil {
		return nil, errors.Join(err, port.Close())
	}
	return port, nil
}

// Addr returns the address that all the sockets are bound to.
func (p *Port) Addr() netip.AddrPort { return addrPort(p.TCP.listener.Addr()) }

// Close releases the port, once nothing is served on it. It may be called again.
func (p *Port) Close() error {
	err := unlessClosed(p.TCP.listener.Close())
	for _, udp := range p.UDP {
		err = errors.Join(err, udp.Close())
	}
	return err
}

func addrPort(addr net.Addr) netip.AddrPort {
	switch addr := addr.(type) {
	case *net.UDPAddr:
		return addr.AddrPort()
	case *net.TCPAddr:
		return addr.AddrPort()
	}
	return netip.AddrPort{}
}

// plain undoes the IPv6 spelling that a socket for both families gives IPv4 clients.
func plain(addr netip.Addr) netip.Addr { return addr.Unmap().WithZone("") }

func unlessClosed(err error) error {
	if errors.Is(err, net.ErrClosed) {
		return nil
	}
	return err
}
