package nameserver_test

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver"
)

var anyone = netip.MustParseAddr("203.0.113.1")

// serving returns a loaded catalog with these zones and no records.
func serving(zones ...nameserver.Zone) *nameserver.Catalog {
	catalog := nameserver.NewCatalog()
	catalog.SetZones(zones)
	catalog.SetLoaded()
	return catalog
}

// parse reads zone file text whose default TTL is 60.
func parse(t testing.TB, domain record.Name, text string) []record.Set {
	t.Helper()
	parser := dns.NewZoneParser(strings.NewReader("$TTL 60\n"+trim(text)+"\n"), domain.FQDN(), "")
	var rrs []dns.RR
	for rr, ok := parser.Next(); ok; rr, ok = parser.Next() {
		rrs = append(rrs, rr)
	}
	if err := parser.Err(); err != nil {
		t.Fatal(err)
	}
	return record.FromRRs(rrs)
}

// put adds zone file text to a zone, at serial 7.
func put(t testing.TB, catalog *nameserver.Catalog, domain record.Name, view, text string) {
	t.Helper()
	for name, sets := range record.ByName(parse(t, domain, text)) {
		catalog.Put(record.ZoneKey{Domain: domain, View: view}, name, sets, 7)
	}
}

// addresses is zone file text for a name with n A records.
func addresses(name string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "%s A 10.0.%d.%d\n", name, i/256, i%256)
	}
	return text.String()
}

// query reads "www.example.com. A".
func query(question string) *dns.Msg {
	name, typ, _ := strings.Cut(question, " ")
	return new(dns.Msg).SetQuestion(name, dns.StringToType[typ])
}

// show prints a reply's code and flags, then its records under their sections.
func show(reply *dns.Msg) string {
	text := dns.RcodeToString[reply.Rcode]
	if reply.Authoritative {
		text += " aa"
	}
	if reply.Truncated {
		text += " tc"
	}
	if reply.RecursionAvailable {
		text += " ra"
	}
	section := func(prefix string, rrs []dns.RR) {
		for _, rr := range rrs {
			if rr.Header().Rrtype != dns.TypeOPT {
				text += "\n" + prefix + strings.Replace(rr.String(), "\tIN\t", " ", 1)
			}
		}
	}
	section("", reply.Answer)
	section("authority: ", reply.Ns)
	section("additional: ", reply.Extra)
	return trim(text)
}

// trim takes the layout out of text.
func trim(text string) string {
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(text)) {
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return strings.Join(lines, "\n")
}

func expect(t *testing.T, reply *dns.Msg, want string) {
	t.Helper()
	if diff := cmp.Diff(trim(want), show(reply)); diff != "" {
		t.Errorf("reply to %v (-want +got):\n%s", reply.Question, diff)
	}
}
