package zonefile

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/testkit/needs"
)

// folder is files by name. The zone file is "db".
type folder map[string]string

func (f folder) read(origin record.Name) (Zone, error) {
	return Read(File{Name: "db", Text: f["db"], Origin: origin, Include: func(path string) (string, string, error) {
		if text, found := f[path]; found {
			return path, text, nil
		}
		return "", "", fs.ErrNotExist
	}})
}

func (f folder) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(f)) {
		fmt.Fprintf(&text, "-- %s --\n%s", name, f[name])
	}
	return text.String()
}

// compile returns the sets that BIND loads. The checks are flags of named-compilezone.
func (f folder) compile(t *testing.T, domain record.Name, checks ...string) []record.Set {
	t.Helper()
	program, dir := needs.Program(t, "named-compilezone", "apt install bind9-utils"), t.TempDir()
	for name, text := range f {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	// "local" keeps it from looking other hosts up.
	cmd := exec.CommandContext(t.Context(), program, slices.Concat([]string{"-i", "local", "-o", "compiled"}, checks, []string{string(domain), "db"})...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s\n%s", err, out, f)
	}
	compiled, err := os.ReadFile(filepath.Join(dir, "compiled"))
	if err != nil {
		t.Fatal(err)
	}
	var rrs []dns.RR
	parser := dns.NewZoneParser(strings.NewReader(string(compiled)), "", "")
	for rr, ok := parser.Next(); ok; rr, ok = parser.Next() {
		rrs = append(rrs, rr)
	}
	if err := parser.Err(); err != nil {
		t.Fatal(err)
	}
	return record.FromRRs(rrs)
}

// author writes zone files in all the ways that BIND allows, with so few names that they meet.
type author struct {
	*rand.Rand
	files folder
	// unique numbers the names that have a CNAME, which can have nothing else.
	unique int
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func (a *author) one(choices ...string) string { return pick(a.Rand, choices...) }

func (a *author) ttl() string {
	return a.one("0", "1", "60", "300", "0300", "1h", "1H30m", "2d", "1w1d1h1m1s", "2147483647", "2147483648")
}

func (a *author) ttlAndClass() string {
	class := a.one("IN", "in", "CLASS1")
	return a.one("", "", "", class, a.ttl(), a.ttl()+" "+class, class+"\t"+a.ttl())
}

func (a *author) host() string {
	return a.one("a", "b", "c.d", "@", "mail.example.net.", "Mail.Example.NET.", "a.example.com.", `\109x`)
}

func (a *author) data() string {
	n := a.IntN(4)
	return a.one(
		fmt.Sprint("A 192.0.2.", n), fmt.Sprint("a\t192.0.2.", n), fmt.Sprintf(`TYPE1 \# 4 C00002%02x`, n), fmt.Sprint("AAAA 2001:DB8:0:0::", n),
		fmt.Sprint("MX ", n, " ", a.host()), fmt.Sprint("mx ( ", n, " ; a comment with \" and (\n\t", a.host(), " )"),
		fmt.Sprint("SRV 0 ", n, " 5060 ", a.host()), "PTR "+a.host(),
		"TXT "+a.one(`plain`, `two words`, `"a; b" "(c)"`, `""`, `"q\"q\\ \065\200"`, `a\ b\;c`, `"é"`, "( \"a\"\n\"b\" )", `"a""b"c`, `\# 2 0141`, `"\#"`, `"$TTL @"`),
		"CAA 0 issue "+a.one(`"ca.example.net; a=b"`, "ca.example.net"),
		"HTTPS 1 "+a.host()+a.one("", " port=8443", ` alpn="h2,h3" ipv4hint=192.0.2.1`),
		"NAPTR 10 5 "+a.one(`"s" "SIP+D2T" "" `+a.host(), `s SIP "" `+a.host(), `"u" "E2U+sip" "!^(.*)$!sip:\\1@x!" .`),
		"TLSA 3 1 0 ( aB01\n cd )", "SSHFP 1 1 "+strings.Repeat("ab", 20), `HINFO "a" "b"`,
	)
}

func (a *author) lines(depth int) string {
	var text strings.Builder
	record := func(owner, data string) {
		fmt.Fprintf(&text, "%s%s%s %s%s\n", owner, a.one(" ", "\t", "   "), a.ttlAndClass(), data, a.one("", "", " ", " ; a comment", ";"))
	}
	for range 3 + a.IntN(12) {
		a.unique++
		switch a.IntN(14) {
		case 0:
			fmt.Fprintln(&text, a.one("$TTL", "$ttl"), a.ttl())
		case 1:
			fmt.Fprintln(&text, "$ORIGIN", a.one("example.com.", "Example.COM.", "sub", "d.example.com.", "@"))
		case 2:
			text.WriteString(a.one("\n", " \t\n", "; a comment\n", "  ; $TTL 5\n"))
		case 3:
			if name := fmt.Sprint("part", a.unique); depth < 2 {
				a.files[name] = a.lines(depth + 1)
				fmt.Fprintln(&text, "$INCLUDE", a.one(name, `"`+name+`"`), a.one("", "inc", "b.example.com."))
			}
		case 4:
			fmt.Fprintln(&text, "$GENERATE", a.one("1-3", "9-17/4", "171-171"),
				a.one("g$", "${-1,3,x}.g", "g${0,3,o}", "g${7}", "${0,3,n}.g", "g-${0,2,X}", "a", "b"), a.ttlAndClass(),
				a.one("A 192.0.2.$", "AAAA 2001:db8::${0,0,x}", `MX "$ mx$"`, `TXT "\"n $ $$ \$\""`, `TXT "a$ b"`, "PTR h${1,4,d}.example.net."))
		case 5:
			record(fmt.Sprint("c", a.unique), "CNAME "+a.host())
			record("a", a.data())
		case 6:
			record("cut", "NS ns.cut")
			record("ns.cut", "A 192.0.2.53")
			record("cut", "NS ns.example.net.")
			record("cut", "DS 1 "+a.one("8", "RSASHA256")+" 1 "+strings.Repeat("aB", 20))
		default:
			record(a.one("a", "A", "b", "b", "c.d", "*.b", "@", "a.example.com.", `\097`, "_s._tcp", "10", "mx", "txt"), a.data())
			for range a.IntN(3) {
				record("", a.data())
			}
		}
	}
	return text.String()
}

func TestFilesAreReadAsBINDReadsThem(t *testing.T) {
	for seed := range uint64(100) {
		a := &author{Rand: rand.New(rand.NewPCG(seed, 0)), files: folder{}}
		a.files["db"] = a.one("", "", "$TTL 77\n", "$ORIGIN example.com.\n") +
			a.one("@", "example.com.") + " " + a.ttlAndClass() + " SOA ns.example.net. hostmaster (\n 1 ; serial\n 1h 10m 1w 55 )\n" +
			" NS ns.example.net.\n" + a.lines(0)

		want := map[string]bool{}
		for _, s := range a.files.compile(t, "example.com", "-k", "ignore") {
			for _, value := range s.Values() {
				if slices.Contains(record.Types(), s.Type) {
					want[fmt.Sprintf("%s %d %s %s", s.Name, s.TTL, s.Type, record.StoredTarget(s.Type, value).Value)] = true
				}
			}
		}
		zone, err := a.files.read("example.com")
		if err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, a.files)
		}
		got := map[string]bool{}
		for _, r := range zone.records {
			if slices.Contains(record.Types(), r.typ) {
				got[fmt.Sprintf("%s %d %s %s", r.name, r.ttl, r.typ, r.value)] = true
			}
		}
		if diff := cmp.Diff(slices.Sorted(maps.Keys(want)), slices.Sorted(maps.Keys(got))); diff != "" {
			t.Fatalf("seed %d (-BIND +ours):\n%s\n%s", seed, diff, a.files)
		}
	}
}
