package record

import (
	"fmt"
	"testing"
)

func TestParseTargetSpellsEachValueOneWay(t *testing.T) {
	for _, test := range []struct {
		typ        Type
		text, want string
	}{
		{AAAA, "2001:DB8:0:0::1", "2001:db8::1"},
		{CNAME, "LB.Example.NET", "lb.example.net."},
		{MX, "10   Mail.example.com.", "10 mail.example.com."},
		{TXT, `"Hello \065"`, `"Hello A"`},
		{HTTPS, "1 SVC.example.net alpn=h2", `1 svc.example.net. alpn="h2"`},
		{A, "192.0.2.300", ""},
		{A, " ", ""},
		{MX, `\# 0`, ""},
		{MX, "()", ""},
		{HTTPS, `\# 0`, ""},
		{HTTPS, "1", ""},
		{SRV, "0 0 80", ""},
		{TXT, `\# 0`, ""},
		{CAA, `\# 0`, ""},
		{A, "192.0.2.1\nevil 300 IN A 192.0.2.2", ""},
		{TXT, "v=DKIM1; p=key", ""},
	} {
		got, err := ParseTarget(test.typ, test.text)
		if got.Value != test.want || (err != nil) != (test.want == "") {
			t.Errorf("ParseTarget(%s, %q) = %q, %v; want %q", test.typ, test.text, got.Value, err, test.want)
		}
	}
}

func TestDestinations(t *testing.T) {
	for _, test := range []struct {
		typ         Type
		value, want string
	}{
		{A, "192.0.2.1", "[192.0.2.1] []"},
		{SRV, "0 50 80 web.example.com.", "[] [web.example.com]"},
		{MX, "0 .", "[] []"},
		{MX, `10 a\ example.com.`, `[] [a\ example.com]`},
		{TXT, `"192.0.2.1"`, "[] []"},
		{HTTPS, `1 svc.example.net. ipv4hint="192.0.2.1,192.0.2.2" ipv6hint="::1"`, "[192.0.2.1 192.0.2.2 ::1] [svc.example.net]"},
	} {
		if got := fmt.Sprint(Set{Type: test.typ, Targets: []Target{{Value: test.value}}}.Destinations()); got != test.want {
			t.Errorf("%s %s leads to %s, want %s", test.typ, test.value, got, test.want)
		}
	}
}

func TestEditsPutRemovalsFirst(t *testing.T) {
	set := func(typ Type, ttl uint32) Set { return Set{Name: "a", Type: typ, TTL: ttl} }
	edits := Change{Old: []Set{set(CNAME, 1), set(MX, 1), set(TXT, 1)}, New: []Set{set(A, 1), set(MX, 2), set(TXT, 1)}}.Edits()
	if len(edits) != 3 || edits[0].Old.Type != CNAME || edits[0].New != nil ||
		edits[1].Old != nil || edits[1].New.Type != A || edits[2].Old.TTL != 1 || edits[2].New.TTL != 2 {
		t.Errorf("want the CNAME removed, the A created and the MX replaced, got %v", edits)
	}
}
