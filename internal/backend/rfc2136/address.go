package rfc2136

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Addresses spells each server as host:port, in the same way however it was
// typed, and drops repeats. The default port is 53, or 853 with TLS.
func Addresses(servers []string, tls bool) ([]string, error) {
	if len(servers) == 0 {
		return nil, errors.New("there are no servers; list at least one")
	}
	port := "53"
	if tls {
		port = "853"
	}
	return parseAddresses(servers, port)
}

// KDCs spells each KDC as host:port. With none, they are the servers: a domain controller is both.
func KDCs(kdcs, servers []string) ([]string, error) {
	const port = "88"
	if len(kdcs) == 0 {
		addresses, _ := Addresses(servers, false) // New reports the error.
		for _, address := range addresses {
			kdcs = append(kdcs, address[:strings.LastIndex(address, ":")])
		}
	}
	return parseAddresses(kdcs, port)
}

func parseAddresses(servers []string, port string) (addresses []string, _ error) {
	for _, server := range servers {
		address, err := parseAddress(strings.TrimSpace(server), port)
		if err != nil {
			return nil, fmt.Errorf("server %q: %w", server, err)
		}
		if !slices.Contains(addresses, address) {
			addresses = append(addresses, address)
		}
	}
	return addresses, nil
}

func parseAddress(text, defaultPort string) (string, error) {
	if strings.Contains(text, "/") {
		return "", errors.New("give only host or host:port")
	}
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		host, port = strings.TrimSuffix(strings.TrimPrefix(text, "["), "]"), defaultPort
	}
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil || number == 0 {
		return "", errors.New("its port is not a number from 1 to 65535")
	}
	if addr, err := netip.ParseAddr(host); err == nil {
		return netip.AddrPortFrom(addr.Unmap(), uint16(number)).String(), nil
	}
	name, err := record.ParseName(host)
	if err != nil || name.IsWildcard() {
		return "", errors.New("its host is neither an IP address nor a host name")
	}
	return fmt.Sprintf("%s:%d", name, number), nil
}
