package values

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

var (
	seeds     = flag.Uint64("seeds", 1, "how many seeds to run")
	firstSeed = flag.Uint64("seed", 1, "the first seed")
	batch     = flag.Int("batch", 100, "how many sets a zone holds at once; 1 finds the set at fault, and logs each refusal")
)

// triesPerSeed is how many sets of a type are made from one seed, before any is refused.
var triesPerSeed = map[record.Type]int{
	record.A: 4, record.AAAA: 6, record.CNAME: 6, record.DNAME: 6, record.NS: 6, record.PTR: 6, record.MX: 15, record.SRV: 15,
	record.DS: 20, record.TLSA: 20, record.TXT: 30, record.CAA: 50, record.NAPTR: 50, record.HTTPS: 90, record.SVCB: 90,
}

// generator makes values as a tenant might type them.
type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// mostly returns the usual choice two times out of three.
func (g generator) mostly(usual string, others ...string) string {
	if g.IntN(3) > 0 {
		return usual
	}
	return g.pick(others...)
}

func (g generator) number() string {
	return g.mostly("1", "0", "0", "2", "10", "010", "128", "255", "256", "65535", "65536", "-1")
}

// text returns what may stand between quotes.
func (g generator) text() string {
	var text string
	for range g.IntN(4) {
		text += g.pick("a", "B", "ca.example.net", " ", ";", ",", "=", "(", ")", "@", "$", "'", "%", "é", "\t", ".", "1",
			`\\`, `\\\\`, `\"`, `\.`, `\;`, `\000`, `\010`, `\065`, `\\065`, `\127`, `\255`, `\256`, `\1`, strings.Repeat("x", 254))
	}
	return text
}

func (g generator) host() string {
	long := strings.Repeat(strings.Repeat("x", 62)+".", 4)
	return g.mostly("host.example.net.", ".", "@", "Host.Example.NET", "missing.example.com", "example.com", "_sip._tcp.example.net",
		"bücher.example", "*.example.net", "-a.example.net", "192.0.2.1", "0/25.2.0.192.in-addr.arpa", long+"a", long+"ab", "a..b",
		`a\.b.example.net`, `a\ b.example.net`, `a\032b.example.net`, `a\000.example.net`, `\065.example.net`, `a\\b.example.net`,
		`a\"b.example.net`, `a\;b.example.net`, `a\(b.example.net`, "a@b.example.net", "$a.example.net", "a'b.example.net", `\200.example.net`)
}

func (g generator) digest() string {
	sizes := map[string]int{"1": 20, "2": 32, "3": 32, "4": 48}
	kind := g.pick("0", "1", "2", "2", "3", "4", "5", "6", "255")
	size := []int{sizes[kind], sizes[kind], 1, 32, 64, 300}[g.IntN(6)]
	return kind + " " + strings.Repeat(g.pick("aB", "00", "1f"), size) + g.mostly("", "", " ", "a")
}

func (g generator) parameter() string {
	switch key := g.pick("mandatory", "alpn", "alpn", "no-default-alpn", "port", "ipv4hint", "ipv6hint", "ech", "dohpath", "ohttp", "key"); key {
	case "mandatory":
		return "mandatory=" + g.pick("alpn", "alpn alpn=h2", "port,alpn alpn=h2 port=1", "alpn,alpn alpn=h2", "mandatory", `""`, "x",
			"key9 key9=a", "ohttp ohttp", "dohpath dohpath=/{?dns}")
	case "alpn":
		return `alpn="` + g.pick("h2", "H2", "h3,h2", "h2,h2", "http/1.1", "", `a\\,b`, g.text(), g.text()) + `"`
	case "port":
		return "port=" + g.number()
	case "ipv4hint":
		return "ipv4hint=" + g.pick("192.0.2.1", "192.0.2.2,192.0.2.1", "192.0.2.1,192.0.2.1", "0.0.0.0", "auto")
	case "ipv6hint":
		return "ipv6hint=" + g.pick("2001:DB8::1", "2001:db8::2,2001:db8::1", "::", "::1.2.3.4", "::ffff:1.2.3.4")
	case "ech":
		return "ech=" + g.pick("AAT+DQAA", "AA==", `""`, "x")
	case "dohpath":
		return `dohpath="` + g.pick("/q{?dns}", "/{dns}", "/q{?a,dns}", "/q", "q{?dns}", "", "/{?dns", "/{?dnsx}", "/"+g.text()+"{?dns}") + `"`
	case "key":
		return "key" + g.pick("9", "10", "667", "65280", "65534", "65535") + g.pick("", "=a", `="`+g.text()+`"`, `="`+g.text()+`"`)
	default:
		return key
	}
}

func (g generator) value(t *testing.T, typ record.Type) string {
	switch typ {
	case record.A:
		return g.pick("192.0.2.1", "0.0.0.0", "255.255.255.255", "::ffff:192.0.2.2", "192.0.2.01", "192.0.2.3.")
	case record.AAAA:
		return g.pick("2001:DB8::1", "::", "::1.2.3.4", "64:ff9b::192.0.2.1", "1:0:1:1:1:1:1:1", "fe80::1%eth0", "0:0:0:0:ffff:0:1:1")
	case record.CNAME, record.DNAME, record.NS, record.PTR:
		return g.host()
	case record.MX:
		return g.number() + " " + g.host()
	case record.SRV:
		return g.number() + " 0 " + g.number() + " " + g.host()
	case record.TXT:
		return g.pick(g.text(), `"`+g.text()+`"`, `"`+g.text()+`" "`+g.text()+`"`, `"a" `+g.text()+` "b"`)
	case record.CAA:
		tag := g.mostly("issue", "iodef", "Issue", "issue-wild", "a1", "a_b", "é", `a\032b`, `\097`, strings.Repeat("t", 16), strings.Repeat("t", 255))
		return g.number() + " " + tag + " " + g.mostly(`"`+g.text()+`"`, g.text())
	case record.DS:
		return g.number() + " " + g.mostly("13", "0", "255", "RSASHA256") + " " + g.digest()
	case record.TLSA:
		return g.number() + " " + g.number() + " " + g.digest()
	case record.NAPTR:
		start := fmt.Sprintf(`%s 1 "%s" "%s" `, g.number(), g.mostly("u", "", "S", "a1", "-"), g.mostly("E2U+sip", g.text()))
		return start + g.pick(`"" `+g.host(), `"!^(.*)$!sip:\\1`+g.text()+`!" .`, `"!`+g.text()+`!a!i" .`)
	case record.HTTPS, record.SVCB:
		value := g.number() + " " + g.mostly(".", g.host())
		for range g.IntN(3) {
			value += " " + g.parameter()
		}
		return value
	default:
		t.Fatalf("the generator has no values of type %s", typ)
		return ""
	}
}

// generate returns the sets of one seed that pass as a manifest's values, each at a name of its own.
func generate(t *testing.T, seed uint64) (sets []record.Set) {
	g := generator{rand.New(rand.NewPCG(seed, 0))}
	for _, typ := range record.Types() {
		for i := range max(1, triesPerSeed[typ]) {
			values := []string{g.value(t, typ)}
			if typ != record.CNAME && typ != record.DNAME && g.IntN(4) == 0 {
				values = append(values, g.pick(g.value(t, typ), strings.ToUpper(values[0]), strings.Replace(values[0], "a", "A", 1)))
			}
			label := g.mostly("", "", "*.", "_dns.", "_443._tcp.", "my_") + strings.ToLower(fmt.Sprintf("%s%d-seed%d", typ, i, seed))
			if set, err := parseSet(label, typ, values...); err == nil {
				sets = append(sets, set)
			}
		}
	}
	return sets
}

// generated returns the sets of all the seeds that the flags ask for.
func generated(t *testing.T) (sets []record.Set) {
	for i := range *seeds {
		sets = append(sets, generate(t, *firstSeed+i)...)
	}
	return sets
}
