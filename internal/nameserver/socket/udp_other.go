//go:build !linux

package socket

import "net"

func listenUDP(addr *net.UDPAddr) ([]UDP, error) { return listenPortable(addr) }
