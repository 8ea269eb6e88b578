package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/builtin/store"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/cli/zonefile"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver"
	"github.com/zonesmith/zonesmith/internal/testkit/dnstest"
)

func oneOf(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

// runOn runs a command on a file that has a text, and returns its output. That of plan tells
// of a refusal, for which it exits with 1.
func runOn(t *testing.T, text string, args ...string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	var stdout, stderr bytes.Buffer
	if code := Main(t.Context(), append(args, file), &stdout, &stderr); stdout.Len() == 0 {
		t.Fatalf("%v exits with %d: %s\n%s", args, code, &stderr, text)
	}
	return stdout.String()
}

// importAndPlan returns the DNSZone of a file, and the sets that plan publishes in it. It
// fails unless plan admits all that import makes, without a warning.
func importAndPlan(t *testing.T, text string) (v1alpha1.DNSZone, []record.Set) {
	t.Helper()
	manifests := runOn(t, text, "import", "--with-zone", "-o", "json")
	var list struct{ Items []json.RawMessage }
	var zone v1alpha1.DNSZone
	var result struct {
		Names    []plan.Name
		Warnings []string
	}
	decode := func(data []byte, into any) {
		if err := json.Unmarshal(data, into); err != nil {
			t.Fatal(err)
		}
	}
	decode([]byte(manifests), &list)
	decode(list.Items[0], &zone)
	decode([]byte(runOn(t, manifests, "plan", "-o", "json", "-f")), &result)
	if len(result.Names) != len(list.Items)-1 || len(result.Warnings) > 0 {
		t.Fatalf("plan has %d of %d names, and the warnings %q, for:\n%s", len(result.Names), len(list.Items)-1, result.Warnings, text)
	}

	var sets []record.Set
	for _, name := range result.Names {
		if name.Outcome != v1alpha1.Published {
			t.Fatalf("%s is %s: %s\n%s", name.Name, name.Outcome, name.Message, text)
		}
		for _, r := range name.Records {
			s := record.Set{Name: name.Name, Type: r.Type, ID: r.SetIdentifier, TTL: *r.TTL}
			for _, value := range r.Values {
				s.Targets = append(s.Targets, record.Target{Value: value})
			}
			sets = append(sets, s)
		}
	}
	return zone, slices.CompactFunc(record.Sort(sets), record.Set.Equal)
}

func TestPlanAdmitsWhateverImportMakes(t *testing.T) {
	for seed := range uint64(150) {
		r := rand.New(rand.NewPCG(seed, 0))
		text := "$ORIGIN example.com.\n@ 60 SOA ns hostmaster 1 2 3 4 5\n"
		for range 30 {
			host := oneOf(r, "a", "ns", "ns.a", "@", "lb.example.net.", "x.eu-west-1.elb.amazonaws.com.", "*.a")
			data := oneOf(r, "A 192.0.2.1", "A 192.0.2.2", "AAAA 2001:db8::1", "AAAA ::ffff:192.0.2.1", "CNAME "+host, "NS "+host, "MX 1 "+host, "TXT x",
				"HTTPS 1 "+host, "SRV 1 1 1 "+host, "DS 1 13 1 "+strings.Repeat("ab", 20), `CAA 0 issue-wild "x"`, oneOf(r, "DNAME "+host, "PTR "+host, "TLSA 3 1 1 ab"))
			switch seed % 3 {
			case 1:
				data += oneOf(r, "", " ; cf_tags=cf-proxied:true", " ; why cf_tags=cf-proxied:false,a:b")
			case 2:
				data = oneOf(r, data, data, data, "AWS ALIAS "+oneOf(r, "A ", "AAAA ")+host+oneOf(r, " Z1 true", " $self false"))
				data += oneOf(r, "", ` ; AWS routing=`+oneOf(r, `"WEIGHTED" weight=1`, `"LATENCY" region="eu-west-1"`, `"LATENCY" region="us-east-1" healthCheckId="h"`, `"MULTIVALUE"`)+
					oneOf(r, ` identifier="one"`, ` identifier="two"`, ` identifier="two"`, ""))
			}
			owner := oneOf(r, "@", "@", "a", "b", "c", "ns", "ns.a", "b.a", "*", "*.b", "_x.ns", "_dmarc", "my_app", "_zs-a.b", "-x")
			text += fmt.Sprintln(owner, oneOf(r, "", "0", "1", "60", "300"), data)
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) { importAndPlan(t, text) })
	}
}

// randomZone returns records that BIND loads and Zonesmith can publish, but for those that a
// delegation or a DNAME hides.
func randomZone(r *rand.Rand) string {
	text := "@ NS ns1\nns1 A 192.0.2.53\n"
	names := []string{"a", "b", "a.a", "b.a", "ns.a", "a.b", "ns.b", "a.b.a", "*", "*.b"}
	for _, name := range names {
		ttl, target := oneOf(r, "", "60", "1h"), oneOf(r, "a", "b.a", "x.example.net.")
		if target == name {
			target = "ns1"
		}
		kinds := [][]string{nil, {"A 192.0.2.1", "AAAA 2001:db8::1"}, {"A 192.0.2.2", `TXT "a b"`}, {"CNAME " + target}, {"MX 1 " + target}}
		if len(name) <= 3 && name[0] != '*' {
			kinds = append(kinds, []string{"DNAME example.net.", "TXT x"}, []string{"NS ns." + name, "DS 1 13 1 " + strings.Repeat("ab", 20), "TXT x"})
		}
		for _, data := range kinds[r.IntN(len(kinds))] {
			if strings.HasPrefix(data, "TXT") {
				ttl = "77"
			}
			text += fmt.Sprintln(name, ttl, data)
		}
	}
	return text
}

// exportOf returns what the command prints for a built-in zone that has these sets.
func exportOf(apex store.Apex, sets []record.Set) string {
	text, _ := zonefile.Format(builtinContents(apex, sets))
	return text
}

func apexOf(t *testing.T, zone v1alpha1.DNSZone) store.Apex {
	t.Helper()
	apex, err := store.ParseApex(record.ZoneKey{Domain: record.Name(zone.Spec.Domain)}, zone.Spec.Backend.Builtin)
	if err != nil {
		t.Fatal(err)
	}
	return apex
}

func TestAnImportedZoneAnswersAsBINDDid(t *testing.T) {
	files := map[record.Name]string{}
	catalog := nameserver.NewCatalog()
	var zones []nameserver.Zone
	for seed := range uint64(30) {
		domain := record.Name(fmt.Sprintf("seed%d.test", seed))
		files[domain] = randomZone(rand.New(rand.NewPCG(seed, 0)))
		// The test server puts the same lines before a zone's records.
		zone, sets := importAndPlan(t, "$ORIGIN "+domain.FQDN()+"\n$TTL 300\n@ SOA ns.example.net. hostmaster.example.net. 1 3600 600 86400 60\n@ NS ns.example.net.\n"+files[domain])
		apex := apexOf(t, zone)
		zones = append(zones, apex.Zone)
		for name, ofName := range record.ByName(slices.Concat(sets, apex.Glue())) {
			catalog.Put(record.ZoneKey{Domain: domain}, name, ofName, 1)
		}

		exported := exportOf(apex, sets)
		zone, sets = importAndPlan(t, exported)
		if diff := cmp.Diff(exported, exportOf(apexOf(t, zone), sets)); diff != "" {
			t.Errorf("export, import and export (-first +second):\n%s", diff)
		}
	}
	catalog.SetZones(zones)
	catalog.SetLoaded()
	bind := dnstest.BIND(t).Run(t, dnstest.Options{Zones: files})
	ours, err := nameserver.Listen("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan error)
	go func() { stopped <- ours.Run(ctx, catalog) }()
	defer func() {
		if stop(); <-stopped != nil {
			t.Error("the name server failed")
		}
	}()

	for domain, file := range files {
		for _, name := range []string{"", "ns1.", "a.", "b.", "x.", "a.a.", "b.a.", "ns.a.", "a.b.", "x.b.", "a.b.a."} {
			for _, typ := range []uint16{dns.TypeA, dns.TypeAAAA, dns.TypeMX, dns.TypeTXT, dns.TypeNS, dns.TypeDS, dns.TypeSOA} {
				question := new(dns.Msg).SetQuestion(name+domain.FQDN(), typ)
				want, got := ask(t, bind.Addr.String(), question), ask(t, ours.Addr().String(), question)
				// BIND calls a loop of CNAMEs a failure.
				if diff := cmp.Diff(want, got); diff != "" && want[0] != "SERVFAIL" {
					t.Fatalf("%v (-BIND +ours):\n%s\nin the zone:\n%s", &question.Question[0], diff, file)
				}
			}
		}
	}
}

// ask returns the code of a reply, its answer, and a referral's records.
func ask(t *testing.T, server string, question *dns.Msg) []string {
	t.Helper()
	reply, err := dns.ExchangeContext(t.Context(), question, server)
	if err != nil {
		t.Fatal(err)
	}
	rrs := reply.Answer
	if !reply.Authoritative {
		rrs = slices.Concat(rrs, reply.Ns, reply.Extra)
	}
	lines := []string{dns.RcodeToString[reply.Rcode]}
	for _, s := range record.FromRRs(rrs) {
		if s.Type == record.SOA {
			s.TTL = 0 // The built-in server gives its SOA the negative TTL.
		}
		lines = append(lines, s.String())
	}
	return lines
}
