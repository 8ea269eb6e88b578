package spelling

import (
	"strings"
	"testing"
)

func TestDistance(t *testing.T) {
	for pair, want := range map[[2]string]int{
		{"", ""}: 0, {"", "ttl"}: 3, {"ttl", ""}: 3, {"ttl", "ttl"}: 0, {"tll", "ttl"}: 1,
		{"wieght", "weight"}: 1, {"hostnames", "hostname"}: 1, {"kitten", "sitting"}: 3,
	} {
		if got := Distance(pair[0], pair[1]); got != want {
			t.Errorf("%q: got %d, want %d", pair, got, want)
		}
	}
}

func TestNearest(t *testing.T) {
	words := []string{"hostname", "ttl", "shared", "shared-with", "dnsName"}
	for typed, want := range map[string]string{
		"host-names": "hostname", "host": "hostname", "TTL": "ttl", "shared_with": "shared-with", "dnsname": "dnsName",
		"url": "", "owner": "", "": "", strings.Repeat("h", 1000): "",
	} {
		if got := Nearest(typed, words); got != want {
			t.Errorf("%.20q: got %q, want %q", typed, got, want)
		}
	}
}
