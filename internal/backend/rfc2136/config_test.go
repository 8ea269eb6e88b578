package rfc2136

import (
	"bytes"
	"fmt"
	"strings"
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

func TestParseKeyForgives(t *testing.T) {
	want, err := ParseKey("zonesmith", "hmac-sha512", []byte(testSecret))
	if err != nil {
		t.Fatal(err)
	}
	file := func(name, secret string) string {
		return fmt.Sprintf("key %q {\r\n\talgorithm hmac-sha512;\r\n\tsecret %q;\r\n};\r\n", name, secret)
	}
	for text, algorithm := range map[string]string{
		testSecret + "\r\n":                            "HMAC-SHA512.",
		"\ufeff \"" + testSecret + "\"\n":              "hmac-sha512",
		testSecret[:20] + "\n" + testSecret[20:]:       "hmac-sha512",
		strings.TrimRight(testSecret, "="):             "hmac-sha512",
		file("zonesmith", testSecret):                  "hmac-sha256",
		file("a", "") + file("ZONESMITH.", testSecret): "",
	} {
		got, err := ParseKey("Zonesmith.", algorithm, []byte(text))
		if err != nil || got.name != want.name || got.algorithm != want.algorithm || !bytes.Equal(got.newMAC().Sum(nil), want.newMAC().Sum(nil)) {
			t.Errorf("%q is read as another key (%v)", text, err)
		}
	}
	if printed := fmt.Sprintf("%+v", want); !strings.Contains(printed, "newMAC:0x") {
		t.Errorf("a key prints as more than an address: %s", printed)
	}
}

func TestParseKeyErrorsKeepTheSecret(t *testing.T) {
	tests := []struct{ name, algorithm, secret, want string }{
		{"", "", testSecret, "not a domain name"},
		{"k", "hmac-md5", testSecret, "use one of hmac-sha1,"},
		{"k", testSecret, testSecret, "not supported"},
		{"k", "", " \n", "empty"},
		{"k", "", testSecret + "!", "not base64"},
		{"k", "", `key "k" { secret "` + testSecret + `";`, "not base64"},
		{"k", "", `key "other" { secret "` + testSecret + `"; };`, `no key named "k"`},
	}
	for _, test := range tests {
		_, err := ParseKey(test.name, test.algorithm, []byte(test.secret))
		if err == nil || !strings.Contains(err.Error(), test.want) || strings.Contains(strings.ToLower(err.Error()), "c2vj") {
			t.Errorf("%+v: got %v", test, err)
		}
	}
}
