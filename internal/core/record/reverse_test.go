package record

import (
	"net/netip"
	"testing"
)

func TestAClasslessZoneHasJustItsRange(t *testing.T) {
	for label, want := range map[string][2]int{
		"128/25": {128, 255}, "128-25": {128, 255}, "128-255": {128, 255}, "0-25": {0, 127}, "0-31": {0, 31}, "0/31": {0, 1},
		"64-27": {64, 95}, "10-20": {10, 20}, "7/32": {7, 7},
		"5/25": {1, 0}, "0/127": {1, 0}, "128": {1, 0}, "a-b": {1, 0}, "9-3": {1, 0},
	} {
		zone := Name(label + ".2.0.192.in-addr.arpa")
		for host := range 256 {
			addr := netip.AddrFrom4([4]byte{192, 0, 2, byte(host)})
			name, ok := ClasslessName(zone, addr)
			first, _ := ReverseName(addr).Cut()
			if ok != (want[0] <= host && host <= want[1]) || ok && name != Name(first+".")+zone {
				t.Fatalf("%s in %s: got %q, %v", addr, zone, name, ok)
			}
		}
	}
	if name, ok := ClasslessName("0/25.2.0.192.in-addr.arpa", netip.MustParseAddr("192.0.3.1")); ok {
		t.Errorf("an address of another network gets %s", name)
	}
}
