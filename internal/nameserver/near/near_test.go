package near_test

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"testing"

	"github.com/zonesmith/zonesmith/internal/nameserver/near"
)

func in(availabilityZone, prefix string) near.Range {
	return near.Range{Prefix: netip.MustParsePrefix(prefix), AvailabilityZone: availabilityZone}
}

func TestLocateSubnet(t *testing.T) {
	table := near.NewTable([]near.Range{
		in("a", "10.0.0.0/16"), in("a", "10.0.0.7/32"), in("b", "10.0.128.0/24"), in("c", "10.0.128.0/24"),
		in("b", "10.2.0.0/24"), in("b", "10.2.1.0/24"), in("c", "255.255.255.255/32"), in("c", "::/1"), in("a", "fd00::/64"),
	})
	for _, c := range []struct{ rule, subnet, want string }{
		{"the scope stops short of a narrower range", "10.0.0.7/32", "a/17"},
		{"but not of one that agrees", "10.0.0.0/24", "a/17"},
		{"the narrowest range wins, and then the first", "10.0.128.9/32", "b/24"},
		{"the wider range goes on after it", "10.0.129.0/24", "a/24"},
		{"neighbours that agree are one", "10.2.0.0/23", "b/23"},
		{"a gap has a scope too", "10.1.2.0/24", "/16"},
		{"a subnet across availability zones is in none", "10.0.0.0/16", "/32"},
		{"nor is one that is only partly known", "10.2.0.0/22", "/32"},
		{"the end of one family", "255.255.255.255/32", "c/32"},
		{"is not the start of the next", "2001:db8::/56", "c/1"},
		{"IPv6", "fd00::1/128", "a/64"},
		{"the last gap", "ffff::/16", "/7"},
	} {
		if got, scope := table.LocateSubnet(netip.MustParsePrefix(c.subnet)); fmt.Sprint(got, "/", scope) != c.want {
			t.Errorf("%s: %s is in %s/%d, want %s", c.rule, c.subnet, got, scope, c.want)
		}
	}
}

// TestAgainstEveryAddress puts random ranges in 10.0.0.0/24, and asks for each subnet of it.
func TestAgainstEveryAddress(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	prefix := func(host, bits int) netip.Prefix {
		return netip.PrefixFrom(netip.AddrFrom4([4]byte{10, 0, byte(host >> 8), byte(host)}), bits).Masked()
	}
	for range 100 {
		// The second keeps every scope within the /24.
		ranges := []near.Range{in("", "10.0.0.0/24"), in("other", "10.0.1.0/24")}
		for range random.IntN(12) {
			ranges = append(ranges, near.Range{Prefix: prefix(random.IntN(256), 25+random.IntN(8)), AvailabilityZone: fmt.Sprint(random.IntN(3))})
		}
		table := near.NewTable(ranges)
		var want [512]string
		for host := range want {
			addr, bits := prefix(host, 32).Addr(), -1
			for _, r := range ranges {
				if r.Prefix.Contains(addr) && r.Prefix.Bits() > bits {
					want[host], bits = r.AvailabilityZone, r.Prefix.Bits()
				}
			}
			if got := table.Locate(addr); got != want[host] {
				t.Fatalf("%s is in %q, want %q, of %v", addr, got, want[host], ranges)
			}
		}
		alike := func(host, bits int) bool {
			size := 1 << (32 - bits)
			for _, other := range want[host/size*size:][:size] {
				if other != want[host] {
					return false
				}
			}
			return true
		}
		for bits := 24; bits <= 32; bits++ {
			for host := 0; host < 256; host += 1 << (32 - bits) {
				got, scope := table.LocateSubnet(prefix(host, bits))
				right := got == "" && scope == 32
				if alike(host, bits) {
					right = got == want[host] && scope >= 24 && alike(host, scope) && !alike(host, scope-1)
				}
				if !right {
					t.Fatalf("%s is in %q with scope %d, of %v", prefix(host, bits), got, scope, ranges)
				}
			}
		}
	}
}

// BenchmarkNewTable has the addresses and pod ranges of 5,000 Nodes.
func BenchmarkNewTable(b *testing.B) {
	var ranges []near.Range
	for _, i := range rand.Perm(5000) {
		zone := fmt.Sprint(i % 3)
		ranges = append(ranges, in(zone, fmt.Sprintf("172.16.%d.%d/32", i/256, i%256)), in(zone, fmt.Sprintf("10.%d.%d.0/24", i/256, i%256)))
	}
	for b.Loop() {
		near.NewTable(ranges)
	}
}
