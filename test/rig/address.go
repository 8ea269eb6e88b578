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

// ReserveAddresses reserves three loopback addresses in ports. They stay reserved while
// zonesmith is stopped, so it can start on them again.
func ReserveAddresses(ports *loopback.Ports) (Addresses, error) {
	dns, dnsErr := ports.Reserve()
	health, healthErr := ports.Reserve()
	metrics, metricsErr := ports.Reserve()
	return Addresses{DNS: dns, Health: health, Metrics: metrics}, cmp.Or(dnsErr, healthErr, metricsErr)
}

// FreeAddresses is ReserveAddresses for a caller that keeps them until its own process ends.
func FreeAddresses() (Addresses, error) { return ReserveAddresses(new(loopback.Ports)) }
