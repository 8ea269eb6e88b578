package loopback

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"sync"
	"syscall"
)

const (
	// Reserved ports lie below the ephemeral range of Linux and macOS, so the kernel gives
	// none of them to another socket. They also lie below 10000, where PowerDNS starts to
	// pick random ports for its own queries.
	firstPort, portCount = 7000, 3000
	// lockOffset is the distance from a port to its lock.
	lockOffset = 17000
)

var localhost = netip.AddrFrom4([4]byte{127, 0, 0, 1})

// Ports reserves ports for servers that must be told their port, or that restart on it.
// Any other server should listen on port 0. The zero Ports is ready for use.
//
// A reserved port is given to no other test, in this process or another, until Release
// or the end of the process. The reservation is a lock: a socket that stays bound to a
// second port, which the kernel grants to only one process.
type Ports struct {
	mu    sync.Mutex
	locks []int
}

// Reserve returns a loopback address that no program uses for TCP or UDP.
func (p *Ports) Reserve() (address netip.AddrPort, err error) {
	start := rand.N[uint16](portCount)
	for i := range uint16(portCount) {
		address = netip.AddrPortFrom(localhost, firstPort+(start+i)%portCount)
		if err = p.reserve(address); err == nil {
			return address, nil
		}
	}
	return netip.AddrPort{}, fmt.Errorf("no loopback port from %d to %d is free: %w", firstPort, firstPort+portCount-1, err)
}

func (p *Ports) reserve(address netip.AddrPort) error {
	syscall.ForkLock.RLock()
	lock, err := bind(syscall.SOCK_STREAM, netip.AddrPortFrom(localhost, address.Port()+lockOffset))
	syscall.ForkLock.RUnlock()
	if err != nil {
		return err
	}
	if err := CheckFree(address); err != nil {
		return errors.Join(err, syscall.Close(lock))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.locks = append(p.locks, lock)
	return nil
}

// Release ends all the reservations. It may be called again.
func (p *Ports) Release() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, lock := range p.locks {
		_ = syscall.Close(lock) // Nothing was written to it.
	}
	p.locks = nil
}

// CheckFree returns an error unless an IPv4 address can be bound for both TCP and UDP.
//
// Listening and closing again would not do. A child process has a copy of every socket
// from its fork until its exec, so if another goroutine starts a program at that moment,
// the check's own socket keeps the port busy after it was closed. CheckFree therefore
// holds off forks while its sockets are open.
func CheckFree(address netip.AddrPort) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	for _, socketType := range []int{syscall.SOCK_STREAM, syscall.SOCK_DGRAM} {
		socket, err := bind(socketType, address)
		if err != nil {
			return err
		}
		if err := syscall.Close(socket); err != nil {
			return err
		}
	}
	return nil
}

// bind returns a bound socket. The caller holds syscall.ForkLock. Package net cannot be
// used here: on macOS it takes that lock itself, and its SO_REUSEADDR would hide a
// program that listens on the same port at all addresses.
func bind(socketType int, address netip.AddrPort) (int, error) {
	socket, err := syscall.Socket(syscall.AF_INET, socketType, 0)
	if err != nil {
		return 0, fmt.Errorf("open a socket: %w", err)
	}
	syscall.CloseOnExec(socket)
	if err := syscall.Bind(socket, &syscall.SockaddrInet4{Addr: address.Addr().As4(), Port: int(address.Port())}); err != nil {
		return 0, errors.Join(fmt.Errorf("bind %s: %w", address, err), syscall.Close(socket))
	}
	return socket, nil
}
