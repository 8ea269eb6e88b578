package marker_test

import (
	"errors"
	"testing"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/marker"
)

type lines = []string

func TestRead(t *testing.T) {
	tests := []struct {
		name, naming  string
		stored, shown lines
	}{
		{"markers become owners, whoever's they are", "default",
			lines{"www A 192.0.2.1", "_zs-a.www TXT <us web>", "api A 192.0.2.2", "_zs-a.api TXT <them api>", "old A 192.0.2.3"},
			lines{"www A 192.0.2.1 (us web)", "api A 192.0.2.2 (them api)", "old A 192.0.2.3"}},
		{"a marker covers one type", "default",
			lines{"www A 192.0.2.1", "www AAAA 2001:db8::1", "_zs-a.www TXT <us web>"},
			lines{"www A 192.0.2.1 (us web)", "www AAAA 2001:db8::1"}},
		{"text beside a marker stays", "plain",
			lines{"www A 192.0.2.1", `a-www TXT <us web> | "hello"`},
			lines{"www A 192.0.2.1 (us web)", `a-www TXT "hello"`}},
		{"of two owners at one place the other counts", "default",
			lines{"www A 192.0.2.1", "_zs-a.www TXT <us web> | <zed web>"},
			lines{"www A 192.0.2.1 (zed web)"}},
		{"the old form", "prefix",
			lines{"www CNAME lb.example.net.", "txt.www TXT <us web>", "@ A 192.0.2.1", "txt TXT <us apex>"},
			lines{"www CNAME lb.example.net. (us web)", "@ A 192.0.2.1 (us apex)"}},
		{"the current form counts before the old", "plain",
			lines{"www A 192.0.2.1", "www TXT <us web>", "a-www TXT <them web>"},
			lines{"www A 192.0.2.1 (them web)"}},
		{"the old form covers neither AAAA nor somebody's mail", "plain",
			lines{"www A 192.0.2.1", "www AAAA 2001:db8::1", "www MX 10 mx.example.net.", `www TXT <us web> | "v=spf1 -all"`},
			lines{"www A 192.0.2.1 (us web)", "www AAAA 2001:db8::1", "www MX 10 mx.example.net.", `www TXT "v=spf1 -all"`}},
		{"our marker without its record remembers the holder", "default",
			lines{"_zs-cname._wildcard.apps TXT <us web>", "_zs-a.api TXT <them api>"},
			lines{"*.apps CNAME (us web)"}},
		{"an old marker without its record stands for an A, or goes with its copy", "prefix",
			lines{"txt.www TXT <us web>", "txt.api TXT <us api>", "txt.cname-api TXT <us api>"},
			lines{"www A (us web)", "api CNAME (us api)"}},
		{"a marker of another naming is hidden, and is no leftover", "default",
			lines{"www A 192.0.2.1", "a-www TXT <us web>"},
			lines{"www A 192.0.2.1"}},
		{"the old marker of a-b is not the marker of b", "plain",
			lines{"a-b A 192.0.2.1", "a-b TXT <us web>"},
			lines{"a-b A 192.0.2.1 (us web)"}},
		{"a marker that fits a-b and b proves nothing", "plain",
			lines{"a-b A 192.0.2.1", "a-b TXT <us web>", "b A 192.0.2.2"},
			lines{"a-b A 192.0.2.1", "b A 192.0.2.2"}},
		{"the old copy of a-b's marker does not make b ours", "plain",
			lines{"a-b A 192.0.2.1", "a-b TXT <us web>", "a-a-b TXT <us web>", "b A 192.0.2.2"},
			lines{"a-b A 192.0.2.1 (us web)", "b A 192.0.2.2"}},
		{"a-b and b each have their own", "plain",
			lines{"a-b A 192.0.2.1", "a-a-b TXT <us one>", "b A 192.0.2.2", "a-b TXT <us two>"},
			lines{"a-b A 192.0.2.1 (us one)", "b A 192.0.2.2 (us two)"}},
		{"a wildcard's marker does not make its stand-in ours", "replaced",
			lines{"* A 192.0.2.1", "any A 192.0.2.2", "a-any TXT <us web>"},
			lines{"* A 192.0.2.1", "any A 192.0.2.2"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			f := newFixture(t, marker.Config{Naming: namings[test.naming]}, parse(test.stored...))
			f.expect("shown", parse(test.shown...), f.shown)
		})
	}
}

func TestAVersionFromBeforeTheFirstReadIsNotTrusted(t *testing.T) {
	f := newFixture(t, marker.Config{}, parse("www A 192.0.2.1", "_zs-a.www TXT <us web>"))
	contents, err := f.backend.Read(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	fresh := marker.Wrap(f.zone.Open(plainServer()), f.config)
	if _, err := fresh.Read(t.Context(), contents.Version); err != nil {
		t.Fatalf("the first read gave %v, want the zone", err)
	}
	if _, err := fresh.Read(t.Context(), contents.Version); !errors.Is(err, backend.ErrUnchanged) {
		t.Fatalf("the second read gave %v, want ErrUnchanged", err)
	}
}
