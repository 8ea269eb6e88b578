package marker_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/zonesmith/zonesmith/internal/backend/marker"
	"github.com/zonesmith/zonesmith/internal/backend/memory"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

func TestCheck(t *testing.T) {
	label := strings.Repeat("x", 63)
	tests := []struct{ naming, set, want string }{
		{"default", "@ A 192.0.2.1", ""},
		{"default", label + " A 192.0.2.1", ""},
		{"default", "a-team CNAME example.net.", ""},
		{"default", `_acme-challenge.www TXT "token"`, ""},
		{"default", strings.Repeat(label+".", 3) + label[:44] + " A 192.0.2.1", "shorten the name by 1"},
		{"default", `_zs-a.www TXT "hello"`, "kept for the marker of the A record of www.example.com"},
		{"default", "_zs-mx A 192.0.2.1", "kept for the marker of the MX record of example.com"},
		{"default", "_wildcard.apps A 192.0.2.1", "would be that of *.apps.example.com"},
		{"default", "www TXT <us web>", "would pass for an ownership marker"},
		{"default", `www TXT "heritage=exter" "nal-dns"`, "would pass for an ownership marker"},
		{"default", `www TXT "\104eritage=external-dns"`, "would pass for an ownership marker"},

		{"plain", "a-team A 192.0.2.1", ""},
		{"plain", "a-team MX 10 mx.example.net.", ""},
		{"plain", "b-team CNAME example.net.", ""},
		{"plain", `www TXT "hello"`, ""},
		{"plain", "@ A 192.0.2.1", ""},
		{"plain", label + " AAAA 2001:db8::1", ""},
		{"plain", "_zs-a TXT \"hi\"", "kept for the marker of the A record of example.com"},
		{"plain", "a-team CNAME example.net.", "kept for the marker of the A record of team.example.com"},
		{"plain", "a-team NS ns.example.net.", "kept for the marker"},
		{"plain", `cname-team TXT "hello"`, "kept for the marker"},
		{"replaced", "any.apps A 192.0.2.1", "would be that of *.apps.example.com"},
		{"prefix", "a-team CNAME example.net.", ""},
		{"templated prefix", "@ A 192.0.2.1", ""},
	}
	for _, test := range tests {
		f := newFixture(t, marker.Config{Naming: namings[test.naming]}, nil)
		switch err := f.backend.Traits().CheckNew(parse(test.set)[0]); {
		case err == nil && test.want == "":
		case err == nil, test.want == "", !strings.Contains(err.Error(), test.want):
			t.Errorf("%s naming, %s: got %v, want %q", test.naming, test.set, err, test.want)
		}
	}
}

func TestTheInnerBackendKeepsItsCheck(t *testing.T) {
	traits, never := plainServer(), errors.New("never")
	traits.Check = func(record.Set) error { return never }
	wrapped := marker.Wrap(memory.NewZone(domain).Open(traits), marker.Config{Domain: domain, OwnerID: "us"})
	if err := wrapped.Traits().Check(parse("www A 192.0.2.1")[0]); !errors.Is(err, never) {
		t.Errorf("got %v, want the inner backend's refusal", err)
	}
}
