package rfc2136

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

const testSecret = "c2VjcmV0LCBhbmQgb25seSBmb3IgdGVzdHM="

func TestAddresses(t *testing.T) {
	got, err := Addresses([]string{
		"192.0.2.1", " 192.0.2.1:053 ", "::ffff:192.0.2.1", "2001:DB8:0::1", "[2001:db8::1]", "[2001:db8::1]:5353",
		"NS1.Example.COM.", "ns1.example.com:53", "bind:1053",
	}, false)
	want := []string{"192.0.2.1:53", "[2001:db8::1]:53", "[2001:db8::1]:5353", "ns1.example.com:53", "bind:1053"}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("error %v, addresses (-want +got):\n%s", err, diff)
	}
	if got, err := Addresses([]string{"ns.example.com"}, true); err != nil || got[0] != "ns.example.com:853" {
		t.Errorf("with TLS got %v, %v; want port 853", got, err)
	}
	for _, bad := range [][]string{nil, {""}, {":53"}, {"ns:"}, {"ns:0"}, {"ns:65536"}, {"ns:domain"}, {"tcp://ns"}, {"a b"}, {"*.example.com"}} {
		if got, err := Addresses(bad, false); err == nil {
			t.Errorf("%q gave %q, want an error", bad, got)
		}
	}
}
