package rig

import (
	"cmp"
	"net/netip"

	"github.com/zonesmith/zonesmith/internal/testkit/loopback"
)

// Addresses is where one zonesmith process listens.
type Addresses struct {
	DNS, Health, Metrics netip.AddrPort
}

// FreeAddresses returns three different loopback addresses that are free for
// both TCP and UDP.
func FreeAddresses() (Addresses, error) {
	dns, dnsErr := loopback.FreePort()
	health, healthErr := loopback.FreePort(dns)
	metrics, metricsErr := loopback.FreePort(dns, health)
	return Addresses{DNS: dns, Health: health, Metrics: metrics}, cmp.Or(dnsErr, healthErr, metricsErr)
}
