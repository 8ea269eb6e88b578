package cli

import "testing"

func TestUIListensOnlyOnLoopback(t *testing.T) {
	for text, want := range map[string]string{
		"127.0.0.1:80": "127.0.0.1:80", "localhost:0": "127.0.0.1:0", ":8080": "127.0.0.1:8080", "[::1]:80": "[::1]:80",
		"0.0.0.0:80": "", "[::]:80": "", "192.0.2.1:80": "", "host.example:80": "", "localhost": "", "": "",
	} {
		if got, err := parseLoopback(text); (err != nil) != (want == "") || err == nil && got.String() != want {
			t.Errorf("%q gives %v (error: %v), want %q", text, got, err, want)
		}
	}
}
