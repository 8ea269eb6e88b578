package record

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zonesmith/zonesmith/internal/testkit/needs"
)

func TestParseValue(t *testing.T) {
	half := strings.Repeat("aB", 16)
	for _, test := range []struct {
		typ Type
		// want is the value, or after "error: " a part of the error.
		text, want string
	}{
		{TXT, "v=spf1 -all\n", `"v=spf1 -all"`},
		{TXT, "\r\nv=spf1 -all \r\n\n", `"v=spf1 -all"`},
		{TXT, "\"a\" \"b\"\n", `"a" "b"`},
		{TXT, " a\nb ", `" a\010b "`},
		{TXT, `"a\010"`, `"a\010"`},
		{MX, "10 Mail.Bücher.example\n", "10 mail.xn--bcher-kva.example."},
		{SRV, "0 5 443  bücher.example.", "0 5 443 xn--bcher-kva.example."},
		{HTTPS, "1 bücher.example alpn=h2", `1 xn--bcher-kva.example. alpn="h2"`},
		{MX, "10 bü..example", "error: host name is not valid"},
		{CAA, `0 issue "a\\\\b"`, `0 issue "a\\\\b"`},
		{CAA, `\# 5 0001615c62`, `0 a "\\b"`},
		{CAA, `0 issue-wild "x.org"`, "error: only be letters and digits"},
		{HTTPS, `1 . mandatory=port alpn=h2`, "error: cannot have port"},
		{HTTPS, `1 . no-default-alpn`, "error: no alpn"},
		{SVCB, `1 . alpn=h2 dohpath=/dns-query{?dns}`, `1 . alpn="h2" dohpath="/dns-query{?dns}"`},
		{SVCB, `1 . alpn=h2 dohpath=/dns-query`, "error: the variable dns"},
		{DNAME, "Bücher.example", "xn--bcher-kva.example."},
		{DNAME, "192.0.2.1", "error: it is an address"},
		{CNAME, "10.0/25.2.0.192.IN-ADDR.ARPA", "10.0/25.2.0.192.in-addr.arpa."},
		{CNAME, "example.com/path", "error: it contains '/'"},
		{CNAME, "0/.2.0.192.in-addr.arpa", "error: it contains '/'"},
		{DS, "1 13 2 " + half + " " + half, "1 13 2 " + strings.Repeat("AB", 32)},
		{DS, "1 13 2 " + half, "error: copy all of it"},
		{DS, "1 13 9", "error: "},
		{TLSA, "3 1 1 " + half + half, "3 1 1 " + strings.Repeat("ab", 32)},
		{TLSA, "3 1 2 " + half, "error: copy all of it"},
		{TLSA, "3 1 0", "error: "},
		{NAPTR, `10 5 "S" "SIP+D2T x" "" _SIP._tcp.bücher.example`, `10 5 "S" "SIP+D2T x" "" _sip._tcp.xn--bcher-kva.example.`},
		{NAPTR, `1 5 "u" "E2U+sip" "!^\\+44([0-9]{2,9})$!sip:\\1@X.net!i" .`, `1 5 "u" "E2U+sip" "!^\\+44([0-9]{2,9})$!sip:\\1@X.net!i" .`},
		{NAPTR, `1 5 "u" "E2U+sip" "!^.*$!sip:a@b!" b.example.`, "error: both a regexp and a replacement"},
		{NAPTR, `1 5 "u" "E2U+sip" "!^.*$!sip:\\1@b!" .`, "error: regexp is not valid"},
		{NAPTR, `1 5 "u" "E2U+sip" "sip:a@b" .`, "error: regexp is not valid"},
	} {
		got, err := ParseValue(test.typ, test.text)
		if phrase, fails := strings.CutPrefix(test.want, "error: "); fails != (err != nil) ||
			fails && !strings.Contains(err.Error(), phrase) || !fails && got.Value != test.want {
			t.Errorf("ParseValue(%s, %q) = %s, %v; want %s", test.typ, test.text, got.Value, err, test.want)
		}
	}
}

func TestBINDLoadsEveryRegexpThatIsAccepted(t *testing.T) {
	check := needs.Program(t, "named-checkzone", "apt install bind9-utils")
	random := rand.New(rand.NewPCG(1, 2))
	pieces := strings.Fields(`a a a 1 i . ( ( ) ) | * + ? ^ $ [ ] - { } , ! \\ \\1 \\2 \\0 \\! \\+ [0-9] [^a] [a-] [[:digit:]] [[:x:]] [9-0] {2} {1,3} {3,1} {300} (a) \255`)
	some := func(most int) (text string) {
		for range random.IntN(most) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	zone, accepted := "$TTL 60\n@ SOA a.invalid. a.invalid. 1 1 1 1 1\n@ NS a.invalid.\n", 0
	for i := range 20_000 {
		delimiter := []string{"!", "!", "!", "/", ".", "("}[random.IntN(6)]
		rule := delimiter + some(7) + delimiter + some(3) + delimiter
		if target, err := ParseValue(NAPTR, `1 1 "u" "x" "`+rule+`" .`); err == nil {
			zone, accepted = zone+fmt.Sprintf("n%d NAPTR %s\n", i, target.Value), accepted+1
		}
	}
	file := filepath.Join(t.TempDir(), "zone")
	if err := os.WriteFile(file, []byte(zone), 0o600); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.CommandContext(t.Context(), check, "-i", "none", "example.com", file).CombinedOutput(); err != nil || accepted < 1000 {
		t.Errorf("of %d accepted values: %v: %.3000s", accepted, err, out)
	}
}

func TestStoresAsAlias(t *testing.T) {
	eager := Abilities{Aliases: true, PrefersAlias: func(Name) bool { return true }}
	flattening := Abilities{Aliases: true, AliasesOnlyAtApex: true}
	cname := Set{Type: CNAME, Targets: []Target{HostTarget("lb.example.net")}}
	asked, declined := cname, cname
	asked.Alias, declined.Settings = true, Settings{AliasMode: AliasNever}.Ref()
	for rule, holds := range map[string]bool{
		"a backend's preference counts":        eager.StoresAsAlias(cname, false),
		"unless the claim declines":            !eager.StoresAsAlias(declined, false),
		"which it cannot at the apex":          eager.StoresAsAlias(declined, true),
		"flattening works at the apex":         flattening.StoresAsAlias(cname, true),
		"and nowhere else":                     !flattening.StoresAsAlias(asked, false),
		"a backend without aliases makes none": !Abilities{}.StoresAsAlias(asked, true),
	} {
		if !holds {
			t.Errorf("broken: %s", rule)
		}
	}
}
