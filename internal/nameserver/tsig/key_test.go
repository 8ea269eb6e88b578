package tsig

import (
	"fmt"
	"strings"
	"testing"
)

const testSecret = "c2VjcmV0LCBhbmQgb25seSBmb3IgdGVzdHM="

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
		if err != nil || got != want {
			t.Errorf("%q is read as another key (%v)", text, err)
		}
	}
	if printed := fmt.Sprintf("%+v", want); !strings.Contains(printed, "secret:{value:0x") {
		t.Errorf("the secret prints as more than an address: %s", printed)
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
